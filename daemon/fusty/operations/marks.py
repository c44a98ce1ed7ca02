"""Small facts that commands remember between runs, such as a group that was rejected or an entry that was found."""

import math
from collections.abc import Iterable

from fusty.operations.session import Session
from fusty.store.state import MarkKind, State

_SECONDS_A_DAY = 86400


def marked(session: Session, kind: MarkKind, *, within_days: float = math.inf) -> set[str]:
    """Return the keys that have a mark of this kind. Asking creates no database."""
    if not State.path(session.locations).exists():
        return set()
    oldest = session.now - within_days * _SECONDS_A_DAY
    with State(session.locations) as state:
        return {key for key, at in state.marks(kind).items() if at >= oldest}


def mark(session: Session, kind: MarkKind, keys: Iterable[str]) -> None:
    """Give each key a mark of this kind, dated now."""
    with State(session.locations) as state:
        state.mark(kind, keys, session.now)
