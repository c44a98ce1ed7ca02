"""Refreshing a scope, for the daemon and the commands: scan it, store its findings, update its slot in the queue."""

import contextlib
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from fusty.delivery import summary
from fusty.delivery.publisher import Publisher, PublishResult, writers_lock
from fusty.delivery.wording import Wording
from fusty.evidence.git import GitError, repository_of
from fusty.formats import format_of
from fusty.history.detector import SECOND_LOOK, Tracked
from fusty.history.keeper import HistoryKeeper, scope_locks
from fusty.model import Finding, Scope
from fusty.operations.rehearsal import Rehearsal
from fusty.projects import renames
from fusty.projects.scopes import Target, throttle_key_of
from fusty.scan import Scan, Scanner
from fusty.settings.layers import Config
from fusty.store.state import DAY_SECONDS, KnownRoot, ScopeRecord, State
from fusty.system.locations import Locations
from fusty.system.sandbox import is_barred

log = logging.getLogger("fusty")


class UnsavedScan(Struct, frozen=True):
    """A scan, and the record that saving it would store."""

    record: ScopeRecord
    scan: Scan | None  # None while the project's folder is gone


class KeptScan(Struct, frozen=True):
    """A scan whose versions are in the history, and whose findings have yet to be stored."""

    unsaved: UnsavedScan
    tracked: Tracked | None  # None if there is no scan, or a later one has been stored


class RefreshResult(Struct, frozen=True, kw_only=True):
    """What refreshing one scope found and did."""

    scan: Scan | None  # with the losses among its findings; None while the project's folder is gone
    published: dict[str, PublishResult]  # by throttle key
    tracked: Tracked = field(default_factory=Tracked)
    record: ScopeRecord | None = None  # None unless the scan was stored


