"""A folder in which the formats look for their roots."""

import os
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from fusty.model import Root
from fusty.reading.cache import UNSETTLED, ScanCache
from fusty.reading.reader import NEVER_KNOWLEDGE, Reader, Surroundings
from fusty.text.patterns import lazy

# What is in these belongs to somebody else, or is a sample of the real thing.
_FOREIGN_NAMES = """
vendor third_party third-party external deps target dist build venv tmp assets template templates _templates
fixture fixtures __fixtures__ testdata test-data example examples sample samples test tests __tests__
"""
FOREIGN = NEVER_KNOWLEDGE | frozenset(_FOREIGN_NAMES.split())
_MOST_FOLDERS = 2000
# The daemon keeps these names, so only those that a format could be looking for.
_MAY_MARK = lazy(r"\.?[^.]*$|kb\.yaml$|[A-Z]+(?:\.[a-z]+)?\.md$")
_MOST_NAMES = 20_000
_MARKS = (".git", "kb.yaml", ".obsidian", "intake")  # looked for by name in a folder too big to list


def survey(top: Path, depth: int, cache: ScanCache) -> dict[str, list[str]]:
    """The names in each folder down to a depth, leaving out hidden, foreign, linked and nested-repository ones."""
    found: dict[str, list[str]] = {}
    level = [""]
    for _ in range(depth + 1):
        below: list[str] = []
        for folder in level[: _MOST_FOLDERS - len(found)]:
            path = os.path.join(top, folder).rstrip("/") or "/"
            try:
                if folder and path not in cache.stamps:
                    cache.glanced.add(path)
                stamp = cache.note(path, os.stat(path))
                names, inner = _look(path) if stamp == UNSETTLED else cache.derived(path, stamp, partial(_look, path))
            except OSError:
                continue
            if not folder or ".git" not in names or "kb.yaml" in names:
                found[folder] = names
                below += (os.path.join(folder, name) for name in inner)
        level = below
    return found


def _look(path: str) -> tuple[list[str], list[str]]:
    """The names in a folder that may mark a root, and the folders worth going into."""
    with os.scandir(path) as scan:
        items = list(islice(scan, _MOST_NAMES))
    names = [item.name for item in items if _MAY_MARK.match(item.name)]
    if len(items) == _MOST_NAMES:
        names += [name for name in _MARKS if os.path.lexists(f"{path}/{name}")]
    folders = (item.name for item in items if item.is_dir(follow_symlinks=False))
    return names, sorted(name for name in folders if name[0] != "." and name not in FOREIGN)


class SearchFolder:
    def __init__(self, path: Path, project: Path, boundary: Path, cache: ScanCache, surroundings: Surroundings) -> None:
        self.path = path
        self.surroundings = surroundings
        self.reader = Reader(Root(path, "", project, boundary), cache, surroundings)

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """This folder and those up to two levels down, each with the names in it."""
        self.reader.cache.listed.add(str(self.path))
        return survey(self.path, 2, self.reader.cache)

    def root(self, folder: str, format_name: str, *, file: str = "", variant: str = "") -> Root:
        base = self.reader.root
        return Root(base.absolute(folder), format_name, base.project, base.boundary, file, variant)
