"""What fusty is about to write, so that an approved change is never taken for a loss."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from fusty.errors import FustyError
from fusty.model import digest_of
from fusty.store.state import State
from fusty.system.locations import Locations, resolved


def key_of(path: Path, before: str, after: str) -> str:
    """An empty digest stands for no file."""
    return f"{before}:{after}:{resolved(path)}"


def announce(locations: Locations, changes: Iterable[tuple[Path, bytes | None, bytes | None]], now: float) -> None:
    """Call before writing. Trouble with the database costs at worst an alarm, so it stops no change."""
    keys = []
    for path, *contents in changes:
        before, after = ("" if data is None else digest_of(data) for data in contents)
        keys += [key_of(path, before, after), key_of(path, after, before)]
    with contextlib.suppress(FustyError, OSError), State(locations) as state:
        state.mark("own-change", keys, now)
