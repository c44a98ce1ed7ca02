"""How file events differ between Linux, where they come from inotify, and macOS, where they come from FSEvents."""

import resource
import sys

from fusty.system.spelling import folded

# An FSEvents stream reports all that happens below its folder, however little was asked for, and watchdog remembers
# the inode of each thing reported. So there a watch is only for a folder that holds little besides knowledge.
EVERY_WATCH_IS_RECURSIVE = sys.platform == "darwin"
NAMES_HAVE_SPELLINGS = sys.platform == "darwin"
_DESCRIPTORS_WANTED = 10240  # the most that every version of macOS allows


def comparable(path: str) -> str:
    """Return a path in a form that is the same for all spellings of it.

    A Mac finds a file by any case, composed or decomposed, but reports its events under the spelling on the disk.
    """
    return folded(path) if NAMES_HAVE_SPELLINGS else path


def raise_descriptor_limit() -> None:
    """Allow this process more open files. An FSEvents stream takes about 11, and launchd starts a job with 256."""
    if not EVERY_WATCH_IS_RECURSIVE:
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _DESCRIPTORS_WANTED if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS_WANTED)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
