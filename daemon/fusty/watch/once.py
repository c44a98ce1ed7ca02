"""`fusty daemon --once`: everything that the daemon does, done one time."""

import asyncio
import time

from fusty.delivery.desktop import Announcement, Notifier
from fusty.operations.refresh import Rounds
from fusty.watch import announcer, housekeeping, visits


def run(rounds: Rounds) -> int:
    """Returns how many projects and global roots there are."""
    places, explorer = rounds.places, rounds.scanner.explorer()
    housekeeping.install_shim(places)
    scopes = {scope.key: scope for scope in rounds.reconcile(explorer.global_scopes())}
    oldest = rounds.clock() - rounds.config.settings.daemon.forget_days * 86400
    for visit in visits.latest(visits.read(places), oldest):
        if scope := visits.scope_for(visit, scopes.values(), explorer, places):
            scopes[scope.key] = scope
            rounds.refresh(scope, visited=min(visit.at, time.time()))
    rounds.settle(scopes.values())
    housekeeping.sweep(rounds)
    if abs(rounds.clock() - time.time()) < 60:  # a pretended date must not expire real backups
        housekeeping.housekeep(rounds)
    note = announcer.pending(rounds, rounds.publish().values())
    if note and asyncio.run(_show(note)):
        announcer.record_shown(rounds, note)
    return len(scopes)


async def _show(note: Announcement) -> bool:
    notifier = Notifier()
    try:
        return notifier.possible and await notifier.show(note)
    finally:
        notifier.close()
