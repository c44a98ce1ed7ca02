"""The folders that macOS withholds from a program until the person allows it, whatever their permissions say.

A terminal has usually been allowed, and a launchd job has not.
"""

import errno
import os
import sys
from pathlib import Path

from fusty.system import machine
from fusty.system.locations import resolved

CAUSE = "macOS's privacy settings keep fusty out"

_IN_THE_HOME = ("Desktop", "Documents", "Downloads", "Library/Mobile Documents")
_CLOUD_FOLDERS = "Library/CloudStorage"
_DISKS = Path("/Volumes")


def protected_folder(path: Path, home: Path) -> Path | None:
    """Return the protected folder or the disk that holds a path. There is none on other systems."""
    if not machine.IS_MACOS:
        return None
    path = resolved(path)
    named = [home / name for name in _IN_THE_HOME]
    holders = (_DISKS, home / _CLOUD_FOLDERS)
    return next((folder for folder in (path, *path.parents) if folder in named or folder.parent in holders), None)


def is_withheld(path: Path, home: Path) -> bool:
    """Whether macOS keeps this process out of the protected folder that holds a path."""
    folder = protected_folder(path, home)
    if folder is None:
        return False
    try:
        os.scandir(folder).close()
    except OSError as error:
        return error.errno == errno.EPERM  # ordinary permissions give EACCES
    return False


def remedy() -> str:
    """Return how to let the daemon in. macOS knows a program by its real path."""
    return (
        f"In System Settings > Privacy & Security, give Full Disk Access to {resolved(sys.executable)}, "
        "then run `fusty stop` and `fusty start`. Or run `fusty service uninstall` and `fusty start`, "
        "so that the daemon has your terminal's access."
    )


def remedy_for_a_command() -> str:
    """Return how to let in a command, which has the access of the app that it was run from."""
    return "In System Settings > Privacy & Security > Files & Folders, allow the app that you ran this from."
