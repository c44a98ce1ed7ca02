"""Keeping the state folder whole and bounded."""

import contextlib
import shutil
import stat
from itertools import filterfalse

from fusty.delivery import summary
from fusty.delivery.queue import Queue
from fusty.edits.journal import Journal
from fusty.history.keeper import scope_locks
from fusty.history.store import History
from fusty.operations.refresh import Refresher
from fusty.search.index import SearchIndex
from fusty.settings.schema import Backups
from fusty.store import full_text
from fusty.store.state import DAY_SECONDS, State
from fusty.system.files import private_folder, read_if_there, replace_file
from fusty.system.locations import Locations, shipped
from fusty.watch import visits
from fusty.watch.task_queue import aside


def install_shim(locations: Locations) -> None:
    """Copy the shim to a path that no upgrade changes, since agents have it in their settings, and make its folders."""
    script = shipped("nudges/hook.sh").read_bytes()
    private_folder(locations.state)
    is_installed = read_if_there(locations.shim) == script and locations.shim.stat().st_mode & stat.S_IXUSR
    if not is_installed:
        replace_file(locations.shim, script, mode=0o700)
    Queue(locations).prepare()
    locations.summary.mkdir(exist_ok=True)


def sweep(refresher: Refresher) -> None:
    """Delete the nudges and summaries that belong to no known scope."""
    with refresher.publisher() as publisher:
        scopes = [record.scope for record in publisher.state.scopes()]
        publisher.queue.sweep(scopes)
        summary.sweep(refresher.locations, [scope.key for scope in scopes])


def housekeep(refresher: Refresher) -> None:
    """Delete what is too old to keep: once a day, by the stored time, so that sleep and downtime skip nothing."""
    locations = refresher.locations
    settings = refresher.config.settings
    now = refresher.clock()
    with State(locations) as state:
        if 0 <= now - state.last_housekeeping() < DAY_SECONDS:
            return
    with refresher.publisher() as publisher:
        publisher.state.prune(now)
    oldest_kept = now - settings.daemon.forget_days * DAY_SECONDS
    with aside():
        _prune_history(locations, settings.backups, now)
        with State(locations) as state:
            state.save_last_housekeeping(now)
        Journal(locations).prune(now - settings.backups.journal_days * DAY_SECONDS)
        visits.expire(locations, oldest_kept)
        if not full_text.lack():
            with SearchIndex(locations) as index:
                index.prune(oldest_kept)
        _prune_caches(locations, oldest_kept)


def _prune_history(locations: Locations, settings: Backups, now: float) -> None:
    """Drop old versions, and the roots that are not watched and have not changed for as long."""
    if not History.path(locations).exists():
        return
    oldest = now - settings.days * DAY_SECONDS
    with State(locations) as state, History(locations) as history:

        def is_watched(key: str) -> bool:
            return settings.enabled and state.scope(key) is not None

        for key in filterfalse(is_watched, history.scopes_unchanged_since(oldest)):
            with scope_locks(locations, [key]):
                if not is_watched(key):  # it may have been having its first scan
                    history.forget_roots(key, oldest)
        history.prune(settings, now)


def _prune_caches(locations: Locations, oldest_kept: float) -> None:
    """Delete old cached git histories and checkpoints, and old folders that `check --since` left behind."""
    cache = locations.cache
    for path in (*cache.glob("history/*"), *cache.glob("since-*"), *locations.checkpoints.glob("*")):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime >= oldest_kept:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
