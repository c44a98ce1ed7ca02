"""`fusty daemon --once`: everything that the daemon does, done one time."""

import asyncio
import time

from fusty.delivery.desktop import Announcement
from fusty.operations.refresh import Refresher
from fusty.system.notifier import Notifier
from fusty.watch import announcer, housekeeping, visits


def run(refresher: Refresher) -> int:
    """Returns how many projects and global roots there are."""
    locations, finder = refresher.locations, refresher.scanner.finder()
    housekeeping.install_shim(locations)
    scopes = {scope.key: scope for scope in refresher.reconcile(finder.global_scopes())}
    oldest = refresher.clock() - refresher.config.settings.daemon.forget_days * 86400
    for visit in visits.latest(visits.read(locations), oldest):
        if scope := visits.scope_for(visit, scopes.values(), finder, locations):
            scopes[scope.key] = scope
            refresher.refresh(scope, visited=min(visit.at, time.time()))
    refresher.refresh_until_stable(scopes.values())
    housekeeping.sweep(refresher)
    if abs(refresher.clock() - time.time()) < 60:  # a pretended date must not expire real backups
        housekeeping.housekeep(refresher)
    note = announcer.pending(refresher, refresher.publish().values())
    if note and asyncio.run(_show(note)):
        announcer.record_shown(refresher, note)
    return len(scopes)


async def _show(note: Announcement) -> bool:
    notifier = Notifier()
    try:
        return notifier.possible and await notifier.show(note.notification)
    finally:
        notifier.close()
