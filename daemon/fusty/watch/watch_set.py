"""Which folders to watch so as to hear when a scan has gone out of date, and which events in them matter."""

import functools
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import Struct

from fusty.formats import FORMATS, format_of
from fusty.model import Root
from fusty.reading.cache import ABSENT, ScanCache

# Each watch costs a thread, so a root with more folders than this gets one recursive watch.
_MOST_FOLDERS_IN_ROOT = 12
_MOST_WATCHES = 256


class WatchedFolder(Struct, frozen=True):
    """A folder that needs a watch."""

    path: str
    recursive: bool = False  # what is below it is watched too


class WatchSet(Struct, frozen=True, kw_only=True):
    """The files that one scan or task depends on, and the folders to watch for them."""

    folders: Collection[WatchedFolder] = ()
    stamps: dict[str, int] = {}  # each path that was looked at, and what it was like
    claimed: dict[str, int] = {}  # those of the stamps that have no watch, and are compared at each tick
    listed: Collection[str] = ()  # folders in which a new file matters
    awaited: Collection[str] = ()  # absent folders on the way to a file that would matter
    any_event: bool = False  # whatever happens in its folders matters
    polled: bool = False  # not all of it could be watched

    def is_affected_by(self, path: str, *, is_folder: bool) -> bool:
        """Whether an event at this path may have changed something that it depends on."""
        if self.any_event or path in self.stamps or path in self.awaited:
            return True
        parent, _, name = path.rpartition("/")
        if parent not in self.listed or name.startswith("."):
            return False
        return is_folder or name.lower().endswith(_watched_suffixes())


@functools.cache
def _watched_suffixes() -> tuple[str, ...]:
    """Return how the names of the files that some format reads may end."""
    return tuple({suffix for found in FORMATS.values() for suffix in found.file_names().watched_suffixes})


def for_folder(folder: Path) -> WatchSet:
    """Return the watch set for every event directly in one folder."""
    return WatchSet(folders=[WatchedFolder(str(folder))], any_event=True)


def for_files(paths: Collection[str]) -> WatchSet:
    """Return the watch set for the events of these files. Their stamps are not taken, so it cannot be polled."""
    folders = {WatchedFolder(os.path.dirname(path)) for path in paths}
    return WatchSet(folders=folders, stamps=dict.fromkeys(paths, ABSENT))


def for_scan(cache: ScanCache, roots: Iterable[Root], home: Path, *, has_broken_claims: bool = False) -> WatchSet:
    """Return the watch set for everything that a scan looked at."""
    needed, awaited = _needed_and_awaited_folders(cache)
    # The home folder, and those above it, are too busy to be worth it.
    home_path = str(home)
    needed = {folder for folder in needed if not _is_within(home_path, folder)}
    folders = _choose_watches(needed, roots)
    return WatchSet(
        folders=folders[:_MOST_WATCHES],
        stamps=cache.stamps,
        claimed=_claimed_stamps(cache, with_absent=has_broken_claims),
        listed=cache.listed,
        awaited=awaited,
        polled=len(folders) > _MOST_WATCHES,
    )


def _claimed_stamps(cache: ScanCache, *, with_absent: bool) -> dict[str, int]:
    """Return the stamps of the unwatched paths that claims rest on. An absent one can mend a claim, but break none."""
    stamps = {path: cache.stamps[path] for path in cache.claimed & cache.glanced}
    return {path: stamp for path, stamp in stamps.items() if with_absent or stamp != ABSENT}


def _needed_and_awaited_folders(cache: ScanCache) -> tuple[set[str], set[str]]:
    """Return the folders in which an event could matter to a scan, and the absent ones whose arrival would."""
    needed = set(cache.listed)
    awaited = set()
    for path, stamp in cache.stamps.items():
        if path in cache.glanced or path in cache.listed:
            continue
        folder = _parent(path)
        if folder in needed:
            continue
        # An absent file's folder may be absent too. Then the nearest one that is there is watched.
        while stamp == ABSENT and folder and not os.path.isdir(folder):
            awaited.add(folder)
            folder = _parent(folder)
        needed.add(folder)
    return needed, awaited


def _choose_watches(needed: set[str], roots: Iterable[Root]) -> list[WatchedFolder]:
    """Return watches that cover these folders. The recursive and the shallow come first, in case not all can be had."""
    watches = []
    uncovered = set(needed)
    for root in roots:
        top = os.path.realpath(root.path)
        below = {folder for folder in uncovered if _is_within(folder, top)}
        if len(below) > _MOST_FOLDERS_IN_ROOT and not _holds_more_than_knowledge(root, top):
            watches.append(WatchedFolder(top, recursive=True))
            uncovered -= below
    shallow_first = sorted(uncovered, key=lambda folder: (folder.count("/"), folder))
    return watches + [WatchedFolder(folder) for folder in shallow_first]


def _holds_more_than_knowledge(root: Root, top: str) -> bool:
    """Whether the root's folder is also a project or a repository, which is too large and busy to watch whole."""
    shares_project_folder = root.path == root.project and format_of(root).traits.shares_folder
    return bool(root.file) or shares_project_folder or os.path.lexists(f"{top}/.git")


# Paths stay strings here, because a scan may have tens of thousands.


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it."""
    return f"{path}/".startswith(f"{folder}/")
