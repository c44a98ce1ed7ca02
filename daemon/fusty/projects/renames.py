"""Recognising a project after its folder was renamed, since an agent's memory stays with the old name."""

import contextlib
import os
from pathlib import Path
from zlib import crc32

from fusty.store.state import ScopeRecord, State

_CHILDREN = 12


def folder_fingerprint(project: Path) -> tuple[int, ...]:
    """The folder's inode, then a mark for some things in it. Inodes are reused, so one alone proves nothing."""
    with contextlib.suppress(OSError), os.scandir(project) as scan:
        status = os.stat(project)
        items = sorted(zip(range(500), scan, strict=False), key=lambda pair: pair[1].name)[:_CHILDREN]
        marks = (crc32(os.fsencode(f"{item.name}/{item.inode()}")) for _, item in items)
        return (crc32(f"{status.st_dev}/{status.st_ino}".encode()), *marks)
    return (0,)


def same_folder(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return bool(one and other) and one[0] == other[0] and bool(set(one[1:]) & set(other[1:]))


def former_paths(record: ScopeRecord, marks: tuple[int, ...], state: State) -> tuple[Path, ...]:
    if record.scanned:
        return record.former_paths
    return tuple(
        path
        for other in state.scopes_containing(str(marks[0]))
        if not other.scope.root and same_folder(other.folder_fingerprint, marks) and not other.scope.path.exists()
        for path in (other.scope.path, *other.former_paths)
        if path != record.scope.path
    )
