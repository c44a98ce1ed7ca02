"""When the daemon scans each project and global root, and what it does after a scan."""

import logging
import os
import time
from functools import partial

from msgspec import Struct

from fusty.history.detector import SECOND_LOOK
from fusty.model import Scope
from fusty.operations.refresh import Refresher, UnsavedScan
from fusty.projects.scopes import Target
from fusty.reading.cache import unchanged
from fusty.scan import LARGE_ROOT_FILES
from fusty.search.index import SearchIndex
from fusty.settings.schema import DaemonSettings
from fusty.system import memory
from fusty.watch import watch_set
from fusty.watch.deliveries import Deliveries
from fusty.watch.task_queue import TaskQueue
from fusty.watch.watcher import Watcher

log = logging.getLogger("fusty")

_EARLY_SCAN_ABOVE_PATHS = 5 * LARGE_ROOT_FILES
_GONE_RETRY_SECONDS = 1
_GONE_RETRY_TICKS = 2
_INDEX_DELAY_SECONDS = 5
_INDEX_DEADLINE_SECONDS = 60
_RELEASE_DELAY_SECONDS = 1
_RELEASE_DEADLINE_SECONDS = 5


class _EarlyScan(Struct, frozen=True):
    """A scan that was made during the debounce. It is used only if no later event came."""

    unsaved: UnsavedScan
    last_event: float  # the latest event before it began


class WatchedScopes:
    """The scopes that the daemon watches, each refreshed after its files change. It runs on the worker thread.

    A scope's key also names its task and its watch set.
    """

    def __init__(self, refresher: Refresher, tasks: TaskQueue, watcher: Watcher, deliveries: Deliveries) -> None:
        self.by_key: dict[str, Scope] = {}
        self._refresher = refresher
        self._tasks = tasks
        self._watcher = watcher
        self._deliveries = deliveries
        self._gone_since: dict[str, float] = {}
        self._last_event: dict[str, float] = {}
        self._early_scans: dict[str, _EarlyScan] = {}

    @property
    def _timing(self) -> DaemonSettings:
        return self._refresher.config.settings.daemon

    # Which scopes are watched

    def watch_only(self, scopes: dict[str, Scope]) -> None:
        """Watch these scopes and no others, and plan a refresh of those that are new or changed."""
        for key in self.by_key.keys() - scopes.keys():
            self._watcher.unfollow(key)
            self._gone_since.pop(key, None)
        for key, scope in scopes.items():
            if self.by_key.get(key) != scope:
                self.schedule(key)
        self.by_key = scopes

    def on_visit(self, scope: Scope, at: float) -> None:
        """Watch a scope in which an agent has started, and refresh it at once."""
        self.by_key[scope.key] = scope
        self._refresh(scope.key, visited=at)

    def look_for_gone(self) -> None:
        """Plan a refresh of each project whose folder was gone and is back."""
        for key in self._gone_since:
            if os.path.isdir(self.by_key[key].path):
                self.schedule(key)

    def look_at_claims(self) -> None:
        """Plan a refresh of each scope in which a claimed path or a manifest has changed. It uses `stat` alone."""
        for key, watched in self._watcher.watch_sets.items():
            if key in self.by_key and not unchanged(watched.claimed):
                self.schedule(key)

    # When they are scanned

    def schedule(self, key: str, *, delay: float = 0, deadline: float | None = None) -> None:
        """Plan a refresh of a scope."""
        self._tasks.put(key, partial(self._refresh, key), delay=delay, deadline=deadline)

    def on_event(self, key: str) -> None:
        """Plan a refresh for when a scope's files have stopped changing. Safe to call from any thread."""
        self._last_event[key] = time.monotonic()
        debounce = self._timing.debounce_seconds
        if self._is_large(key) and key not in self._early_scans:
            self._tasks.put(("ahead", key), partial(self._scan_early, key), delay=debounce / 10, deadline=debounce / 2)
        self.schedule(key, delay=debounce, deadline=self._timing.deadline_seconds)

    def drop_early_scans(self) -> None:
        """Discard the scans that were made ahead of time, because the settings have changed since."""
        self._early_scans.clear()

    def _is_large(self, key: str) -> bool:
        watched = self._watcher.watch_sets.get(key)
        return watched is not None and len(watched.stamps) > _EARLY_SCAN_ABOVE_PATHS

    def _scan_early(self, key: str) -> None:
        """Scan a large scope during its debounce, so that its nudge does not wait for one and then the other."""
        last_event = self._last_event.get(key)
        if last_event and key in self.by_key:
            self._early_scans[key] = _EarlyScan(self._refresher.scan(self.by_key[key]), last_event)

    def _take_early_scan(self, key: str) -> UnsavedScan | None:
        """Return the scope's early scan, if it has one that no event has followed."""
        early = self._early_scans.pop(key, None)
        last_event = self._last_event.pop(key, None)
        if early and early.last_event == last_event:
            return early.unsaved
        return None

    # Refreshing one

    def _refresh(self, key: str, *, visited: float = 0) -> None:
        """Scan and save a scope, watch what the scan looked at, and plan what must follow."""
        unsaved = self._take_early_scan(key)
        scope = self.by_key.get(key)
        if scope is None:
            return
        if unsaved is None or visited:
            unsaved = self._refresher.scan(scope, visited=visited)
        result = self._refresher.save(unsaved)
        self._deliveries.remember(result.published)
        scan = result.scan
        if scan is None:
            self._on_gone(key)
            return
        self._gone_since.pop(key, None)
        for warning in scan.warnings:
            log.warning("%s", warning)
        roots = [snapshot.root for snapshot in scan.snapshots]
        has_broken_claims = any(finding.broken_at is not None for finding in scan.findings)
        home = self._refresher.locations.home
        watched = watch_set.for_scan(scan.finder.cache, roots, home, has_broken_claims=has_broken_claims)
        self._watcher.follow_scan(key, watched)
        if result.tracked.unsure:
            self.schedule(key, delay=SECOND_LOOK)
        elif result.tracked.recent:
            self.schedule(key, delay=self._timing.tick_seconds)
        update_index = partial(self._update_search_index, key)
        self._tasks.put(("index", key), update_index, delay=_INDEX_DELAY_SECONDS, deadline=_INDEX_DEADLINE_SECONDS)

    def _on_gone(self, key: str) -> None:
        """Stop watching a project whose folder is gone, and look for it again.

        It is often being replaced, and is back in a moment. After that the ticks look for it.
        """
        self._watcher.unfollow(key)
        now = time.monotonic()
        gone_since = self._gone_since.setdefault(key, now)
        if now - gone_since < _GONE_RETRY_TICKS * self._timing.tick_seconds:
            self.schedule(key, delay=_GONE_RETRY_SECONDS)

    def _update_search_index(self, key: str) -> None:
        """Index what the last scan parsed, so that `fusty search` finds its work done."""
        scanner = self._refresher.scanner
        if key in self.by_key and key not in self._gone_since:
            with SearchIndex(self._refresher.locations) as index:
                index.update(Target(self.by_key[key]), scanner.finder(scanner.parsed(key)))
        self._tasks.put("memory", self.release_memory, delay=_RELEASE_DELAY_SECONDS, deadline=_RELEASE_DEADLINE_SECONDS)

    def release_memory(self) -> None:
        """Let go of the git histories that scans loaded, and return what is free to the system."""
        self._refresher.scanner.histories.release()
        memory.release_unused()
