"""Whether this Python's SQLite can keep a full-text index. Only searching needs one."""

import contextlib
import sqlite3
from functools import cache

from fusty.errors import UsageError

_OLDEST = (3, 27)  # the first with the tokenizer's `remove_diacritics 2`
REMEDY = "Install fusty with another Python, as `uv tool install --managed-python` does."


@cache
def lack() -> str:
    """Return why searching cannot work here, or "" if it can."""
    needed = "searching needs SQLite {}.{} or later with FTS5".format(*_OLDEST)
    if sqlite3.sqlite_version_info < _OLDEST:
        return f"{needed}, and this Python has {sqlite3.sqlite_version}"
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        options = connection.execute("PRAGMA compile_options").fetchall()
    return "" if ("ENABLE_FTS5",) in options else f"{needed}, and this Python's was built without FTS5"


def require() -> None:
    """Refuse to go on if searching cannot work here."""
    if cause := lack():
        raise UsageError(cause, REMEDY)
