"""Doing the daemon's work from a command, so that the stored findings and the queue are right without it."""

import contextlib
from collections.abc import Iterable

from fusty.model import Scope
from fusty.operations.refresh import Refresher
from fusty.scan import Scan
from fusty.store.state import State
from fusty.system.locations import Locations


def poke_daemon(locations: Locations) -> None:
    """Tell a running daemon that the database has changed."""
    with contextlib.suppress(OSError):
        locations.poke.touch()


def refresh_watched(refresher: Refresher, scopes: Iterable[Scope], *, even_if_empty: bool = False) -> dict[str, Scan]:
    """Refresh those of the scopes that are watched, and return their scans by the scope's key."""
    outcomes = refresher.refresh_until_stable(_watched(refresher, scopes), even_if_empty=even_if_empty)
    poke_daemon(refresher.locations)
    return {outcome.scan.scope.key: outcome.scan for outcome in outcomes if outcome.scan}


def _watched(refresher: Refresher, scopes: Iterable[Scope]) -> list[Scope]:
    """Return the scopes that were added or that the daemon knows, unless the settings turn them off."""
    with State(refresher.locations) as state:
        records = {scope: state.scope(scope.key) for scope in scopes}
    if not refresher.config.settings.watch:
        return []
    watched = []
    for scope, record in records.items():
        if refresher.config.watches(scope.path) is False:
            continue
        if record and scope.origin == "unwatched":
            # Only the daemon's record says that a project was discovered.
            watched.append(record.scope)
        elif record or scope.origin == "added":
            watched.append(scope)
    return watched
