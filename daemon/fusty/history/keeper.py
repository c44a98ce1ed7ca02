"""The history's part in each refresh: keep the new versions first, and only then read them for alarms."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from fusty.checks.knowledge_lost import LOSS
from fusty.errors import FustyError
from fusty.history.detector import LossDetector, Tracked
from fusty.history.recorder import Recorder
from fusty.history.reversed_rules import ReversedRules
from fusty.history.store import History
from fusty.history.waiting_memories import reviews_due
from fusty.model import short_id
from fusty.scan import Scan
from fusty.settings.layers import Config, Layered
from fusty.store.state import State
from fusty.system.files import locked, private_folder
from fusty.system.locations import Locations


@contextlib.contextmanager
def scope_locks(locations: Locations, scope_keys: Iterable[str]) -> Iterator[None]:
    """Hold the locks that let one thread or process at a time keep the history of these scopes.

    They may be held for long, so whoever needs the writers' lock too takes that second.
    """
    folder = private_folder(locations.state) / "scopes"
    with contextlib.ExitStack() as locks:
        for key in sorted(set(scope_keys)):
            locks.enter_context(locked(folder / f"{short_id(key)}.lock", holder=f"another fusty that is reading {key}"))
        yield


class HistoryKeeper:
    """Keeps the history for one process. `on_fault` is told once of each thing that keeps it from doing so."""

    def __init__(self, locations: Locations, on_fault: Callable[[str], None]) -> None:
        self._locations = locations
        self._on_fault = on_fault
        self._told: set[str] = set()
        self._reversed_rules = ReversedRules()

    def keep(self, scan: Scan, config: Config, state: State, now: float, former_paths: Sequence[Path]) -> Tracked:
        """Record what a scan read, and return the history's findings. If that fails, the known alarms stand.

        The caller holds the `scope_locks` of the scope and of its former paths.
        """
        own = config.layered(scan.scope.path)
        if not own.values.backups.enabled:
            return Tracked()
        fault = ""
        try:
            tracked = self._record_and_read(scan, own, state, now, former_paths)
        except (FustyError, OSError) as error:
            fault = str(error)
            self._tell(f"new versions of your files are not being kept, and a new loss would go unseen: {fault}")
            alarms = [finding for finding in state.findings(scan.scope.key) if finding.check == LOSS]
            tracked = Tracked(alarms, faulted=True)
        with contextlib.suppress(FustyError):
            state.save_history_fault(fault)
        tracked.findings = [finding for finding in tracked.findings if own.values.checks.get(finding.check) != "off"]
        return tracked

    def _record_and_read(
        self, scan: Scan, own: Layered, state: State, now: float, former_paths: Sequence[Path]
    ) -> Tracked:
        with self._open() as history:
            recorder = Recorder(history, scan, own.values.backups, now)
            roots = recorder.record(former_paths)
            if recorder.is_full:
                self._tell("the history has reached backups.max_mib, so some files' versions are not being kept")
            tracked = LossDetector(history, state, scan, own, now).run(roots)
            tracked.findings += self._reversed_rules.findings(history, scan, own, now)
            tracked.findings += reviews_due(history, scan, own, now)
        tracked.unsure |= recorder.is_behind
        return tracked

    def fingerprint(self, now: float) -> float | None:
        """Return a value that changes when the history is deleted or set aside, or None if it cannot be opened."""
        with contextlib.suppress(FustyError, OSError), self._open() as history:
            return history.first_used(now)
        return None

    def _open(self) -> History:
        history = History(self._locations)
        if history.db.was_damaged:
            self._tell(
                f"{history.db.path} was corrupt and has been set aside, so earlier versions of your files "
                "cannot be restored. The history starts afresh from now."
            )
        return history

    def _tell(self, fault: str) -> None:
        if fault not in self._told:
            self._told.add(fault)
            self._on_fault(fault)
