"""The disk as an agent finds it when it is started in one folder."""

import os
import stat
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec import Struct

from fusty.agents.settings import SettingsParser
from fusty.reading.cache import ABSENT, UNSETTLED
from fusty.reading.reader import MAX_FILE_BYTES, NEVER_KNOWLEDGE, Reader

T = TypeVar("T")

_MOST_FILES_BELOW = 5000
_MOST_FOLDERS_BELOW = 2000


class FoundFile(Struct, frozen=True, kw_only=True):
    """A regular file that an agent may open."""

    path: Path
    real_path: Path
    size: int
    stamp: int
    is_repositorys: bool  # it is in the repository, or something there led to it
    may_read: bool  # otherwise only its size may be taken


class Start:
    """One start of an agent. Paths are absolute, and every look is noted in the scan's cache.

    A repository is untrusted: of a file outside it that it leads to, by an import or a link, only the size is taken.
    With no `locations`, as under `--ci`, nothing outside the repository is looked at.
    """

    def __init__(self, folder: Path, reader: Reader) -> None:
        self.folder = folder
        self.locations = reader.surroundings.locations
        self._reader = reader
        self._cache = reader.cache
        boundary = reader.root.boundary
        self._boundary = f"{boundary}/" if boundary else None
        self._real_boundary = f"{os.path.realpath(boundary)}/" if boundary else None
        self._listings: dict[Path, list[os.DirEntry[str]]] = {}
        self._results: dict[Hashable, Any] = {}

    def at(self, folder: Path) -> "Start":
        """Return a start in another folder of the same project."""
        return Start(folder, self._reader)

    @property
    def project(self) -> Path:
        """The top of the project, which `folder` is or lies in."""
        return self._reader.root.path

    @cached_property
    def git_top(self) -> Path | None:
        """The top of the work tree that holds the folder, if it is in one."""
        return self._reader.surroundings.git_top(self.folder)

    @cached_property
    def main_checkout(self) -> Path:
        """The main worktree of the folder's repository, or the folder itself outside git."""
        return self._reader.surroundings.main_checkout(self.folder)

    def folders_from(self, top: Path | None) -> list[Path]:
        """Return the folders on the way down from `top` to this one, both included. With no top, this one alone."""
        above = [folder for folder in self.folder.parents if top and folder.is_relative_to(top)]
        return [*reversed(above), self.folder]

    def all_folders(self) -> list[Path]:
        """Return the folders on the way down from the root of the file system to this one."""
        return self.folders_from(Path("/"))

    def marked_top(self, folder: Path, markers: Sequence[str] = (".git",)) -> Path | None:
        """Return the nearest of a folder and those above it that holds a marker. The daemon misses a new marker."""
        folders = filter(self._may_look_at, (folder, *folder.parents))
        return next((top for top in folders if any(os.path.exists(f"{top}/{name}") for name in markers)), None)

    def nested(self, *names: str) -> list[Path]:
        """Return the project's files with these names in the folders below this one. Agents must declare the names."""
        paths = (self.project / path for path in self._reader.surroundings.nested(self.project))
        return [path for path in paths if path.name in names and self.folder in path.parent.parents]

    def nested_rules(self, rule_folder: str) -> list[tuple[Path, Path]]:
        """Return each folder below this one that has such a folder of rules, once with each Markdown file in that."""
        found = []
        for path in self._reader.surroundings.in_nested_folders(self.project):
            package, has_rules, _ = path.partition(f"/{rule_folder}/")
            if has_rules and self.folder in (self.project / package).parents:
                found.append((self.project / package, self.project / path))
        return found

    def is_in_repository(self, path: Path) -> bool:
        """Whether a path is written as one inside the project's repository."""
        return self._boundary is not None and f"{path}/".startswith(self._boundary)

    def is_tracked(self, path: Path) -> bool:
        """Whether git tracks a file, so that what it says is the repository's word and not the person's."""
        return self.is_in_repository(path) and self._reader.surroundings.is_tracked(path)

    def find(self, path: Path, *, named_in: FoundFile | None = None, watch: bool = False) -> FoundFile | None:
        """Return the regular file at a path, if there is one. `named_in` is the file whose text led to it.

        A change to it is noticed at the daemon's next tick, or at once if it is worth a `watch`.
        """
        is_inside = self.is_in_repository(path)
        if not is_inside and self.locations is None:
            return None
        if not self._look_at(str(path), watch=watch):
            return None
        real = os.path.realpath(path)
        is_repositorys = is_inside or (named_in is not None and named_in.is_repositorys)
        leaves = is_repositorys and not self._is_really_inside(real)
        if leaves and self.locations is None:
            return None
        status = self._look_at(real, watch=False)
        if not status or not stat.S_ISREG(status.st_mode):
            return None
        return FoundFile(
            path=path,
            real_path=Path(real),
            size=status.st_size,
            stamp=self._cache.stamps[real],
            is_repositorys=is_repositorys,
            may_read=not leaves and status.st_size <= MAX_FILE_BYTES,
        )

    def _is_really_inside(self, real_path: str) -> bool:
        return self._real_boundary is not None and f"{real_path}/".startswith(self._real_boundary)

    def _look_at(self, path: str, *, watch: bool) -> os.stat_result | None:
        """Return a path's own status, or None if nothing is there, and note that the scan depends on it."""
        cache = self._cache
        if watch:
            cache.glanced.discard(path)
        elif path not in cache.stamps:
            cache.glanced.add(path)
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            cache.stamps.setdefault(path, ABSENT)
            return None
        cache.claimed.add(path)
        cache.note(path, status)
        return status

    def parse(self, file: FoundFile, parser: Callable[[bytes], T]) -> T | None:
        """Return what a parser makes of a file's bytes, or None if they may not or cannot be read."""
        if not file.may_read:
            return None
        compute = partial(_parse, file.real_path, parser)
        if file.stamp == UNSETTLED:
            return compute()
        return self._cache.derived((str(file.real_path), parser), file.stamp, compute)

    def setting(self, paths: Sequence[Path], parser: SettingsParser, key: str) -> object:
        """Return a setting from the first of these files that has it."""
        for path in paths:
            file = self.find(path)
            settings = self.parse(file, parser) if file else None
            if settings and settings.get(key) is not None:
                return settings.get(key)
        return None

    def names_in(self, folder: Path) -> list[str]:
        """Return the names in a folder, in order. The daemon does not notice when these change."""
        return [entry.name for entry in self._entries(folder)]

    def folders_in(self, folder: Path) -> list[Path]:
        """Return the folders in a folder, in order, and have the daemon notice when any name in it changes."""
        if not self._may_look_at(folder) or not self._look_at(str(folder), watch=False):
            return []
        entries = [entry for entry in self._entries(folder) if entry.name != ".git" and os.path.isdir(entry)]
        return [folder / entry.name for entry in entries if entry.name != "node_modules"]

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return a result that several agents need, computing it for the first that asks."""
        if key not in self._results:
            self._results[key] = compute()
        return cast(T, self._results[key])

    def files_below(self, folder: Path, suffixes: tuple[str, ...] = (".md",), *, deep: bool = True) -> list[Path]:
        """Return the files with these suffixes in a folder, and in those below it, in order. Links are followed."""
        found = []
        for path in self._walk(folder, deep=deep):
            if path.name.endswith(suffixes):
                found.append(path)
            if len(found) == _MOST_FILES_BELOW:
                break
        return sorted(found)

    def _walk(self, top: Path, *, deep: bool) -> Iterator[Path]:
        waiting = [top]
        visited: set[str] = set()
        while waiting and len(visited) < _MOST_FOLDERS_BELOW:
            folder = waiting.pop()
            if not self._may_look_at(folder) or not self._look_at(str(folder), watch=False):
                continue
            real = os.path.realpath(folder)
            if real in visited:
                continue
            visited.add(real)
            for entry in self._entries(folder):
                if not os.path.isdir(entry):
                    yield folder / entry.name
                elif deep and entry.name != ".git" and entry.name not in NEVER_KNOWLEDGE:
                    waiting.append(folder / entry.name)

    def _may_look_at(self, folder: Path) -> bool:
        return self.locations is not None or self.is_in_repository(folder)

    def _entries(self, folder: Path) -> list[os.DirEntry[str]]:
        if folder not in self._listings:
            leaves = self.is_in_repository(folder) and not self._is_really_inside(os.path.realpath(folder))
            self._listings[folder] = _list(folder) if self._may_look_at(folder) and not leaves else []
        return self._listings[folder]


def _list(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _parse(real_path: Path, parser: Callable[[bytes], T]) -> T | None:
    try:
        # The flags keep a file swapped for a pipe or a link since the stat from hanging or escaping.
        with open(os.open(real_path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            data = file.read(MAX_FILE_BYTES)
    except OSError:
        return None
    return parser(data)
