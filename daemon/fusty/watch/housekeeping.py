"""Keeping the state folder whole and bounded."""

import contextlib
import os
import shutil

from fusty.delivery import summary
from fusty.delivery.queue import Queue
from fusty.edits.journal import Journal
from fusty.history.vault import Vault
from fusty.operations.refresh import Rounds
from fusty.search.index import Index
from fusty.store.state import State
from fusty.system.files import private_folder, read_if_there, replace_file
from fusty.system.locations import Places, shipped
from fusty.watch import visits

_DAY = 86400


def install_shim(places: Places) -> None:
    """At a path that no upgrade changes, since agents have it in their settings."""
    script = shipped("nudges/hook.sh").read_bytes()
    private_folder(places.state)
    if read_if_there(places.shim) != script or not places.shim.stat().st_mode & 0o100:
        replace_file(places.shim, script, mode=0o700)
    Queue(places).prepare()


def sweep(rounds: Rounds) -> None:
    with rounds.courier() as courier:
        scopes = [record.scope for record in courier.state.scopes()]
        courier.queue.sweep(scopes)
        summary.sweep(rounds.places, [scope.key for scope in scopes])


def housekeep(rounds: Rounds) -> None:
    """Once a day, by the stored time, so that sleep and downtime skip nothing."""
    places, settings, now = rounds.places, rounds.config.settings, rounds.clock()
    with State(places) as state:
        if 0 <= now - state.fact("housekept", float, 0.0) < _DAY:
            return
    with rounds.courier() as courier:
        state = courier.state
        records = state.scopes()
        state.prune(now)
        if Vault.path(places).exists():
            with Vault(places) as vault:
                watched = {record.scope.key: now for record in records if settings.backups.enabled}
                vault.prune(watched, settings.backups, now)
        state.save_fact("housekept", now)
    Journal(places).prune(now - settings.backups.journal_days * _DAY)
    visits.expire(places, now - settings.daemon.forget_days * _DAY)
    with Index(places) as index:
        index.prune(now - settings.daemon.forget_days * _DAY)
    for path in (*places.cache.glob("history/*"), *places.cache.glob("since-*")):
        with contextlib.suppress(OSError):
            if now - path.stat().st_mtime > settings.daemon.forget_days * _DAY:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
