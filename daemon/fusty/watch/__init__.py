"""The daemon: its main loop, its task queue, the file watcher, and the work that they set off."""
