"""When the daemon scans each project and global root, and what it does after a scan."""

import contextlib
import logging
import os
import time
from functools import partial

from msgspec import Struct

from fusty.history.detector import SECOND_LOOK
from fusty.model import Scope
from fusty.operations.refresh import Refresher, RefreshResult, UnsavedScan
from fusty.projects.scopes import Target
from fusty.reading.cache import unchanged
from fusty.scan import LARGE_ROOT_FILES, Scan
from fusty.search.index import SearchIndex
from fusty.settings.schema import DaemonSettings
from fusty.store import full_text
from fusty.system import memory
from fusty.watch import watch_set
from fusty.watch.checkpoints import Checkpoints
from fusty.watch.deliveries import Deliveries
from fusty.watch.task_queue import TaskQueue, aside
from fusty.watch.watch_set import WatchSet
from fusty.watch.watcher import Watcher

log = logging.getLogger("fusty")

_EARLY_SCAN_ABOVE_PATHS = 5 * LARGE_ROOT_FILES
_GONE_RETRY_SECONDS = 1
_GONE_RETRY_TICKS = 2
_INDEX_DELAY_SECONDS = 5
_INDEX_DEADLINE_SECONDS = 60
_RELEASE_DELAY_SECONDS = 1
_RELEASE_DEADLINE_SECONDS = 5
# An older visit was made while the daemon was down, and nobody waits for its nudge.
_FRESH_VISIT_SECONDS = 60
# How long a second look waits for other scopes' refreshes: after a change that was just made, and after any other.
_SECOND_LOOK_PATIENCE_SECONDS = 2
_BACKGROUND_PATIENCE_SECONDS = 30
_SECOND_LOOK_RETRY_SECONDS = 0.2


class _EarlyScan(Struct, frozen=True):
    """A scan that was made during the debounce. It is used only if no later event came."""

    unsaved: UnsavedScan
    last_event: float  # the latest event before it began


