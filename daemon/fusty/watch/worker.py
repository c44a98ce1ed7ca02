"""What the daemon does at its start, at each tick, and when its settings or its own files change."""

import logging
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from fusty.checks.runner import unknown_checks
from fusty.delivery.desktop import DesktopMessage
from fusty.delivery.queue import Queue
from fusty.history.store import History
from fusty.operations.refresh import Refresher
from fusty.projects.known_names import known_names
from fusty.settings.layers import Config
from fusty.settings.loading import load_or_last_good
from fusty.settings.schema import DaemonSettings
from fusty.store.state import DAY_SECONDS, State
from fusty.system import machine
from fusty.system.locations import Locations
from fusty.watch import fingerprints, housekeeping, visits, watch_set
from fusty.watch.deliveries import Deliveries
from fusty.watch.task_queue import TaskQueue, aside
from fusty.watch.visits import Visit
from fusty.watch.watched_scopes import WatchedScopes
from fusty.watch.watcher import UPKEEP, Watcher

log = logging.getLogger("fusty")

# What the daemon watches besides scopes. Each of these keys names a watch set, and the task that its events set off.
_SETTINGS = "settings"
_GLOBALS = "globals"  # the places in which a global root may appear
_VISITS = "visits"
_RECEIPTS = "receipts"
_POKE = "poke"  # the file that a command touches when it has changed the state

_QUICK_LOOK_SECONDS = 0.5
# An agent's start is a use of the global roots too, but must not cost a project that is in use its watches.
_GLOBALS_LAG_SECONDS = 3600


