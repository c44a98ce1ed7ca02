"""The changes since the last review, and starting that count afresh when a review is finished."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.history.changes import Change
from fusty.history.seen_changes import SeenChanges
from fusty.history.store import History
from fusty.model import Root
from fusty.operations.change_log import newest_first
from fusty.operations.changing import Changer
from fusty.operations.session import Session
from fusty.system.sandbox import is_barred


class Unreviewed(Struct, frozen=True, kw_only=True):
    """What the history knows of some roots since their last review."""

    is_watched: bool
    last_review: date | None
    changes: list[Change]  # newest first


def since_last_review(session: Session, catalogue: Catalogue) -> Unreviewed:
    """Return the changes to the catalogue's roots that no review has covered. It stores nothing."""
    if not History.path(session.locations).exists():
        return Unreviewed(is_watched=False, last_review=None, changes=[])
    changes = []
    review_times: list[float] = []
    with History(session.locations) as history:
        for scan in catalogue.scans:
            seen = SeenChanges(history, scan.scope.key)
            scanned = {snapshot.root.name for snapshot in scan.snapshots}
            reviewed_at = {root.name: history.last_review(root) for root in seen.roots.values() if root.name in scanned}
            review_times += reviewed_at.values()
            for change in seen.unreviewed(since=min(reviewed_at.values(), default=session.now)):
                name = change.place.root.name
                if name in reviewed_at and change.origin.at > reviewed_at[name]:
                    changes.append(change)
    latest = max(review_times, default=0)
    last_review = date.fromtimestamp(latest) if latest else None
    return Unreviewed(is_watched=bool(review_times), last_review=last_review, changes=newest_first(changes))


def restart_cadence(changer: Changer, roots: Sequence[Root]) -> bool:
    """Record that a review of these roots is finished, and return whether there was a history to record it in."""
    session = changer.session
    if not roots or not History.path(session.locations).exists():
        return False
    if is_barred(session.locations.state):
        session.warn(["the review was not recorded, since fusty's state cannot be written from this sandbox"])
        return False
    # Every worktree that shares a memory has its own finding about it.
    places = {root.location for root in roots}
    sharing = [record for record in session.records() if any(known.root.location in places for known in record.roots)]
    changer.track(record.scope for record in sharing)
    # What is on disk now has been reviewed, even if the daemon has yet to see it.
    changer.refresh()
    with History(session.locations) as history, history.db.transaction():
        for root in roots:
            history.finish_review(root, session.now)
    changer.refresh()
    return True