class WatchedScopes:
    """The scopes that the daemon watches, each refreshed after its files change.

    A scope's key also names its watch set, its task, and the group of the tasks that scan it. Whatever takes time in
    step with a scope's size is done `aside`, where only the refresher and the checkpoints may be used.
    """

    def __init__(self, refresher: Refresher, tasks: TaskQueue, watcher: Watcher, deliveries: Deliveries) -> None:
        self.by_key: dict[str, Scope] = {}
        self._refresher = refresher
        self._tasks = tasks
        self._watcher = watcher
        self._deliveries = deliveries
        self._checkpoints = Checkpoints(refresher.locations)
        self._taken_up: set[str] = set()  # those that have been scanned or resumed since the start
        self._gone_since: dict[str, float] = {}
        self._last_event: dict[str, float] = {}
        self._early_scans: dict[str, _EarlyScan] = {}
        self._visited: dict[str, float] = {}  # the visits that no refresh has stored yet
        self._awaited: set[str] = set()  # those in which something has just happened, and whose refresh has not begun
        self._planned: set[str] = set()  # the same, for whatever reason
        self._refreshing: set[str] = set()
        self._unsure: set[str] = set()  # those that need a second look

    @property
    def _timing(self) -> DaemonSettings:
        return self._refresher.config.settings.daemon

    # Which scopes are watched

    def watch_only(self, scopes: dict[str, Scope]) -> None:
        """Watch these scopes and no others, and plan a refresh of those that are new or changed."""
        scopes = self._just_discovered() | scopes
        for key in self.by_key.keys() - scopes.keys():
            self._watcher.unfollow(key)
            self._taken_up.discard(key)
            self._gone_since.pop(key, None)
            self._visited.pop(key, None)
        for key, scope in scopes.items():
            if self.by_key.get(key) != scope:
                self.schedule(key)
        self.by_key = scopes

    def _just_discovered(self) -> dict[str, Scope]:
        """Return the projects that only a visit knows of so far, unless the settings have since spoken of them."""
        config = self._refresher.config
        visited = [self.by_key[key] for key in self._visited if key in self.by_key and config.settings.watch]
        discovered = [scope for scope in visited if scope.origin == "discovered"]
        return {scope.key: scope for scope in discovered if config.watches(scope.path) is None}

    def on_visit(self, scope: Scope, at: float) -> None:
        """Watch a scope in which an agent has started, and plan its refresh ahead of those that nobody waits for."""
        self.by_key[scope.key] = scope
        self._visited[scope.key] = at
        self.schedule(scope.key, awaited=time.time() - at < _FRESH_VISIT_SECONDS)

    def look_for_gone(self) -> None:
        """Plan a refresh of each project whose folder was gone and is back."""
        for key in self._gone_since:
            if os.path.isdir(self.by_key[key].path):
                self.schedule(key)

    def look_at_claims(self) -> None:
        """Plan a refresh of each scope in which a claimed path or a manifest has changed. It uses `stat` alone."""
        for key, watched in self._watcher.watch_sets.items():
            if key in self.by_key and not unchanged(watched.claimed):
                self.schedule(key, awaited=True)

    # When they are scanned

    def schedule(self, key: str, *, delay: float = 0, deadline: float | None = None, awaited: bool = False) -> None:
        """Plan a refresh of a scope. Unless it is `awaited`, because of something that just happened, it comes last."""
        if awaited:
            self._awaited.add(key)
        if awaited or not delay:
            self._planned.add(key)
        self._tasks.put(key, partial(self._refresh, key), delay=delay, deadline=deadline, background=not awaited)

    def on_event(self, key: str) -> None:
        """Plan a refresh for when a scope's files have stopped changing. Safe to call from any thread."""
        self._last_event[key] = time.monotonic()
        debounce = self._timing.debounce_seconds
        if self._is_large(key) and key not in self._early_scans:
            scan_early = partial(self._scan_early, key)
            self._tasks.put(("ahead", key), scan_early, delay=debounce / 10, deadline=debounce / 2, group=key)
        self.schedule(key, delay=debounce, deadline=self._timing.deadline_seconds, awaited=True)

    def drop_early_scans(self) -> None:
        """Discard the scans that were made ahead of time, because the settings have changed since."""
        self._early_scans.clear()

    def _is_large(self, key: str) -> bool:
        watched = self._watcher.watch_sets.get(key)
        return watched is not None and len(watched.stamps) > _EARLY_SCAN_ABOVE_PATHS

    def _scan_early(self, key: str) -> None:
        """Scan a large scope during its debounce, so that its nudge does not wait for one and then the other."""
        last_event = self._last_event.get(key)
        scope = self.by_key.get(key)
        if not last_event or not scope:
            return
        config = self._refresher.config
        with aside():
            unsaved = self._refresher.scan(scope)
        if config is self._refresher.config:
            self._early_scans[key] = _EarlyScan(unsaved, last_event)

    def _take_early_scan(self, key: str) -> UnsavedScan | None:
        """Return the scope's early scan, if it has one that no event has followed."""
        early = self._early_scans.pop(key, None)
        last_event = self._last_event.pop(key, None)
        if early and early.last_event == last_event:
            return early.unsaved
        return None

    # Refreshing one

    def _refresh(self, key: str) -> None:
        """Scan and save a scope, watch what the scan looked at, and plan what must follow."""
        is_awaited = key in self._awaited
        self._awaited.discard(key)
        self._planned.discard(key)
        self._refreshing.add(key)
        try:
            result = None if self._resume(key) else self._scan_and_save(key)
        finally:
            self._refreshing.remove(key)
        was_unsure = key in self._unsure
        self._unsure.discard(key)
        if result is None:
            return
        self._deliveries.remember(result.published)
        if result.scan is None:
            self._on_gone(key)
            return
        self._gone_since.pop(key, None)
        for warning in result.scan.warnings:
            log.warning("%s", warning)
        watched = self._watch_set_of(result.scan)
        self._watcher.follow_scan(key, watched)
        if result.tracked.unsure:
            self._unsure.add(key)
            if not was_unsure:
                self._watcher.look_everywhere()
            patience = _SECOND_LOOK_PATIENCE_SECONDS if is_awaited else _BACKGROUND_PATIENCE_SECONDS
            self._plan_second_look(key, delay=SECOND_LOOK, latest=time.monotonic() + patience)
        elif result.tracked.recent:
            self.schedule(key, delay=self._timing.tick_seconds)
        self._plan_indexing(key)
        with aside():
            self._checkpoints.save(result, watched)

    def _resume(self, key: str) -> bool:
        """Take up a scope where the last daemon left it, if nothing has changed since. Returns whether it did."""
        is_first_time = key not in self._taken_up
        self._taken_up.add(key)
        scope = self.by_key.get(key)
        if scope is None or not is_first_time or key in self._visited:
            return False
        with aside():
            watched = self._checkpoints.still_true(scope, self._refresher.config)
        if watched is None or key not in self.by_key:
            return False
        self._watcher.follow_scan(key, watched)
        return True

    def _scan_and_save(self, key: str) -> RefreshResult | None:
        """Refresh a scope. Returns None if it is not watched, or has stopped being so in the meantime."""
        unsaved = self._take_early_scan(key)
        scope = self.by_key.get(key)
        if scope is None:
            return None
        visited = self._visited.get(key, 0)
        with contextlib.ExitStack() as scope_lock:
            with aside():
                if unsaved is None or visited:
                    unsaved = self._refresher.scan(scope, visited=visited)
                kept = scope_lock.enter_context(self._refresher.keeping(unsaved))
            if key not in self.by_key:
                self._refresher.scanner.forget(key)
                return None
            result = self._refresher.store(kept)
        if self._visited.get(key) == visited:
            del self._visited[key]
        return result

    def _watch_set_of(self, scan: Scan) -> WatchSet:
        roots = [snapshot.root for snapshot in scan.snapshots]
        has_broken_claims = any(finding.broken_at is not None for finding in scan.findings)
        home = self._refresher.locations.home
        return watch_set.for_scan(scan.finder.cache, roots, home, has_broken_claims=has_broken_claims)

    def _plan_second_look(self, key: str, *, delay: float, latest: float) -> None:
        self._tasks.put(("again", key), partial(self._look_again, key, latest), delay=delay, group=key)

    def _look_again(self, key: str, latest: float) -> None:
        """Refresh a scope again, if possible after all others that have changed: its text may have moved to one."""
        if key not in self._unsure:
            return
        others = (self._planned | self._refreshing) - {key}
        if others and time.monotonic() < latest:
            self._plan_second_look(key, delay=_SECOND_LOOK_RETRY_SECONDS, latest=latest)
        else:
            self._refresh(key)

    def _on_gone(self, key: str) -> None:
        """Stop watching a project whose folder is gone, and look for it again.

        It is often being replaced, and is back in a moment. After that the ticks look for it.
        """
        self._watcher.unfollow(key)
        now = time.monotonic()
        gone_since = self._gone_since.setdefault(key, now)
        if now - gone_since < _GONE_RETRY_TICKS * self._timing.tick_seconds:
            self.schedule(key, delay=_GONE_RETRY_SECONDS)

    def _plan_indexing(self, key: str) -> None:
        self._tasks.put(
            ("index", key),
            partial(self._update_search_index, key),
            delay=_INDEX_DELAY_SECONDS,
            deadline=_INDEX_DEADLINE_SECONDS,
            group="index",
            background=True,
        )

    def _update_search_index(self, key: str) -> None:
        """Index what the last scan parsed, so that `fusty search` finds its work done."""
        scanner = self._refresher.scanner
        if key in self.by_key and key not in self._gone_since and not full_text.lack():
            target = Target(self.by_key[key])
            with aside(), SearchIndex(self._refresher.locations) as index:
                index.update(target, scanner.finder(scanner.parsed(key)))
        self._tasks.put("memory", self.release_memory, delay=_RELEASE_DELAY_SECONDS, deadline=_RELEASE_DEADLINE_SECONDS)

    def release_memory(self) -> None:
        """Let go of the git histories that scans loaded, and return what is free to the system."""
        self._refresher.scanner.release_histories()
        memory.release_unused()
