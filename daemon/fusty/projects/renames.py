"""Recognising a project after its folder was renamed, since an agent's memory stays with the old name."""

import os
from itertools import islice
from operator import attrgetter
from pathlib import Path
from zlib import crc32

from fusty.model import Scope
from fusty.projects.scopes import throttle_key_of
from fusty.store.state import ScopeRecord, State, ThrottleRecord
from fusty.system.spelling import as_stored

# A checksum of the folder's inode, then one for each of the first few things in it. It is stored in this form.
Fingerprint = tuple[int, ...]

_MOST_CHILDREN_LISTED = 500
_MOST_CHILDREN_KEPT = 12
_UNREADABLE: Fingerprint = (0,)


def folder_fingerprint(project: Path) -> Fingerprint:
    """Return what identifies a folder under any name. Inodes are reused, so its own alone proves nothing."""
    try:
        status = os.stat(project)
        with os.scandir(project) as listing:
            children = sorted(islice(listing, _MOST_CHILDREN_LISTED), key=attrgetter("name"))
            identities = [f"{child.name}/{child.inode()}" for child in children[:_MOST_CHILDREN_KEPT]]
    except OSError:
        return _UNREADABLE
    return tuple(crc32(os.fsencode(identity)) for identity in (f"{status.st_dev}/{status.st_ino}", *identities))


def same_inode(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether both fingerprints were taken, and of folders with the same inode."""
    return bool(one and other) and one[0] == other[0]


def same_folder(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether they have the same inode, and at least one thing in them in common."""
    return same_inode(one, other) and not set(one[1:]).isdisjoint(other[1:])


def is_spelled_otherwise(project: Path) -> bool:
    """Whether a path still leads to its folder only because the disk ignores case, as after `mv app App`."""
    return as_stored(str(project)) != str(project)


def follow_spellings(state: State) -> None:
    """Give each project that is stored under another spelling than the disk's a record under the disk's.

    That inherits the answers, and at its first scan the history.
    """
    for old in state.scopes():
        if old.scope.root or not is_spelled_otherwise(old.scope.path):
            continue
        scope = Scope(Path(as_stored(str(old.scope.path))), old.scope.origin)
        if state.scope(scope.key):
            continue
        throttle_key = throttle_key_of(scope)
        if state.throttle(throttle_key) == ThrottleRecord():
            state.save_throttle(throttle_key, state.throttle(old.throttle_key))
        former = (old.scope.path, *old.former_paths)
        state.save_scope(ScopeRecord(scope, throttle_key=throttle_key, visited=old.visited, former_paths=former))


def former_paths(record: ScopeRecord, fingerprint: Fingerprint, state: State) -> tuple[Path, ...]:
    """Return the paths that a project had before it was renamed. They are looked for only at its first scan."""
    if record.scanned:
        return record.former_paths
    paths = list(record.former_paths)
    for other in state.scopes_containing(str(fingerprint[0])):
        if other.scope.root or not same_folder(other.folder_fingerprint, fingerprint):
            continue
        if not other.scope.path.exists() or is_spelled_otherwise(other.scope.path):
            paths += [other.scope.path, *other.former_paths]
    return tuple(path for path in paths if path != record.scope.path)
