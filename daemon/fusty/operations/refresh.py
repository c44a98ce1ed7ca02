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
from fusty.delivery.publisher import Courier, Outlook, writers_lock
from fusty.delivery.wording import Wording
from fusty.errors import FustyError
from fusty.evidence.git import GitError, repository_of
from fusty.history.tracker import SECOND_LOOK, Tracked, Tracker
from fusty.history.vault import Vault
from fusty.model import Scope
from fusty.projects import renames
from fusty.projects.scopes import Target, family_of
from fusty.scan import Scan, Scanner
from fusty.settings.layers import Config
from fusty.store.state import KnownRoot, ScopeRecord, State
from fusty.system.locations import Places

log = logging.getLogger("fusty")


class Sight(Struct, frozen=True):
    record: ScopeRecord
    scan: Scan | None  # None while the project's folder is gone


class Outcome(Struct):
    scan: Scan | None
    outlooks: dict[str, Outlook] = {}
    tracked: Tracked = field(default_factory=Tracked)


class Rounds:
    def __init__(
        self, places: Places, config: Config, clock: Callable[[], float] = time.time, scanner: Scanner | None = None
    ) -> None:
        self.places = places
        self.clock = clock
        self.scanner = scanner or Scanner(places, config)
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config = self.scanner.config = config
        self.scanner.git.seconds = config.settings.daemon.git_seconds
        self.wording = Wording(self.places)

    @contextlib.contextmanager
    def courier(self) -> Iterator[Courier]:
        """The database is opened afresh each time, so that one that was deleted or replaced is noticed."""
        with writers_lock(self.places), State(self.places) as state:
            yield Courier(self.places, state, self.config, self.wording, self.clock())

    def publish(self, families: Iterable[str] | None = None) -> dict[str, Outlook]:
        with self.courier() as courier:
            return courier.publish({r.family for r in courier.state.scopes()} if families is None else families)

    def reconcile(self, global_scopes: list[Scope]) -> list[Scope]:
        """The scopes to watch now. Those that are no longer wanted lose their slots and findings."""
        config, roots = self.config, {scope.path for scope in global_scopes}
        wanted = [Scope(path, "added") for path in config.projects if config.watches(path) and path not in roots]
        with self.courier() as courier:
            records = courier.state.scopes()
            oldest = courier.now - config.settings.daemon.forget_days * 86400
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
                    courier.queue.close(record.scope)
                    courier.state.forget_scope(record.scope.key)
                    self.scanner.forget(record.scope.key)
                    summary.forget(self.places, record.scope.key)
        return [scope for scope in wanted if scope.key in keys]

    def _lingers(self, scope: Scope) -> bool:
        own = scope.root is not None and scope.path == self.places.agents.get(scope.root.style)
        return own and self.config.watches(scope.path) is not False and scope.path.is_dir()

    def refresh(self, scope: Scope, *, visited: float = 0, even_if_empty: bool = False) -> Outcome:
        return self.store(self.look(scope, visited=visited, even_if_empty=even_if_empty))

    def look(self, scope: Scope, *, visited: float = 0, even_if_empty: bool = False) -> Sight:
        """The half of a refresh that writes nothing and needs no lock."""
        now = self.clock()
        with State(self.places) as state:
            record = state.scope(scope.key) or ScopeRecord(scope, scope.key, visited=visited or now)
            record = replace(record, scope=scope, visited=max(record.visited, visited))
            if not scope.root and not even_if_empty and _is_gone(scope.path, record):
                return Sight(record, None)
            witnesses = () if scope.root else renames.witnesses(scope.path)
            former = renames.former_paths(record, witnesses, state) if witnesses else ()
        known = (known.root for known in record.roots)
        scan = self.scanner.scan(Target(scope), date.fromtimestamp(now), known=known, former=former)
        unproven = scope.origin == "discovered" and (record.foreign or not record.scanned)
        record = ScopeRecord(
            scope,
            family_of(scope),
            roots=tuple(KnownRoot(s.root, s.reading.counts) for s in scan.snapshots if not s.former_project),
            visited=record.visited,
            scanned=now,
            foreign=unproven and self._is_foreign(scope),
            witnesses=witnesses,
            former=former,
        )
        return Sight(record, scan)

    def store(self, sight: Sight) -> Outcome:
        record, scan = sight.record, sight.scan
        with self.courier() as courier:
            state, key = courier.state, record.scope.key
            if scan is None:
                if not record.retired:
                    state.save_scope(replace(record, retired=courier.now))
                return Outcome(None, courier.publish([record.family]))
            newer = state.scope(key)
            if newer and record.scanned < newer.scanned <= courier.now:  # another process has looked since
                return Outcome(scan, courier.publish([newer.family]), Tracked(unsure=True))
            tracked = self._track(state, scan, courier.now)
            findings = [*tracked.findings, *scan.findings]
            with state.db.transaction():
                state.save_scope(record)
                state.save_findings(key, findings)
                for known in record.roots:
                    if known.counts:
                        state.save_counts(known.root, str(date.fromtimestamp(record.scanned)), known.counts)
            return Outcome(replace(scan, findings=findings), courier.publish([record.family]), tracked)

    def _track(self, state: State, scan: Scan, now: float) -> Tracked:
        own = self.config.layered(scan.scope.path)
        if not own.values.backups.enabled:
            return Tracked()
        try:
            with Vault(self.places) as vault:
                tracked = Tracker(vault, state, scan, own, now).run()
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
        if repository is None or self.places.home.is_relative_to(repository.top):
            return False
        try:
            git = self.scanner.git
            return bool(git.head(repository)) and not git.has_own_commit(repository)
        except GitError:
            return True

    def settle(self, scopes: Iterable[Scope], *, even_if_empty: bool = False) -> list[Outcome]:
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
                and renames.witnesses(project)[:1] != record.witnesses[:1]
            )
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
