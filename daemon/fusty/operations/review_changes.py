"""`fusty review --changes`: the changes that nobody has reviewed, and what becomes of each."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.history.changes import Change
from fusty.history.reverting import draft_reverting
from fusty.history.seen_changes import SeenChanges, mark_reviewed
from fusty.history.store import History
from fusty.operations.audit.cadence import restart_cadence
from fusty.operations.change_log import newest_first, place_of, scopes_around
from fusty.operations.changing import Changer


class ChangeReview:
    """One walk through the unreviewed changes under a path, or in this project and the global roots."""

    def __init__(self, changer: Changer, path: Path | None) -> None:
        self._changer = changer
        self._session = changer.session
        self._place = place_of(self._session, path)
        self._scopes = scopes_around(self._session, self._place)
        self._decided_times: set[float] = set()
        changer.track(self._scopes)

    def pending(self) -> list[Change]:
        """Return the changes after a fresh look. The newest comes first, so that each is reverted in its turn."""
        if not History.path(self._session.locations).exists():
            return []
        self._changer.refresh()
        place = self._place
        changes = self._unreviewed()
        return [change for change in changes if not place or any(s.file.is_relative_to(place) for s in change.sides)]

    def _unreviewed(self) -> list[Change]:
        with History(self._session.locations) as history:
            seen = [SeenChanges(history, scope.key) for scope in self._scopes]
            return newest_first([change for scope_changes in seen for change in scope_changes.unreviewed()])

    def keep(self, changes: Sequence[Change]) -> None:
        """Record that these changes have been reviewed."""
        with History(self._session.locations) as history:
            mark_reviewed(history, [change.id for change in changes], self._session.now)
        self._decided_times.update(change.origin.at for change in changes)

    def draft_reverting(self, change: Change) -> Draft:
        """Return a draft that takes back one change."""
        with History(self._session.locations) as history:
            return draft_reverting(history, change)

    @contextlib.contextmanager
    def editing(self, change: Change) -> Iterator[None]:
        """Count a change as reviewed once the block has edited its file, along with what the person wrote there."""
        self._changer.refresh()
        began = self._session.now
        yield
        self._changer.refresh()
        with History(self._session.locations) as history:
            seen = [SeenChanges(history, scope.key) for scope in self._scopes]
            since = [new for each in seen for batch in each.batches(began) for new in each.changes_of(batch)]
        self.keep([change, *(new for new in since if new.place.file == change.place.file)])

    def restart_cadence(self) -> None:
        """Record that the person has been through every change, so that no review is due until there are more."""
        keys = {scope.key for scope in self._scopes}
        roots = [known.root for record in self._session.records() if record.scope.key in keys for known in record.roots]
        place = self._place
        restart_cadence(self._changer, [root for root in roots if not place or root.location.is_relative_to(place)])

    def finish(self) -> None:
        """Withdraw the findings about what was reviewed."""
        if not self._decided_times:
            return
        with History(self._session.locations) as history, history.db.transaction():
            for scope in self._scopes:
                SeenChanges(history, scope.key).settle(self._decided_times)
        self._changer.refresh()
