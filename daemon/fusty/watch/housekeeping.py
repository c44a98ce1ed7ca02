"""Keeping the state folder whole and bounded."""

import contextlib
import os
import shutil

from fusty.delivery import summary
from fusty.delivery.queue import Queue
from fusty.edits.journal import Journal
from fusty.history.vault import VersionStore
from fusty.operations.refresh import Refresher
from fusty.search.index import SearchIndex
from fusty.store.state import State
from fusty.system.files import private_folder, read_if_there, replace_file
from fusty.system.locations import Locations, shipped
from fusty.watch import visits

_DAY = 86400


def install_shim(locations: Locations) -> None:
    """At a path that no upgrade changes, since agents have it in their settings."""
    script = shipped("nudges/hook.sh").read_bytes()
    private_folder(locations.state)
    if read_if_there(locations.shim) != script or not locations.shim.stat().st_mode & 0o100:
        replace_file(locations.shim, script, mode=0o700)
    Queue(locations).prepare()


def sweep(refresher: Refresher) -> None:
    with refresher.publisher() as publisher:
        scopes = [record.scope for record in publisher.state.scopes()]
        publisher.queue.sweep(scopes)
        summary.sweep(refresher.locations, [scope.key for scope in scopes])


def housekeep(refresher: Refresher) -> None:
    """Once a day, by the stored time, so that sleep and downtime skip nothing."""
    locations, settings, now = refresher.locations, refresher.config.settings, refresher.clock()
    with State(locations) as state:
        if 0 <= now - state.last_housekeeping() < _DAY:
            return
    with refresher.publisher() as publisher:
        state = publisher.state
        records = state.scopes()
        state.prune(now)
        if VersionStore.path(locations).exists():
            with VersionStore(locations) as vault:
                watched = {record.scope.key: now for record in records if settings.backups.enabled}
                vault.prune(watched, settings.backups, now)
        state.save_last_housekeeping(now)
    Journal(locations).prune(now - settings.backups.journal_days * _DAY)
    visits.expire(locations, now - settings.daemon.forget_days * _DAY)
    with SearchIndex(locations) as index:
        index.prune(now - settings.daemon.forget_days * _DAY)
    for path in (*locations.cache.glob("history/*"), *locations.cache.glob("since-*")):
        with contextlib.suppress(OSError):
            if now - path.stat().st_mtime > settings.daemon.forget_days * _DAY:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
