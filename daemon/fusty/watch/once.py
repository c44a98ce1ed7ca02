"""`fusty daemon --once`: everything that the daemon does, done one time."""

import asyncio
import contextlib
import time

from fusty.delivery.desktop import DesktopMessage
from fusty.operations.refresh import Refresher
from fusty.store.state import DAY_SECONDS
from fusty.system.notifier import Notifier
from fusty.watch import announcer, housekeeping, visits

_CLOCK_TOLERANCE_SECONDS = 60


def run(refresher: Refresher) -> int:
    """Refresh every scope, tidy the state and tell the desktop. Returns the number of scopes."""
    locations = refresher.locations
    finder = refresher.scanner.finder()
    housekeeping.install_shim(locations)
    scopes = {scope.key: scope for scope in refresher.choose_scopes(finder.global_scopes())}
    oldest = refresher.clock() - refresher.config.settings.daemon.forget_days * DAY_SECONDS
    known = visits.KnownScopes(scopes.values())
    for visit in visits.latest(visits.read(locations), oldest):
        if scope := visits.scope_for(visit, known, finder, locations):
            scopes[scope.key] = scope
            known.projects[scope.path] = scope
            refresher.refresh(scope, visited=min(visit.at, time.time()))
    refresher.refresh_until_stable(scopes.values())
    housekeeping.sweep(refresher)
    # A pretended date must not expire real backups.
    if abs(refresher.clock() - time.time()) < _CLOCK_TOLERANCE_SECONDS:
        housekeeping.housekeep(refresher)
    message = announcer.pending(refresher, refresher.publish().values())
    if message and asyncio.run(_show(message)):
        announcer.record_shown(refresher, message)
    return len(scopes)


async def _show(message: DesktopMessage) -> bool:
    """Show a message, with no Snooze button since nobody would hear it. Returns whether it was shown."""
    with contextlib.closing(Notifier()) as notifier:
        return notifier.possible and await notifier.show(message.notification)