class Refresher:
    """Keeps the stored state and the queue in step with the disk.

    A refresh has three steps. `scan` takes no lock and `keeping` only its scope's, so they may be slow, and threads may
    run them for different scopes. `store` takes the writers' lock, and is quick.
    """

    def __init__(
        self,
        locations: Locations,
        config: Config,
        clock: Callable[[], float] = time.time,
        scanner: Scanner | None = None,
    ) -> None:
        self.locations = locations
        self.clock = clock
        self.scanner = scanner or Scanner(locations, config, on_failure=log.warning)
        self.keeper = HistoryKeeper(locations, on_fault=log.warning)
        self.configure(config)

    def configure(self, config: Config) -> None:
        """Use these settings from now on, and read the wording again."""
        self.config = config
        self.scanner.config = config
        self.scanner.git.seconds = config.settings.daemon.git_seconds
        self.wording = Wording(self.locations)

    @property
    def _is_rehearsal(self) -> bool:
        """Whether it works on copies, because a sandbox lets it write nothing."""
        return self.locations.only_looking and is_barred(self.locations.state)

    # Publishing

    @contextlib.contextmanager
    def publisher(self) -> Iterator[Publisher]:
        """Take the writers' lock and give a publisher for the length of the block.

        The database is opened afresh each time, so that one that was deleted or replaced is noticed.
        """
        if self._is_rehearsal:
            with State(self.locations) as state:
                yield Rehearsal(self.locations, state, self.config, self.wording, self.clock())
            return
        with writers_lock(self.locations), State(self.locations) as state:
            yield Publisher(self.locations, state, self.config, self.wording, self.clock())

    def publish(self, throttle_keys: Iterable[str] | None = None) -> dict[str, PublishResult]:
        """Bring the queue up to date for these throttle keys, or for all, without scanning."""
        with self.publisher() as publisher:
            if throttle_keys is None:
                throttle_keys = {record.throttle_key for record in publisher.state.scopes()}
            return publisher.publish(throttle_keys)

    # Choosing what to watch

    def choose_scopes(self, global_scopes: list[Scope]) -> list[Scope]:
        """Return the scopes to watch now. Those that are no longer wanted lose their slots and findings."""
        with self.publisher() as publisher:
            renames.follow_spellings(publisher.state)
            records = publisher.state.scopes()
            wanted = self._wanted_scopes(records, global_scopes, publisher.now)
            wanted_keys = {scope.key for scope in wanted}
            for record in records:
                if record.scope.key not in wanted_keys:
                    self._forget(record.scope, publisher)
        return wanted

    def _wanted_scopes(self, records: list[ScopeRecord], global_scopes: list[Scope], now: float) -> list[Scope]:
        if not self.config.settings.watch:
            return []
        added = [Scope(path, "added") for path in self.config.projects if self.config.watches(path)]
        discovered = [record.scope for record in records if self._is_discovered_and_in_use(record, now)]
        global_paths = {scope.path for scope in global_scopes}
        wanted = [scope for scope in (*added, *discovered) if scope.path not in global_paths]
        wanted += global_scopes
        wanted_keys = {scope.key for scope in wanted}
        for record in records:
            if record.scope.key not in wanted_keys and self._stays_without_its_files(record.scope):
                wanted.append(record.scope)
        return wanted

    def _is_discovered_and_in_use(self, record: ScopeRecord, now: float) -> bool:
        """Whether it was discovered, has since been neither added nor removed, and has been visited lately."""
        if record.scope.origin != "discovered" or self.config.watches(record.scope.path) is not None:
            return False
        if renames.is_spelled_otherwise(record.scope.path):
            return False
        return record.visited >= now - self.config.settings.daemon.forget_days * DAY_SECONDS

    def _stays_without_its_files(self, scope: Scope) -> bool:
        """Whether it is a global root that is kept while its folder is there, so that losing its last file shows."""
        is_kept = scope.root is not None and format_of(scope.root).is_kept_when_empty(scope.root, self.locations)
        return is_kept and self.config.watches(scope.path) is not False and scope.path.is_dir()

    def _forget(self, scope: Scope, publisher: Publisher) -> None:
        publisher.queue.close(scope)
        publisher.state.forget_scope(scope.key)
        self.scanner.forget(scope.key)
        summary.forget(self.locations, scope.key)

    # Scanning and saving

    def refresh(self, scope: Scope, *, visited: float = 0, even_if_empty: bool = False) -> RefreshResult:
        """Scan a scope and save what was found."""
        with self.keeping(self.scan(scope, visited=visited, even_if_empty=even_if_empty)) as kept:
            return self.store(kept)

    def refresh_until_stable(self, scopes: Iterable[Scope], *, even_if_empty: bool = False) -> list[RefreshResult]:
        """Refresh them all, with the second look that a loss needs, for callers that will not be back."""
        results = {scope: self.refresh(scope, even_if_empty=even_if_empty) for scope in scopes}
        unsure = [scope for scope, result in results.items() if result.tracked.unsure]
        if unsure:
            time.sleep(SECOND_LOOK)
        for scope in unsure:
            results[scope] = self.refresh(scope, even_if_empty=even_if_empty)
        return list(results.values())

    def scan(self, scope: Scope, *, visited: float = 0, even_if_empty: bool = False) -> UnsavedScan:
        """Scan a scope: the step of a refresh that writes nothing.

        `visited` is when an agent started there, if one just has. `even_if_empty` scans a folder that seems to be gone.
        """
        now = self.clock()
        with State(self.locations) as state:
            old = state.scope(scope.key) or ScopeRecord(scope, throttle_key=scope.key, visited=visited or now)
            old = replace(old, scope=scope, visited=max(old.visited, visited))
            fingerprint: renames.Fingerprint = ()
            former_paths: tuple[Path, ...] = ()
            if not scope.root:
                if not even_if_empty and _is_gone(old):
                    return UnsavedScan(old, scan=None)
                fingerprint = renames.folder_fingerprint(scope.path)
                former_paths = renames.former_paths(old, fingerprint, state)
        known_roots = [known.root for known in old.roots]
        scan = self.scanner.scan(Target(scope), date.fromtimestamp(now), known=known_roots, former_paths=former_paths)
        record = ScopeRecord(
            scope,
            throttle_key=throttle_key_of(scope),
            roots=_own_roots(scan),
            visited=old.visited,
            scanned=now,
            foreign=self._is_foreign(old),
            folder_fingerprint=fingerprint,
            former_paths=former_paths,
            failed_checks=scan.failed_checks,
        )
        return UnsavedScan(record, scan)

    def _is_foreign(self, record: ScopeRecord) -> bool:
        """Whether it is a discovered repository in which the person has no commit. Once it is theirs, it stays so."""
        is_known_as_own = record.scanned and not record.foreign
        if record.scope.origin != "discovered" or is_known_as_own:
            return False
        repository = repository_of(record.scope.path)
        if repository is None or self.locations.home.is_relative_to(repository.top):
            return False
        git = self.scanner.git
        try:
            return bool(git.head(repository)) and not git.has_own_commit(repository)
        except GitError:
            return True

    @contextlib.contextmanager
    def keeping(self, unsaved: UnsavedScan) -> Iterator[KeptScan]:
        """Put a scan's versions in the history and read that for losses. The scope stays locked during the block."""
        record = unsaved.record
        scope_keys = [record.scope.key, *map(str, record.former_paths)]
        with contextlib.nullcontext() if self._is_rehearsal else scope_locks(self.locations, scope_keys):
            tracked = None
            with State(self.locations) as state:
                now = self.clock()
                if unsaved.scan and not _is_overtaken(record, state, now):
                    tracked = self.keeper.keep(unsaved.scan, self.config, state, now, record.former_paths)
            yield KeptScan(unsaved, tracked)

    def store(self, kept: KeptScan) -> RefreshResult:
        """Store a scan's findings, and bring its scope's slot up to date. Call it within `keeping`."""
        record = kept.unsaved.record
        scan = kept.unsaved.scan
        with self.publisher() as publisher:
            state = publisher.state
            if scan is None:
                if not record.retired:
                    state.save_scope(replace(record, retired=publisher.now))
                return RefreshResult(scan=None, published=publisher.publish([record.throttle_key]))
            # Asked again, because a daemon of an earlier release takes only the writers' lock.
            if kept.tracked is None or _is_overtaken(record, state, publisher.now):
                published = publisher.publish([record.throttle_key])
                return RefreshResult(scan=scan, published=published, tracked=Tracked(unsure=True))
            findings = [*kept.tracked.findings, *scan.findings]
            _store(state, record, findings)
            published = publisher.publish([record.throttle_key])
            scan = replace(scan, findings=findings)
            return RefreshResult(scan=scan, published=published, tracked=kept.tracked, record=record)


