"""A folder in which the formats look for their roots."""

import os
from functools import cached_property
from pathlib import Path

from fusty.formats.disk import Disk
from fusty.formats.reader import NEVER_KNOWLEDGE, Reader, Surroundings
from fusty.model import Root

# What is in these belongs to somebody else, or is a sample of the real thing.
_FOREIGN_NAMES = """
vendor third_party third-party external deps target dist build venv tmp assets template templates _templates
fixture fixtures __fixtures__ testdata test-data example examples sample samples test tests __tests__
"""
FOREIGN = NEVER_KNOWLEDGE | frozenset(_FOREIGN_NAMES.split())
_MOST_FOLDERS = 2000
_MOST_NAMES = 20_000
_MARKS = (".git", "kb.yaml", ".obsidian", "intake")  # looked for by name in a folder too big to list


def survey(top: Path, depth: int, disk: Disk) -> dict[str, list[str]]:
    """The names in each folder down to a depth, leaving out hidden, foreign, linked and nested-repository ones."""
    found: dict[str, list[str]] = {}
    level = [""]
    for _ in range(depth + 1):
        below = []
        for folder in level[: _MOST_FOLDERS - len(found)]:
            path = os.path.join(top, folder).rstrip("/") or "/"
            try:
                if folder and path not in disk.stamps:
                    disk.glanced.add(path)
                disk.note(path, os.stat(path))
                with os.scandir(path) as scan:
                    items = [item for item, _ in zip(scan, range(_MOST_NAMES), strict=False)]
            except OSError:
                continue
            names = [item.name for item in items]
            if len(names) == _MOST_NAMES:
                names += [name for name in _MARKS if os.path.lexists(f"{path}/{name}")]
            if folder and ".git" in names and "kb.yaml" not in names:
                continue
            found[folder] = names
            below += sorted(
                os.path.join(folder, item.name)
                for item in items
                if item.is_dir(follow_symlinks=False) and item.name[0] != "." and item.name not in FOREIGN
            )
        level = below
    return found


class Site:
    def __init__(self, path: Path, project: Path, boundary: Path, disk: Disk, around: Surroundings) -> None:
        self.path = path
        self.around = around
        self.reader = Reader(Root(path, "", project, boundary), disk, around)

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """This folder and those up to two levels down, each with the names in it."""
        self.reader.disk.listed.add(str(self.path))
        return survey(self.path, 2, self.reader.disk)

    def root(self, folder: str, format_name: str, *, file: str = "", style: str = "") -> Root:
        base = self.reader.root
        return Root(base.absolute(folder), format_name, base.project, base.boundary, file, style)
