"""Facts about the machine: its system, its disks, its time zone, and whether it is a container."""

import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from fusty.system.files import read_if_there
from fusty.system.locations import resolved

IS_MACOS = sys.platform == "darwin"

_MOUNTS = Path("/proc/self/mounts")
_CONTAINER_MARKERS = ("/.dockerenv", "/run/.containerenv")


def file_system_of(path: Path) -> str:
    """Return the type of the file system that holds the path, such as `tmpfs`, or "" where that is not known."""
    real_path = resolved(path)
    types_by_mount_point = {}
    for line in os.fsdecode(read_if_there(_MOUNTS) or b"").splitlines():
        _device, mount_point, kind, *_ = line.split()
        if real_path.is_relative_to(mount_point):
            types_by_mount_point[mount_point] = kind  # a later mount hides an earlier one
    innermost = max(types_by_mount_point, key=len, default="")
    return types_by_mount_point.get(innermost, "")


def is_container(environ: Mapping[str, str]) -> bool:
    """Whether this process runs in a container."""
    return "container" in environ or any(os.path.exists(marker) for marker in _CONTAINER_MARKERS)


def watch_limit_remedy() -> str:
    """Return what to do when the system gives the daemon no more watches."""
    if IS_MACOS:
        return "Restart the daemon. If it happens again, raise the limit on open files: see `launchctl limit maxfiles`."
    return "Raise fs.inotify.max_user_watches, then restart the daemon."


def reload_time_zone() -> None:
    """Read the time zone again, since a long-lived process does not notice when it is changed."""
    time.tzset()
