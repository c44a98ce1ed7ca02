"""Copies of databases in memory, on which a command that only looks can work where it may write nothing."""

import contextlib
import os
import sqlite3
from pathlib import Path

_Stamp = tuple[int, int] | None

# What one step of a command stores, the next must find, so a copy lasts until its file changes.
_copies: dict[Path, tuple[_Stamp, sqlite3.Connection]] = {}


def copy_of(path: Path, *, patience: float) -> sqlite3.Connection:
    """Return this process's copy of a database, which is empty if there is no such file."""
    stamp = _stamp_of(path)
    if path in _copies and _copies[path][0] == stamp:
        return _copies[path][1]
    copy = empty_copy(path)
    try:
        if stamp:
            _fill(copy, path, patience)
    except sqlite3.Error:
        del _copies[path]
        raise
    _copies[path] = (stamp, copy)
    return copy


def empty_copy(path: Path) -> sqlite3.Connection:
    """Start this process's copy of a database afresh, and return it."""
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _copies[path] = (_stamp_of(path), copy)
    return copy


def _fill(copy: sqlite3.Connection, path: Path, patience: float) -> None:
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=patience)) as original:
        # Reading first takes the lock, within the timeout. `backup` by itself would wait for ever.
        original.execute("BEGIN")
        original.execute("SELECT count(*) FROM sqlite_master").fetchall()
        original.backup(copy)


def _stamp_of(path: Path) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
