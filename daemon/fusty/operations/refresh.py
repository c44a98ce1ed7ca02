"""From a scope to its stored findings and its slot in the queue. The daemon and the commands share this."""

import contextlib
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from fusty.checks import LOSS
from fusty.delivery import summary
from fusty.delivery.publisher import Publisher, PublishResult, writers_lock
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.evidence.git import GitError, repository_of
from fusty.history.tracker import SECOND_LOOK, LossDetector, Tracked
from fusty.history.vault import VersionStore
from fusty.model import Scope
from fusty.projects import renames
from fusty.projects.scopes import Target, throttle_key_of
from fusty.scan import Scan, Scanner
from fusty.settings.layers import Config
from fusty.store.state import KnownRoot, ScopeRecord, State
from fusty.system.locations import Locations

log = logging.getLogger("fusty")


class UnsavedScan(Struct, frozen=True):
    record: ScopeRecord
    scan: Scan | None  # None while the project's folder is gone


class Outcome(Struct):
    scan: Scan | None
    results: dict[str, PublishResult] = {}
    tracked: Tracked = field(default_factory=Tracked)


class Refresher:
    def __init__(
        self,
        locations: Locations,
        config: Config,
        clock: Callable[[], float] = time.time,
        scanner: Scanner | None = None,
    ) -> None:
        self.locations = locations
        self.clock = clock
        self.scanner = scanner or Scanner(locations, config)
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config = self.scanner.config = config
        self.scanner.git.seconds = config.settings.daemon.git_seconds
        self.wording = Wording(self.locations)

    @contextlib.contextmanager
    def publisher(self) -> Iterator[Publisher]:
        """The database is opened afresh each time, so that one that was deleted or replaced is noticed."""
        with writers_lock(self.locations), State(self.locations) as state:
            yield Publisher(self.locations, state, self.config, self.wording, self.clock())

    def publish(self, throttle_keys: Iterable[str] | None = None) -> dict[str, PublishResult]:
        with self.publisher() as publisher:
            return publisher.publish(
                {r.throttle_key for r in publisher.state.scopes()} if throttle_keys is None else throttle_keys
            )

    def reconcile(self, global_scopes: list[Scope]) -> list[Scope]:
        """The scopes to watch now. Those that are no longer wanted lose their slots and findings."""
        config, roots = self.config, {scope.path for scope in global_scopes}
        wanted = [Scope(path, "added") for path in config.projects if config.watches(path) and path not in roots]
        with self.publisher() as publisher:
            records = publisher.state.scopes()
            oldest = publisher.now - config.settings.daemon.forget_days * 86400
            wanted += [
                record.scope
                for record in records
                if record.scope.origin == "discovered" and config.watches(record.scope.path) is None
                if record.visited >= oldest and record.scope.path not in roots
            ]
            wanted += global_scopes
            # An agent's user-wide file that was deleted is a loss, so its root stays while its folder does.
            keys = {scope.key for scope in wanted}
            wanted += [r.scope for r in records if r.scope.key not in keys and self._lingers(r.scope)]
            keys = {scope.key for scope in wanted} if config.settings.watch else set()
            for record in records:
                if record.scope.key not in keys:
                    publisher.queue.close(record.scope)
                    publisher.state.forget_scope(record.scope.key)
                    self.scanner.forget(record.scope.key)
                    summary.forget(self.locations, record.scope.key)
        return [scope for scope in wanted if scope.key in keys]

    def _lingers(self, scope: Scope) -> bool:
        own = scope.root is not None and scope.path == self.locations.agents.get(scope.root.variant)
        return own and self.config.watches(scope.path) is not False and scope.path.is_dir()

    def refresh(self, scope: Scope, *, visited: float = 0, even_if_empty: bool = False) -> Outcome:
        return self.save(self.scan(scope, visited=visited, even_if_empty=even_if_empty))

    def scan(self, scope: Scope, *, visited: float = 0, even_if_empty: bool = False) -> UnsavedScan:
        """The half of a refresh that writes nothing and needs no lock."""
        now = self.clock()
        with State(self.locations) as state:
            record = state.scope(scope.key) or ScopeRecord(scope, scope.key, visited=visited or now)
            record = replace(record, scope=scope, visited=max(record.visited, visited))
            if not scope.root and not even_if_empty and _is_gone(scope.path, record):
                return UnsavedScan(record, None)
            folder_fingerprint = () if scope.root else renames.folder_fingerprint(scope.path)
            former = renames.former_paths(record, folder_fingerprint, state) if folder_fingerprint else ()
        known = (known.root for known in record.roots)
        scan = self.scanner.scan(Target(scope), date.fromtimestamp(now), known=known, former=former)
        unproven = scope.origin == "discovered" and (record.foreign or not record.scanned)
        record = ScopeRecord(
            scope,
            throttle_key_of(scope),
            roots=tuple(KnownRoot(s.root, s.parsed.counts) for s in scan.snapshots if not s.former_project),
            visited=record.visited,
            scanned=now,
            foreign=unproven and self._is_foreign(scope),
            folder_fingerprint=folder_fingerprint,
            former_paths=former,
        )
        return UnsavedScan(record, scan)

    def save(self, unsaved: UnsavedScan) -> Outcome:
        record, scan = unsaved.record, unsaved.scan
        with self.publisher() as publisher:
            state, key = publisher.state, record.scope.key
            if scan is None:
                if not record.retired:
                    state.save_scope(replace(record, retired=publisher.now))
                return Outcome(None, publisher.publish([record.throttle_key]))
            newer = state.scope(key)
            if newer and record.scanned < newer.scanned <= publisher.now:  # another process has looked since
                return Outcome(scan, publisher.publish([newer.throttle_key]), Tracked(unsure=True))
            tracked = self._track(state, scan, publisher.now)
            findings = [*tracked.findings, *scan.findings]
            with state.db.transaction():
                state.save_scope(record)
                state.save_findings(key, findings)
                for known in record.roots:
                    if known.counts:
                        state.save_counts(known.root, str(date.fromtimestamp(record.scanned)), known.counts)
            return Outcome(replace(scan, findings=findings), publisher.publish([record.throttle_key]), tracked)

    def _track(self, state: State, scan: Scan, now: float) -> Tracked:
        own = self.config.layered(scan.scope.path)
        if not own.values.backups.enabled:
            return Tracked()
        try:
            with VersionStore(self.locations) as vault:
                tracked = LossDetector(vault, state, scan, own, now).run()
        except (FustyError, OSError) as error:
            log.warning("backups are not being kept: %s", error)
            return Tracked([f for f in state.findings(scan.scope.key) if f.check == LOSS])
        if tracked.full:
            log.warning("backups have reached backups.max_mib, so some files are not backed up")
        if own.values.checks.get(LOSS) == "off":
            tracked.findings = []
        return tracked

    def _is_foreign(self, scope: Scope) -> bool:
        repository = repository_of(scope.path)
        if repository is None or self.locations.home.is_relative_to(repository.top):
            return False
        try:
            git = self.scanner.git
            return bool(git.head(repository)) and not git.has_own_commit(repository)
        except GitError:
            return True

    def refresh_until_stable(self, scopes: Iterable[Scope], *, even_if_empty: bool = False) -> list[Outcome]:
        """Refresh them all, with the second look that a loss needs, for callers that will not be back."""
        outcomes = {scope: self.refresh(scope, even_if_empty=even_if_empty) for scope in scopes}
        if unsure := [scope for scope, outcome in outcomes.items() if outcome.tracked.unsure]:
            time.sleep(SECOND_LOOK)
            outcomes |= {scope: self.refresh(scope, even_if_empty=even_if_empty) for scope in unsure}
        return list(outcomes.values())


def _is_gone(project: Path, record: ScopeRecord) -> bool:
    """An empty folder where a project was is most likely the mount point of a disk that is away."""
    try:
        with os.scandir(project) as scan:
            return (
                bool(record.roots)
                and next(scan, None) is None
                and renames.folder_fingerprint(project)[:1] != record.folder_fingerprint[:1]
            )
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
