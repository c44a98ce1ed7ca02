"""Whether some program has a file open for writing. Only Linux tells; elsewhere none seems to."""

import contextlib
import fcntl
import glob
import os
import signal
import stat
import sys
import time
from pathlib import Path

_POLL_SECONDS = 0.01


def wait_until_closed(path: Path, *, patience: float) -> bool:
    """Wait up to `patience` seconds for every writer to close a file, and return whether they have."""
    deadline = time.monotonic() + patience
    while not _grants_lease(path) and _has_writer(path):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _grants_lease(path: Path) -> bool:
    """Whether the kernel grants a read lease, which proves at once that there is no writer. A refusal proves less."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError), path.open("rb") as file:
            # The default signal for a broken lease would end this process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            return True
    return False


def _has_writer(path: Path) -> bool:
    """Whether any process that can be seen has the file open for writing."""
    for descriptor in glob.iglob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(descriptor) == str(path) and os.lstat(descriptor).st_mode & stat.S_IWUSR:
                return True
    return False
