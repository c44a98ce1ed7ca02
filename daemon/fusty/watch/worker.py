"""The daemon's work: turning hints and ticks into scans, slots and announcements. It runs on the worker thread."""

import contextlib
import logging
import os
import time
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial

from fusty.delivery.desktop import Announcement
from fusty.delivery.publisher import PublishResult
from fusty.delivery.queue import Queue
from fusty.history.tracker import SECOND_LOOK
from fusty.model import Scope
from fusty.operations.refresh import Refresher, UnsavedScan
from fusty.projects.scopes import Target
from fusty.reading.cache import unchanged
from fusty.scan import LARGE, unknown_checks
from fusty.search.index import SearchIndex
from fusty.settings.layers import load_or_last_good
from fusty.settings.schema import DaemonSettings
from fusty.store.state import State
from fusty.system import memory
from fusty.system.locations import Locations
from fusty.watch import announcer, housekeeping, visits
from fusty.watch.task_queue import TaskQueue
from fusty.watch.visits import Visit
from fusty.watch.watcher import Watcher, WatchSet, watch_set_of

log = logging.getLogger("fusty")
_SETTINGS, _GLOBALS, _VISITS, _RECEIPTS, _POKE = "settings", "globals", "visits", "receipts", "poke"
_DIGEST_WAIT = 1.0
_DESKTOP_RETRY = 120
_INDEX_WAIT = 5


