"""Which folders to watch so as to hear when a scan has gone out of date, and which events in them matter."""

import functools
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats import FORMATS, format_of
from fusty.model import Root
from fusty.reading.cache import ABSENT, ScanCache
from fusty.system.watching import EVERY_WATCH_IS_RECURSIVE, NAMES_HAVE_SPELLINGS, comparable

TOO_BUSY_TO_WATCH = frozenset((".git", "node_modules", ".venv", "venv"))

# Each watch costs a thread, so this many folders, one within another, get one recursive watch.
_FOLDERS_WORTH_JOINING = 1 if EVERY_WATCH_IS_RECURSIVE else 4
_MOST_NEEDLESS_FOLDERS = 200  # under one recursive watch, beyond four for each that is needed
_MOST_WATCHES = 256


class WatchedFolder(Struct, frozen=True):
    """A folder that needs a watch."""

    path: str
    recursive: bool = False  # what is below it is watched too


class WatchSet(Struct, frozen=True, kw_only=True):
    """The files that one scan or task depends on, and the folders to watch for them."""

    folders: list[WatchedFolder] = []  # the most useful first
    stamps: dict[str, int] = {}  # each path that was looked at, and what it was like
    claimed: dict[str, int] = {}  # those of the stamps that have no watch, and are compared at each tick
    stuck: dict[str, int] = {}  # the true stamps of the paths that never match theirs, as an unreadable one does not
    glanced: set[str] = set()  # those of the stamps that are there, but are not worth a watch
    listed: set[str] = set()  # folders in which a new file matters
    awaited: set[str] = set()  # absent folders on the way to a file that would matter
    homes: list[str] = []  # the folders of its project and its roots; the rest it may share with every project
    any_event: bool = False  # whatever happens in its folders matters
    polled: bool = False  # it needs folders that cannot be watched

    def is_affected_by(self, path: str, *, is_folder: bool) -> bool:
        """Whether an event at this path may have changed something that it depends on."""
        if self.any_event or path in self.stamps or path in self.awaited:
            return True
        parent, _, name = path.rpartition("/")
        if parent not in self.listed or name.startswith("."):
            return False
        return is_folder or name.lower().endswith(_watched_suffixes())

    def spelled_for_events(self) -> "WatchSet":
        """Return a set whose `is_affected_by` takes paths as `comparable` gives them."""
        if not NAMES_HAVE_SPELLINGS:
            return self
        return replace(
            self,
            stamps={comparable(path): stamp for path, stamp in self.stamps.items()},
            listed=set(map(comparable, self.listed)),
            awaited=set(map(comparable, self.awaited)),
        )

    def own(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that lie in its project or its roots."""
        prefixes = tuple(f"{home}/" for home in self.homes)
        return [path for path in paths if f"{path}/".startswith(prefixes)]

    def own_and_present(self) -> list[str]:
        """Return the files and folders that the scan found in its project or its roots."""
        return self.own(path for path, stamp in self.stamps.items() if stamp != ABSENT)

    def stamps_of(self, paths: Iterable[str]) -> dict[str, int]:
        """Return stamps for these paths that will go on matching until something changes."""
        return {path: self.stuck.get(path, self.stamps[path]) for path in paths}

    def unheard(self, watched: Collection[WatchedFolder]) -> list[str]:
        """Return the paths that deserve a watch, and whose changes these watches would not report."""
        if not self.polled and len(watched) == len(self.folders):
            return []
        folders = {folder.path for folder in watched}
        trees = tuple(f"{folder.path}/" for folder in watched if folder.recursive)
        paths = (path for path in self.stamps if path not in self.glanced and not path.startswith(trees))
        return [path for path in paths if (path if path in self.listed else _parent(path)) not in folders]


@functools.cache
def _watched_suffixes() -> tuple[str, ...]:
    """Return how the names of the files that some format reads may end."""
    return tuple({suffix for found in FORMATS.values() for suffix in found.file_names().watched_suffixes})


def for_folder(folder: Path) -> WatchSet:
    """Return the watch set for every event directly in one folder."""
    return WatchSet(folders=[WatchedFolder(str(folder))], any_event=True)


def for_files(paths: Collection[str]) -> WatchSet:
    """Return the watch set for the events of these files. Their stamps are not taken, so it cannot be polled."""
    folders = {_parent(path) for path in paths}
    if EVERY_WATCH_IS_RECURSIVE:  # a settings file may be a link into a repository
        folders = {folder for folder in folders if not os.path.lexists(f"{folder}/.git")}
    return WatchSet(folders=[WatchedFolder(folder) for folder in folders], stamps=dict.fromkeys(paths, ABSENT))


def for_scan(cache: ScanCache, roots: Collection[Root], home: Path, *, has_broken_claims: bool = False) -> WatchSet:
    """Return the watch set for everything that a scan looked at."""
    needed, awaited = _needed_and_awaited_folders(cache)
    # The home folder, and those above it, are too busy to be worth it.
    home_path = str(home)
    needed = {folder for folder in needed if not _is_within(home_path, folder)}
    folders, others = _recursive_watches(needed, cache.listed, roots)
    if not EVERY_WATCH_IS_RECURSIVE:
        folders += [WatchedFolder(folder) for folder in _shallow_first(others)]
        others = set()
    return WatchSet(
        folders=folders[:_MOST_WATCHES],
        stamps=cache.stamps,
        claimed=_claimed_stamps(cache, with_absent=has_broken_claims),
        glanced={path for path in cache.glanced if cache.stamps.get(path, ABSENT) != ABSENT},
        listed=cache.listed,
        awaited=awaited,
        homes=_homes(roots) or sorted(cache.listed),
        polled=bool(others) or len(folders) > _MOST_WATCHES,
    )


def _homes(roots: Collection[Root]) -> list[str]:
    """Return the folders of the roots' projects, and of those roots that lie elsewhere."""
    projects = {str(root.project) for root in roots}
    tops = {top for root in roots for top in (str(root.path), os.path.realpath(root.path))}
    return sorted(projects | {top for top in tops if projects.isdisjoint(_with_those_above(top))})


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


def _recursive_watches(
    needed: set[str], listed: set[str], roots: Collection[Root]
) -> tuple[list[WatchedFolder], set[str]]:
    """Return recursive watches for the trees that hold little but knowledge, and the needed folders that they leave."""
    needed_within = Counter(above for folder in needed for above in _with_those_above(folder))
    projects = {os.path.realpath(root.project) for root in roots if root.boundary}
    whole_roots = {os.path.realpath(root.path) for root in roots if not _holds_more_than_knowledge(root)}
    # With no roots, the only folder that was listed is the project's.
    candidates = whole_roots | ((needed & listed) - projects if roots else set())
    trees: dict[str, WatchedFolder] = {}
    for top in _shallow_first(candidates):
        is_covered = not trees.keys().isdisjoint(_with_those_above(top))
        if is_covered or needed_within[top] < _FOLDERS_WORTH_JOINING or (EVERY_WATCH_IS_RECURSIVE and top in projects):
            continue
        if _is_quiet_tree(top, most_folders=5 * needed_within[top] + _MOST_NEEDLESS_FOLDERS):
            trees[top] = WatchedFolder(top, recursive=True)
    others = {folder for folder in needed if trees.keys().isdisjoint(_with_those_above(folder))}
    return list(trees.values()), others


def _is_quiet_tree(top: str, *, most_folders: int) -> bool:
    """Whether a folder holds no repository, no installed packages, and no more than so many folders."""
    for count, (_, folders, files) in enumerate(os.walk(top), 1):
        if count > most_folders or not TOO_BUSY_TO_WATCH.isdisjoint((*folders, *files)):
            return False
    return True


def _holds_more_than_knowledge(root: Root) -> bool:
    """Whether the root's folder is also a project's or an agent's, which is too large and busy to watch whole."""
    shares_project_folder = root.path == root.project and format_of(root).traits.shares_folder
    return bool(root.file) or shares_project_folder


# Paths stay strings here, because a scan may have tens of thousands.


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _with_those_above(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = _parent(folder)


def _shallow_first(folders: Iterable[str]) -> list[str]:
    return sorted(folders, key=lambda folder: (folder.count("/"), folder))


def _is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it."""
    return f"{path}/".startswith(f"{folder}/")
