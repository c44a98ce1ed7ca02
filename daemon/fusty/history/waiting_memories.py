"""Reading the history for memories that were added or changed since their last review."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import CHECKS, Hit
from fusty.checks.review_due import LONG_WAIT, REVIEW_DUE
from fusty.checks.runner import complete
from fusty.history.store import History
from fusty.model import Finding
from fusty.scan import Scan
from fusty.settings.layers import Layered
from fusty.store.state import DAY_SECONDS

_MANY_MEMORIES = 20
_SOME_MEMORIES = 10
_LONG_WAIT_DAYS = 30


def reviews_due(history: History, scan: Scan, own: Layered, now: float) -> Iterator[Finding]:
    """Yield a finding for each memory folder in which enough memories wait for a review."""
    for snapshot in scan.snapshots:
        memories = {document.path for document in snapshot.parsed.memories()}
        if len(memories) < _SOME_MEMORIES:
            continue
        root = snapshot.root
        last_review = history.last_review(root)
        waiting = [
            written
            for tracked in history.roots(scan.scope.key)
            if tracked.root.name == root.name
            for path, written in history.unreviewed_files(tracked.id, last_review).items()
            if path in memories
        ]
        hits = list(_hits(waiting, last_review, now))
        yield from (held.finding for held in complete(CHECKS[REVIEW_DUE], hits, root, own))


def _hits(waiting: list[float], last_review: float, now: float) -> Iterator[Hit[None]]:
    """Yield a hit if a review is due, given since when each memory has waited."""
    waited_long = sum(now - written >= _LONG_WAIT_DAYS * DAY_SECONDS for written in waiting)
    if len(waiting) >= _MANY_MEMORIES:
        value = len(waiting)
        limit = _MANY_MEMORIES
        message = f"{value:,} memories were added or changed since the last review."
        wording_key = ""
    elif waited_long >= _SOME_MEMORIES:
        value = waited_long
        limit = _SOME_MEMORIES
        message = f"{value} memories have waited {_LONG_WAIT_DAYS} days or more for a review."
        wording_key = LONG_WAIT
    else:
        return
    yield Hit(
        path=".",
        message=message,
        value=value,
        limit=limit,
        evidence=f"last reviewed on {date.fromtimestamp(last_review)}" if last_review else "no review yet",
        wording_key=wording_key,
        reset_key=str(last_review),
    )
