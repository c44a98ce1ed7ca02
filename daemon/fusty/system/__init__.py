"""Every call that differs by platform: paths, files, locks, processes, services, the desktop and the terminal."""

import sys

# Everything that needs a POSIX system is imported through here, so this comes before any ImportError.
if sys.platform == "win32":
    print("fusty: it does not run on Windows itself. Install it in WSL: https://aka.ms/wsl", file=sys.stderr)
    sys.exit(2)
