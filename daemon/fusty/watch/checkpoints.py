"""What each scope's last scan rested on, kept on disk so that a restart need not scan what has not changed."""

import contextlib
import os
import time
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.errors import FustyError
from fusty.history.detector import Tracked
from fusty.history.store import History
from fusty.model import Finding, Scope, digest_of
from fusty.operations.refresh import RefreshResult
from fusty.projects.known_names import locating_variables
from fusty.reading.cache import stamp_of, unchanged
from fusty.scan import Scan
from fusty.settings.layers import Config
from fusty.store import codec
from fusty.store.state import ScopeRecord, State
from fusty.system.files import private_folder, replace_file
from fusty.system.locations import Locations
from fusty.watch.watch_set import WatchSet

_PACKAGE = Path(__file__).parents[1]


class _Checkpoint(Struct, frozen=True, kw_only=True):
    """All that a stored scan depends on. While none of it changes, another scan would find the same."""

    outcome: str  # a digest of what it stored, which a command's later scan may have replaced
    conditions: str  # a digest of what is not among the stamps: the code, the settings, the day
    watched: WatchSet


class _SettingsDigests:
    """Digests of the parts of the person's settings, so that adding one project does not outdate every checkpoint."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._own = digest_of(codec.dumps((config.own.values, str(config.fault))))
        self._tables_within: dict[Path, list[str]] = {}
        for path, layer in config.projects.items():
            table = digest_of(codec.dumps((path, layer.values)))
            for folder in (path, *path.parents):
                self._tables_within.setdefault(folder, []).append(table)

    def bearing_on(self, scope: Scope) -> list[str]:
        """Return those that a scope depends on. A table bears on the projects around it, and on every global root."""
        folder = Path(scope.path.root) if scope.root else scope.path
        return [self._own, *self._tables_within.get(folder, ())]


class Checkpoints:
    """The checkpoints of all scopes. They are a cache: one that is missing or damaged only costs a scan."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        variables = {name: locations.environ.get(name) for name in locating_variables()}
        self._installation = (_stamp_of_own_code(), variables)
        self._settings: _SettingsDigests | None = None

    def save(self, result: RefreshResult, watched: WatchSet) -> None:
        """Replace a scope's checkpoint with that of a refresh, or with none if the refresh must be made again."""
        scan = result.scan
        record = result.record
        if scan is None or record is None:
            return
        path = self._path(record.scope)
        with contextlib.suppress(OSError, FustyError):
            if _is_unfinished(scan, result.tracked):
                path.unlink(missing_ok=True)
                return
            conditions = self._conditions(record.scope, scan.finder.config, date.fromtimestamp(record.scanned))
            checkpoint = _Checkpoint(outcome=_outcome(record, scan.findings), conditions=conditions, watched=watched)
            private_folder(path.parent)
            replace_file(path, codec.dumps(checkpoint), durable=False)

    def still_true(self, scope: Scope, config: Config) -> WatchSet | None:
        """Return what to watch for a scope whose stored scan still holds, or None if it must be scanned."""
        try:
            checkpoint = codec.loads(self._path(scope).read_bytes(), _Checkpoint)
        except (OSError, ValueError):
            return None
        with State(self._locations) as state:
            record = state.scope(scope.key)
            findings = state.findings(scope.key)
        if record is None or _outcome(record, findings) != checkpoint.outcome:
            return None
        if checkpoint.conditions != self._conditions(scope, config, date.today()):
            return None
        if not unchanged(checkpoint.watched.stamps) or self._lacks_history(record, config):
            return None
        return checkpoint.watched

    def _lacks_history(self, record: ScopeRecord, config: Config) -> bool:
        """Whether the versions of a scope's files have gone, so that a wipe could not be undone."""
        if not record.roots or not config.layered(record.scope.path).values.backups.enabled:
            return False
        try:
            with History(self._locations) as history:
                return not history.roots(record.scope.key)
        except (OSError, FustyError):
            return True

    def _conditions(self, scope: Scope, config: Config, day: date) -> str:
        """Return a digest of all that a scope's findings depend on besides its files."""
        settings = self._settings
        if settings is None or settings.config is not config:
            settings = self._settings = _SettingsDigests(config)
        return digest_of(codec.dumps((self._installation, scope, settings.bearing_on(scope), day, time.timezone)))

    def _path(self, scope: Scope) -> Path:
        return self._locations.checkpoints / f"{digest_of(os.fsencode(scope.key))}.json"


def _outcome(record: ScopeRecord, findings: list[Finding]) -> str:
    """Return a digest of what a scan stored. It is the same for all scans on one day that find the same."""
    timeless = replace(record, scanned=0, visited=0)
    return digest_of(codec.dumps((date.fromtimestamp(record.scanned), timeless, findings)))


def _is_unfinished(scan: Scan, tracked: Tracked) -> bool:
    """Whether a refresh left something to look at again, or went without a check, git or the history."""
    went_without_git = scan.finder.surroundings.git.last_outage >= scan.started
    return tracked.unsure or tracked.recent or tracked.faulted or bool(scan.failed_checks) or went_without_git


def _stamp_of_own_code() -> int:
    """Return a number that changes with any of fusty's source files, since other code may find other things."""
    return hash(tuple(stamp_of(path.stat()) for path in sorted(_PACKAGE.rglob("*.py"))))