def _is_overtaken(record: ScopeRecord, state: State, now: float) -> bool:
    """Whether another process has stored a later scan of the scope."""
    stored = state.scope(record.scope.key)
    return stored is not None and record.scanned < stored.scanned <= now


def _own_roots(scan: Scan) -> tuple[KnownRoot, ...]:
    """Return the roots that were scanned, apart from those that stayed behind under the project's former name."""
    own = [snapshot for snapshot in scan.snapshots if not snapshot.left_behind]
    return tuple(KnownRoot(snapshot.root, snapshot.parsed.counts) for snapshot in own)


def _store(state: State, record: ScopeRecord, findings: list[Finding]) -> None:
    """Save a scope's record, findings and counts together."""
    day = str(date.fromtimestamp(record.scanned))
    with state.db.transaction():
        state.save_scope(record)
        state.save_findings(record.scope.key, findings)
        for known in record.roots:
            if known.counts:
                state.save_counts(known.root, day, known.counts)


def _is_gone(record: ScopeRecord) -> bool:
    """Whether a project's folder is missing, or another and empty folder stands in its place.

    That is most likely the mount point of a disk that is away.
    """
    try:
        with os.scandir(record.scope.path) as listing:
            is_empty = next(listing, None) is None
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    if not is_empty or not record.roots:
        return False
    return not renames.same_inode(renames.folder_fingerprint(record.scope.path), record.folder_fingerprint)
