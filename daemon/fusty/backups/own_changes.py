"""What fusty is about to write, so that an approved change is never taken for a loss."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from fusty.errors import FustyError
from fusty.model import digest_of
from fusty.store.state import State
from fusty.system.places import Places, resolved


def key_of(path: Path, digest: str) -> str:
    """An empty digest stands for a deleted file."""
    return f"{digest}:{resolved(path)}"


def announce(places: Places, contents: Mapping[Path, bytes | None], now: float) -> None:
    """Call before writing. Trouble with the database costs at worst an alarm, so it stops no change."""
    keys = [key_of(path, "" if data is None else digest_of(data)) for path, data in contents.items()]
    with contextlib.suppress(FustyError, OSError), contextlib.closing(State(places)) as state:
        state.mark("own-change", keys, now)
