"""Every call that differs by platform: paths, files, locks, processes, services, the desktop and the terminal."""
