"""The daemon: watcher, scheduler and main loop."""