class Worker:
    """Ties the watcher, the scopes and the deliveries together. Its methods run as tasks, on the worker thread."""

    def __init__(self, locations: Locations, tasks: TaskQueue, show: Callable[[DesktopMessage], None] | None) -> None:
        self._locations = locations
        self._tasks = tasks
        self._refresher = Refresher(locations, load_or_last_good(locations, known_names()))
        self._watcher = Watcher(self._on_event, on_change=self._schedule_now)
        self.deliveries = Deliveries(self._refresher, tasks, show)
        self._scopes = WatchedScopes(self._refresher, tasks, self._watcher, self.deliveries)
        self._seen_visits: set[Visit] = set()
        self._storage_fingerprint: object = None
        self._settings_fingerprint: object = None
        self._history_file_fingerprint: object = None
        self._history_fingerprint: float | None = None
        self._day_fingerprint = fingerprints.of_day()
        self._own_tasks: dict[str, Callable[[], None]] = {
            _SETTINGS: self.reload,
            _GLOBALS: self._choose_scopes,
            _VISITS: self._read_visits,
            _RECEIPTS: self.deliveries.collect_receipts,
            _POKE: self.deliveries.publish_all,
            UPKEEP: self._keep_watches_up,
        }

    @property
    def timing(self) -> DaemonSettings:
        """The daemon's intervals, as the settings give them now."""
        return self._refresher.config.settings.daemon

    # From a key to its task

    def _on_event(self, key: str) -> None:
        """Plan the task for a watch set that an event may have affected. Safe to call from any thread."""
        if key not in self._own_tasks:
            self._scopes.on_event(key)
            return
        delay = 0 if key == _RECEIPTS else self.timing.debounce_seconds
        self._tasks.put(key, self._own_tasks[key], delay=delay, deadline=self.timing.deadline_seconds)

    def _schedule_now(self, key: str) -> None:
        if key in self._own_tasks:
            self._tasks.put(key, self._own_tasks[key])
        else:
            self._scopes.schedule(key, awaited=True)

    def _keep_watches_up(self) -> None:
        self._watcher.share_out()
        self._look_quickly()

    def _look_quickly(self) -> None:
        """Stand in for the watches that the projects in use lack, for as long as there are any."""
        if self._watcher.look_quickly():
            self._tasks.put("quick look", self._look_quickly, delay=_QUICK_LOOK_SECONDS)

    # Starting, and reading the settings

    def begin(self) -> None:
        """Set everything up from the disk: at the start, and again whenever the stored state has been taken away."""
        locations = self._locations
        housekeeping.install_shim(locations)
        housekeeping.sweep(self._refresher)
        self._storage_fingerprint = fingerprints.of_storage(locations)
        self._watcher.follow(_VISITS, watch_set.for_folder(locations.visits))
        self._watcher.follow(_RECEIPTS, watch_set.for_folder(Queue(locations).receipts))
        self._watcher.follow(_POKE, watch_set.for_files([str(locations.poke)]))
        self._seen_visits.clear()
        self._history_fingerprint = None
        self._tasks.put("history", self._notice_new_history)
        self.reload(everything=True)
        self._read_visits(stored=self._recall_visits())
        self._schedule_now(_RECEIPTS)

    def reload(self, *, everything: bool = False) -> None:
        """Read the settings again, and plan a refresh of the scopes that their changes affect, or of `everything`."""
        self._settings_fingerprint = fingerprints.of_files(self._settings_files())
        old = self._refresher.config
        new = load_or_last_good(self._locations, known_names())
        self._refresher.configure(new)
        self._watcher.set_budget(new.settings.daemon.max_watches)
        self._scopes.drop_early_scans()
        self._watch_settings()
        self._log_faults_in_settings()
        self._choose_scopes()
        affects_all = everything or old.own != new.own
        affected_paths = _paths_affected(old, new)
        for key, scope in self._scopes.by_key.items():
            if affects_all or scope.root or scope.path in affected_paths:
                self._scopes.schedule(key)
        self._schedule_now(_POKE)

    def _settings_files(self) -> list[Path]:
        return [self._locations.settings_file, self._refresher.wording.path]

    def _watch_settings(self) -> None:
        """Watch the settings and the wording where they really are, and the settings also where a link to them is."""
        real_paths = [os.path.realpath(path) for path in self._settings_files()]
        self._watcher.follow(_SETTINGS, watch_set.for_files([*real_paths, str(self._locations.settings_file)]))

    def _log_faults_in_settings(self) -> None:
        config = self._refresher.config
        warnings = list(config.warnings)
        for layer in (config.own, *config.projects.values()):
            warnings += unknown_checks(layer)
        for warning in (*warnings, config.fault, self._refresher.wording.fault):
            if warning:
                log.warning("%s", warning)

    # Finding scopes

    def _choose_scopes(self) -> None:
        """Look for the global roots, and watch just the scopes that they, the settings and past visits call for."""
        finder = self._refresher.scanner.finder()
        wanted = {scope.key: scope for scope in self._refresher.choose_scopes(finder.global_scopes())}
        places = watch_set.for_scan(finder.cache, roots=(), home=self._locations.home)
        self._watcher.follow_scan(_GLOBALS, places)
        self._watcher.put_first(_GLOBALS)
        if any(key not in wanted for key in self._scopes.by_key):
            self.deliveries.forget_all()
            self._schedule_now(_POKE)
        self._scopes.watch_only(wanted)

    def _recall_visits(self) -> dict[str, float]:
        """Return when each watched project was last visited, by the stored state, and tell the watcher."""
        with State(self._locations) as state:
            records = [record for record in state.scopes() if not record.scope.root]
        visited = {record.scope.key: record.visited for record in records if record.scope.key in self._scopes.by_key}
        for key, at in visited.items():
            self._watcher.note_use(key, at)
        self._note_use_of_globals(max(visited.values(), default=0))
        return visited

    def _note_use_of_globals(self, visited: float) -> None:
        for key, scope in self._scopes.by_key.items():
            if scope.root:
                self._watcher.note_use(key, visited - _GLOBALS_LAG_SECONDS)

    def _read_visits(self, stored: Mapping[str, float] | None = None) -> None:
        """Refresh the projects in which an agent has started since the last call, discovering new ones.

        `stored` has the time of each project's last visit that an earlier run of the daemon dealt with.
        """
        all_visits = visits.read(self._locations)
        unseen = [visit for visit in all_visits if visit not in self._seen_visits]
        oldest = time.time() - self.timing.forget_days * DAY_SECONDS
        known = visits.KnownScopes(self._scopes.by_key.values())
        for visit in visits.latest(unseen, oldest):
            scope = visits.scope_for(visit, known, self._refresher.scanner.finder(), self._locations)
            if scope is None or (stored and visit.at <= stored.get(scope.key, 0)):
                continue
            known.projects[scope.path] = scope
            self._watcher.note_use(scope.key, visit.at)
            self._scopes.on_visit(scope, visit.at)
        if unseen:
            self._note_use_of_globals(unseen[-1].at)
        self._seen_visits = set(all_visits)

    # Work that comes round by the clock

    def tick(self) -> None:
        """Catch up with whatever may have happened with no event to tell of it."""
        machine.reload_time_zone()
        self._notice_changes_to_own_files()
        self._notice_new_day()
        self._watcher.tick(poll=self.timing.poll)
        self._scopes.look_for_gone()
        self._scopes.look_at_claims()
        self.deliveries.tick()
        with State(self._locations) as state:
            state.save_watch_limit_reached(self._watcher.limit_reached)

    def _notice_changes_to_own_files(self) -> None:
        if self._storage_fingerprint != fingerprints.of_storage(self._locations):
            log.warning("the stored state has gone or been replaced, so everything is read again")
            self.begin()
        if self._settings_fingerprint != fingerprints.of_files(self._settings_files()):
            self.reload()
        history_file = fingerprints.of_files([History.path(self._locations)])
        if history_file != self._history_file_fingerprint:
            self._history_file_fingerprint = history_file
            self._tasks.put("history", self._notice_new_history)

    def _notice_new_history(self) -> None:
        """Refresh every scope if the history has been lost, since a file with no version there cannot be restored."""
        if not self._refresher.config.settings.backups.enabled:
            return
        with aside():
            fingerprint = self._refresher.keeper.fingerprint(time.time())
        if fingerprint is None:
            return
        if self._history_fingerprint not in (None, fingerprint):
            log.warning("the history has gone or been replaced, so every file is backed up again")
            for key in self._scopes.by_key:
                self._scopes.schedule(key)
        self._history_fingerprint = fingerprint

    def _notice_new_day(self) -> None:
        day = fingerprints.of_day()
        if day != self._day_fingerprint:
            self._day_fingerprint = day
            self.reload(everything=True)

    def rescan(self) -> None:
        """Look for changes in everything that is watched, in case an event was lost."""
        self._watcher.rescan()

    def housekeep(self) -> None:
        """Clear out old state if that is due, and return free memory to the system."""
        housekeeping.housekeep(self._refresher)
        self._scopes.release_memory()

    def restart_watcher(self) -> None:
        """Replace the watcher after one of its threads has died, and catch up with what it missed."""
        self._watcher.restart()
        self.tick()


def _paths_affected(old: Config, new: Config) -> set[Path]:
    """Return the paths whose own settings differ, and those above: a root inside a project may have come or gone."""
    affected = set()
    for path in old.projects.keys() | new.projects.keys():
        if old.projects.get(path) != new.projects.get(path):
            affected |= {path, *path.parents}
    return affected
