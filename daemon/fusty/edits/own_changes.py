"""What fusty is about to write, so that an approved change is never taken for a loss."""

import contextlib
import time
from collections.abc import Iterable
from pathlib import Path

from fusty.edits.draft import Write
from fusty.errors import FustyError
from fusty.model import digest_of
from fusty.store.state import State
from fusty.system.locations import Locations, resolved


def key_of(path: Path, before: str, after: str) -> str:
    """Return the key of one write, from the file's digests. An empty digest stands for no file."""
    return f"{before}:{after}:{resolved(path)}"


def announce(locations: Locations, writes: Iterable[Write]) -> None:
    """Record writes that are about to be made. The history puts one version down to each, and no later one.

    Trouble with the database costs at worst an alarm, so it stops no change.
    """
    keys = []
    for write in writes:
        before = "" if write.old is None else digest_of(write.old)
        after = "" if write.new is None else digest_of(write.new)
        keys.append(key_of(write.path, before, after))
        if write.new_link:  # the history will know the path by its target, and may see it as a file that went
            target = write.path.parent / write.new_link
            keys += [key_of(target, before, after), key_of(target, before, "")]
        if write.new_spelling:
            keys += [key_of(write.path, before, ""), key_of(write.inverse.path, "", after)]
    with contextlib.suppress(FustyError, OSError), State(locations) as state:
        state.mark("own-change", keys, time.time())
