"""One daemon for each user, by a lock that the kernel holds and that can be asked about without being taken."""

import contextlib
import fcntl
import os
import struct
import sys

from fusty.errors import FustyError
from fusty.system.files import private_folder
from fusty.system.locations import Locations

# struct flock: type, whence, start, length, pid on Linux; start, length, pid, type, whence on the BSDs.
_LINUX = sys.platform == "linux"
_LAYOUT = "hhqqi4x" if _LINUX else "qqihh"


def daemon_pid(locations: Locations) -> int | None:
    """0 if it runs in another container. The daemon itself must never ask: closing the file would unlock it."""
    try:
        descriptor = os.open(locations.state / "daemon.lock", os.O_RDONLY)
    except OSError:
        return None
    try:
        question = (fcntl.F_WRLCK, 0, 0, 0, 0) if _LINUX else (0, 0, 0, fcntl.F_WRLCK, 0)
        answer = struct.unpack(_LAYOUT, fcntl.fcntl(descriptor, fcntl.F_GETLK, struct.pack(_LAYOUT, *question)))
    finally:
        os.close(descriptor)
    kind, pid = (answer[0], answer[4]) if _LINUX else (answer[3], answer[2])
    return None if kind == fcntl.F_UNLCK else int(pid)


class Instance:
    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._descriptor = -1

    def hold(self) -> None:
        """Take the lock, or take it again if its file has been deleted."""
        path = self._locations.state / "daemon.lock"
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(self._descriptor), path.stat()):
                return
        private_folder(path.parent)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(descriptor)
            cause = f"the daemon is already running (pid {daemon_pid(self._locations)})"
            raise FustyError(cause, "Stop it first with `fusty stop`.") from None
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = descriptor