class Worker:
    def __init__(self, locations: Locations, tasks: TaskQueue, show: Callable[[Announcement], None] | None) -> None:
        self.refresher = Refresher(locations, load_or_last_good(locations))
        self.watcher = Watcher(self.hint)
        self._locations = locations
        self._task_queue = tasks
        self._show = show
        self._scopes: dict[str, Scope] = {}
        self._publish_results: dict[str, PublishResult] = {}
        self._gone: dict[str, float] = {}
        self._hinted: dict[str, float] = {}
        self._ahead: dict[str, tuple[float, UnsavedScan]] = {}
        self._visits: set[Visit] = set()
        self._day = (date.today(), time.timezone)
        self._storage: object = None
        self._settings_stamp: object = None
        self._desktop_free_at = 0.0
        self._tasks = {
            _SETTINGS: self.reload,
            _GLOBALS: self._reconcile,
            _VISITS: self._read_visits,
            _RECEIPTS: lambda: self.note(self.refresher.publish([])),
            _POKE: lambda: self.note(self.refresher.publish()),
        }

    @property
    def timing(self) -> DaemonSettings:
        return self.refresher.config.settings.daemon

    def hint(self, key: str) -> None:
        """Safe to call from any thread."""
        delay = 0 if key == _RECEIPTS else self.timing.debounce_seconds
        self._hinted[key] = time.monotonic()
        interest = self.watcher.interests.get(key)
        if interest and len(interest.stamps) > 5 * LARGE and key not in self._ahead:
            self._task_queue.put(("ahead", key), partial(self._look_ahead, key), delay / 10, delay / 2)
        self._schedule(key, delay, self.timing.deadline_seconds)

    def _look_ahead(self, key: str) -> None:
        """A large root is scanned during the debounce. The result is used only if no event follows."""
        if key in self._scopes and (hinted := self._hinted.get(key)):
            self._ahead[key] = (hinted, self.refresher.scan(self._scopes[key]))

    def _schedule(self, key: str, delay: float = 0, deadline: float | None = None) -> None:
        self._task_queue.put(key, self._tasks.get(key) or partial(self._refresh, key), delay, deadline)

    def begin(self) -> None:
        """At the start, and again whenever the stored state has been taken away."""
        locations, queue = self._locations, Queue(self._locations)
        housekeeping.install_shim(locations)
        housekeeping.sweep(self.refresher)
        self._storage = self._storage_identity()
        for key, folder in ((_VISITS, locations.visits), (_RECEIPTS, queue.receipts)):
            self.watcher.follow(key, WatchSet(spots=[(str(folder), False)], anything=True))
        self.watcher.follow(_POKE, WatchSet({str(locations.poke): 0}, spots=[(str(locations.state), False)]))
        self._visits.clear()
        self.reload(everything=True)
        self._read_visits()
        self.hint(_RECEIPTS)

    def _storage_identity(self) -> object:
        queue = Queue(self._locations)
        paths = (
            State.path(self._locations),
            self._locations.shim,
            queue.receipts,
            queue.shared,
            self._locations.visits,
        )
        with contextlib.suppress(OSError), State(self._locations) as state:
            # Inodes are reused, so the database is also asked whether it is the one that was here.
            if not (born := state.first_used()):
                state.save_first_used(born := time.time())
            return born, [os.stat(path).st_ino for path in paths]
        return None

    def _settings_identity(self) -> object:
        paths = (self._locations.settings_file, self.refresher.wording.path)
        return [(status.st_ctime_ns, status.st_ino) for path in paths if path.exists() and (status := path.stat())]

    def reload(self, *, everything: bool = False) -> None:
        self._settings_stamp = self._settings_identity()
        old, config = self.refresher.config, load_or_last_good(self._locations)
        self.refresher.configure(config)
        self._ahead.clear()
        files = {os.path.realpath(path): 0 for path in (self._locations.settings_file, self.refresher.wording.path)}
        files |= {str(self._locations.settings_file): 0}
        self.watcher.follow(_SETTINGS, WatchSet(files, spots={(os.path.dirname(path), False) for path in files}))
        unknown = [warning for layer in (config.own, *config.projects.values()) for warning in unknown_checks(layer)]
        for warning in filter(None, (*config.warnings, *unknown, config.fault, self.refresher.wording.fault)):
            log.warning("%s", warning)
        self._reconcile()
        # A project is also affected when a root inside it is added or removed.
        paths = old.projects.keys() | config.projects.keys()
        edited = {path for path in paths if old.projects.get(path) != config.projects.get(path)}
        affected = edited | {folder for path in edited for folder in path.parents}
        for key, scope in self._scopes.items():
            if everything or old.own != config.own or scope.root or scope.path in affected:
                self._schedule(key)
        self._schedule(_POKE)

    def _reconcile(self) -> None:
        finder = self.refresher.scanner.finder()
        scopes = {scope.key: scope for scope in self.refresher.reconcile(finder.global_scopes())}
        self._follow(_GLOBALS, watch_set_of(finder.cache, (), str(self._locations.home)))
        for key in self._scopes.keys() - scopes.keys():
            self.watcher.follow(key, None)
            self._gone.pop(key, None)
            self._publish_results.clear()
            self._schedule(_POKE)
        for key, scope in scopes.items():
            if self._scopes.get(key) != scope:
                self._schedule(key)
        self._scopes = scopes

    def _read_visits(self) -> None:
        notes = visits.read(self._locations)
        oldest = time.time() - self.timing.forget_days * 86400
        for visit in visits.latest((visit for visit in notes if visit not in self._visits), oldest):
            if scope := visits.scope_for(
                visit, self._scopes.values(), self.refresher.scanner.finder(), self._locations
            ):
                self._scopes[scope.key] = scope
                self._refresh(scope.key, visit.at)
        self._visits = set(notes)

    def _follow(self, key: str, interest: WatchSet) -> None:
        if self.watcher.follow(key, interest) and not unchanged(interest.stamps):
            self.hint(key)

    def _refresh(self, key: str, visited: float = 0) -> None:
        (hinted, unsaved), latest = self._ahead.pop(key, (None, None)), self._hinted.pop(key, None)
        if not (scope := self._scopes.get(key)):
            return
        if unsaved is None or visited or hinted != latest:
            unsaved = self.refresher.scan(scope, visited=visited)
        outcome = self.refresher.save(unsaved)
        self.note(outcome.results)
        if (scan := outcome.scan) is None:
            self.watcher.follow(key, None)
            # It is often being replaced, and is back in a moment. After that the ticks look for it.
            if time.monotonic() - self._gone.setdefault(key, time.monotonic()) < 2 * self.timing.tick_seconds:
                self._schedule(key, 1)
            return
        self._gone.pop(key, None)
        for warning in scan.warnings:
            log.warning("%s", warning)
        roots = [snapshot.root for snapshot in scan.snapshots]
        self._follow(key, watch_set_of(scan.finder.cache, roots, str(self._locations.home)))
        if outcome.tracked.unsure or outcome.tracked.recent:
            self._schedule(key, SECOND_LOOK if outcome.tracked.unsure else self.timing.tick_seconds)
        self._task_queue.put(("index", key), partial(self._warm_index, key), _INDEX_WAIT, 12 * _INDEX_WAIT)

    def _warm_index(self, key: str) -> None:
        scanner = self.refresher.scanner
        if key in self._scopes and key not in self._gone:
            with SearchIndex(self._locations) as index:
                index.update(Target(self._scopes[key]), scanner.finder(scanner.parsed(key)))
        self._task_queue.put("memory", self._give_back, 1, _INDEX_WAIT)

    def housekeep(self) -> None:
        housekeeping.housekeep(self.refresher)
        self._give_back()

    def _give_back(self) -> None:
        self.refresher.scanner.histories.release()
        memory.give_back()

    def note(self, results: dict[str, PublishResult]) -> None:
        self._publish_results |= results
        if self._show and any(result.notices for result in results.values()):
            self._task_queue.put("desktop", self._announce, _DIGEST_WAIT, 10 * _DIGEST_WAIT)

    def _announce(self) -> None:
        if not self._show or time.monotonic() < self._desktop_free_at:
            return
        if note := announcer.pending(self.refresher, self._publish_results.values()):
            self._desktop_free_at = time.monotonic() + min(_DESKTOP_RETRY, 8 * self.timing.tick_seconds + 4)
            self._show(note)

    def shown(self, note: Announcement) -> None:
        self.note(announcer.record_shown(self.refresher, note))
        self._desktop_free_at = 0

    def snoozed(self, note: Announcement) -> None:
        self.note(announcer.snooze(self.refresher, note))

    def tick(self) -> None:
        """Whatever may have happened with no event to tell of it."""
        time.tzset()
        if self._storage != self._storage_identity():
            log.warning("the stored state has gone or been replaced, so everything is read again")
            self.begin()
        if self._settings_stamp != self._settings_identity():
            self.reload()
        if self._day != (today := (date.today(), time.timezone)):
            self._day = today
            self.reload(everything=True)
        doubtful = self.watcher.repair()
        self.rescan(self.watcher.interests.keys() if self.timing.poll else doubtful)
        for key in self._gone:
            if os.path.isdir(self._scopes[key].path):
                self._schedule(key)
        now = time.time()
        if due := [throttle for throttle, result in self._publish_results.items() if result.wake <= now]:
            self.note(self.refresher.publish(due))
        self._announce()
        with State(self._locations) as state:
            state.save_watch_limit_reached(self.watcher.limited)

    def rescan(self, keys: Iterable[str] | None = None) -> None:
        """By `stat` alone, so that an idle daemon parses nothing."""
        for key in list(self.watcher.interests if keys is None else keys):
            interest = self.watcher.interests[key]
            if key not in (_SETTINGS, _POKE) and (interest.anything or not unchanged(interest.stamps)):
                self._schedule(key)
