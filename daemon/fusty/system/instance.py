"""One daemon for each user, by a lock that the kernel holds and that can be asked about without being taken."""

import contextlib
import fcntl
import os
import struct
import sys
from pathlib import Path

from fusty.errors import FustyError
from fusty.system.files import private_folder
from fusty.system.locations import Locations

PID_IN_ANOTHER_CONTAINER = 0

# The two layouts of C's `struct flock`.
_LINUX_FLOCK = "hhqqi4x"  # type, whence, start, length, pid
_BSD_FLOCK = "qqihh"  # start, length, pid, type, whence


def daemon_pid(locations: Locations) -> int | None:
    """Return the running daemon's process id, or `PID_IN_ANOTHER_CONTAINER`, or None if it is not running.

    The daemon itself must never ask: closing the file would unlock it.
    """
    try:
        descriptor = os.open(_lock_file(locations), os.O_RDONLY)
    except OSError:
        return None
    try:
        return _lock_holder(descriptor)
    finally:
        os.close(descriptor)


def _lock_file(locations: Locations) -> Path:
    return locations.state / "daemon.lock"


def _lock_holder(descriptor: int) -> int | None:
    """Return the id of the process that has a lock on the open file, if any has."""
    if sys.platform == "linux":
        question = struct.pack(_LINUX_FLOCK, fcntl.F_WRLCK, 0, 0, 0, 0)
        kind, _, _, _, pid = struct.unpack(_LINUX_FLOCK, fcntl.fcntl(descriptor, fcntl.F_GETLK, question))
    else:
        question = struct.pack(_BSD_FLOCK, 0, 0, 0, fcntl.F_WRLCK, 0)
        _, _, pid, kind, _ = struct.unpack(_BSD_FLOCK, fcntl.fcntl(descriptor, fcntl.F_GETLK, question))
    return None if kind == fcntl.F_UNLCK else int(pid)


class DaemonLock:
    """The lock that makes this process the one daemon. It is held until the process ends."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._descriptor: int | None = None

    def hold(self) -> None:
        """Take the lock, or take it again if its file has been deleted. Raises FustyError if another daemon has it."""
        path = _lock_file(self._locations)
        if self._holds(path):
            return
        private_folder(path.parent)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(descriptor)
            cause = f"the daemon is already running (pid {daemon_pid(self._locations)})"
            raise FustyError(cause, "Stop it first with `fusty stop`.") from None
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = descriptor

    def _holds(self, path: Path) -> bool:
        """Whether the file that this process locked is still the one at the path."""
        if self._descriptor is not None:
            with contextlib.suppress(OSError):
                return os.path.samestat(os.fstat(self._descriptor), path.stat())
        return False
