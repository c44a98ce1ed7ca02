"""A folder in which the formats look for their roots."""

import os
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from msgspec import Struct

from fusty.model import Root
from fusty.reading.cache import ScanCache
from fusty.reading.reader import NEVER_KNOWLEDGE, Reader, Surroundings

# What is in these belongs to somebody else, or is a sample of the real thing.
_FOREIGN_NAMES = """
vendor third_party third-party external deps target dist build venv tmp assets template templates _templates
fixture fixtures __fixtures__ testdata test-data
"""
TESTS_AND_EXAMPLES = frozenset({"example", "examples", "sample", "samples", "test", "tests", "__tests__"})
FOREIGN = NEVER_KNOWLEDGE | TESTS_AND_EXAMPLES | frozenset(_FOREIGN_NAMES.split())
_MOST_FOLDERS = 2000
_SEARCH_DEPTH = 2
_MOST_NAMES = 20_000


class Marks(Struct, frozen=True):
    """The names that the formats look for in a survey."""

    wanted: frozenset[str]
    of_inner_repositories: frozenset[str]  # a repository with one of these holds knowledge, and is no other project


class _Contents(Struct, frozen=True):
    """What a survey keeps of one folder."""

    names: list[str]  # those that may mark a root
    folders: list[str]  # those worth going into


def survey(top: Path, depth: int, cache: ScanCache, marks: Marks) -> dict[str, list[str]]:
    """Return the names in each folder down to a depth, by its path below `top`.

    Hidden, foreign and linked folders are left out, and so are repositories of their own.
    """
    found: dict[str, list[str]] = {}
    level = [""]
    for _ in range(depth + 1):
        below: list[str] = []
        for folder in level[: _MOST_FOLDERS - len(found)]:
            contents = _cached_contents(top, folder, cache, marks)
            if contents is None or (folder and _is_separate_repository(contents.names, marks)):
                continue
            found[folder] = contents.names
            below += (os.path.join(folder, name) for name in contents.folders)
        level = below
    return found


def _is_separate_repository(names: list[str], marks: Marks) -> bool:
    """Whether a folder with these names is another project. A knowledge base may have a repository to itself."""
    return ".git" in names and marks.of_inner_repositories.isdisjoint(names)


def _cached_contents(top: Path, folder: str, cache: ScanCache, marks: Marks) -> _Contents | None:
    """Return a folder's contents, listing it only if it has changed, or None if it cannot be read."""
    path = os.path.join(top, folder).rstrip("/") or "/"
    if folder and path not in cache.stamps:
        cache.glanced.add(path)
    try:
        stamp = cache.note(path, os.stat(path))
        return cache.from_folder(path, stamp, partial(_list_contents, path, marks))
    except OSError:
        return None


def _list_contents(path: str, marks: Marks) -> _Contents:
    with os.scandir(path) as scan:
        items = list(islice(scan, _MOST_NAMES))
    # The daemon keeps these names, so of those with a suffix only the wanted ones are taken.
    names = [item.name for item in items if item.name in marks.wanted or "." not in item.name[1:]]
    if len(items) == _MOST_NAMES:  # too big to list, so the marks are looked for by name
        names += [name for name in (".git", *marks.wanted) if os.path.lexists(f"{path}/{name}")]
    folders = (item.name for item in items if item.is_dir(follow_symlinks=False))
    worth_entering = sorted(name for name in folders if name[0] != "." and name not in FOREIGN)
    return _Contents(names=names, folders=worth_entering)


class SearchFolder:
    """A folder of a project, with what a format needs to look for its roots there."""

    def __init__(
        self, path: Path, project: Path, boundary: Path, cache: ScanCache, surroundings: Surroundings, marks: Marks
    ) -> None:
        self.path = path
        self._marks = marks
        self.surroundings = surroundings
        self.reader = Reader(Root(path, format="", project=project, boundary=boundary), cache, surroundings)

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """This folder and those up to two levels down, each with the names in it."""
        self.reader.cache.listed.add(str(self.path))
        return survey(self.path, _SEARCH_DEPTH, self.reader.cache, self._marks)

    def root(self, folder: str, format_name: str, *, file: str = "", variant: str = "") -> Root:
        """Return a root that was found at a path relative to this folder."""
        base = self.reader.root
        path = base.absolute(folder)
        return Root(path, format_name, project=base.project, boundary=base.boundary, file=file, variant=variant)
