"""The one way from a scope on disk to findings. The daemon and the commands both use it."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks.runner import run_checks, unknown_checks
from fusty.evidence.commits import CommitHistories
from fusty.evidence.git import Git, GitError, Repository
from fusty.evidence.snapshot import Snapshot
from fusty.formats import FORMATS
from fusty.formats.base import LeftBehindRoot
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Finding, ProblemKind, Root, Scope
from fusty.projects.root_finder import RootFinder, settings_root
from fusty.projects.scopes import Target
from fusty.reading.cache import Parsed, ScanCache
from fusty.settings.layers import Config, Layer, Layered
from fusty.system.locations import Locations

_RECENT_SCOPES = 5
LARGE_ROOT_FILES = 200  # files


class Scan(Struct, frozen=True, kw_only=True):
    """A scope's roots and findings at one moment."""

    scope: Scope
    started: float  # by the real clock
    snapshots: list[Snapshot]
    findings: list[Finding]
    settings: Layered
    finder: RootFinder
    warnings: list[str]
    failed_checks: tuple[str, ...]  # those that went wrong, whose findings are missing

    def snapshot_of(self, finding: Finding) -> Snapshot | None:
        """Return the root that a finding is about, unless it belongs to none."""
        return next((snapshot for snapshot in self.snapshots if snapshot.root.name == finding.root_name), None)

    def managed_in(self, root: Root) -> tuple[str, ...]:
        """Return the starts of the paths in a root that are a tool's to write, or none if the root was not found."""
        return next((snapshot.parsed.managed for snapshot in self.snapshots if snapshot.root.name == root.name), ())


class Scanner:
    """Scans scopes, and remembers what it parsed, so that scanning one again reads only what changed.

    A check that goes wrong is told to `on_failure` once, however many roots and scans it fails in.
    Threads may scan different scopes at the same time.
    """

    def __init__(
        self, locations: Locations, config: Config, on_failure: Callable[[str], None], *, repository_only: bool = False
    ) -> None:
        self.locations = locations
        self.config = config
        self.git = Git(config.settings.daemon.git_seconds)
        self.histories = CommitHistories(self.git, locations.cache)
        self._histories_in_use = threading.Lock()
        self._repository_only = repository_only
        self.on_failure = on_failure
        self._reported_failures: set[str] = set()
        self._parsed: dict[str, Parsed] = {}  # by scope, the most recently scanned last
        self._parsed_lock = threading.Lock()
        self._last_good: dict[Path, Layer] = {}

    def finder(self, earlier: Parsed | None = None, export: Repository | None = None) -> RootFinder:
        """Return a finder for a fresh look at the disk, which may reuse what an earlier one parsed."""
        return RootFinder(
            self.locations,
            self.config,
            self.git,
            ScanCache(earlier),
            repository_only=self._repository_only,
            export=export,
            last_good=self._last_good,
        )

    def parsed(self, scope_key: str) -> Parsed | None:
        """Return what the last scan of a scope parsed, if it is still remembered."""
        return self._parsed.get(scope_key)

    def forget(self, scope_key: str) -> None:
        """Drop what is remembered of a scope."""
        with self._parsed_lock:
            self._parsed.pop(scope_key, None)

    def release_histories(self) -> None:
        """Let go of the git histories that scans have loaded. A scan that is under way keeps its own."""
        self.histories = CommitHistories(self.git, self.locations.cache)

    def scan(
        self,
        target: Target,
        today: date,
        *,
        known: Iterable[Root] = (),
        former_paths: Sequence[Path] = (),
        export: Repository | None = None,
    ) -> Scan:
        """Find, read and check a target's roots.

        `known` are roots seen before, which may not vanish quietly, and `former_paths` are the project's earlier paths.
        """
        scope = target.scope
        started = time.time()
        finder = self.finder(self._parsed.get(scope.key), export)
        # Borrowed before anything is read, so that a purge during the scan keeps them from saving.
        with self._borrow_histories() as histories:
            roots = finder.roots(target)
            snapshots = [_snapshot(finder, histories, root) for root in roots]
            snapshots += self._vanished(finder, histories, list(known), roots)
            snapshots += list(_left_behind(finder, histories, scope.path, former_paths, snapshots))
            settings = finder.settings.of(scope.path)
            results = run_checks([*snapshots, *_loose_faults(finder, histories, scope.path)], today)
        self._remember(scope.key, finder.cache)
        self._report(results.failures)
        warnings = []
        if shared := finder.settings.shared_layer(scope.path):
            warnings += [*shared.warnings, *unknown_checks(shared)]
        scan = Scan(
            scope=scope,
            started=started,
            snapshots=snapshots,
            findings=results.findings,
            settings=settings,
            finder=finder,
            warnings=warnings,
            failed_checks=tuple(results.failures),
        )
        return _narrowed(scan, target.within) if target.within else scan

    @contextlib.contextmanager
    def _borrow_histories(self) -> Iterator[CommitHistories]:
        """Give the git histories that are in memory or, while another thread has those, some from the disk's cache."""
        if not self._histories_in_use.acquire(blocking=False):
            yield CommitHistories(self.git, self.locations.cache)
            return
        try:
            if self.histories.is_outdated:
                self.release_histories()
            yield self.histories
        finally:
            self._histories_in_use.release()

    def _report(self, failures: dict[str, str]) -> None:
        for check, message in failures.items():
            if check not in self._reported_failures:
                self._reported_failures.add(check)
                self.on_failure(message)

    def _remember(self, scope_key: str, cache: ScanCache) -> None:
        """Keep what a scan parsed. A small scope is quick to parse again, so it is kept only while in recent use."""
        cache.earlier = {}
        with self._parsed_lock:
            self._parsed.pop(scope_key, None)
            self._parsed[scope_key] = cache.parsed
            for key in list(self._parsed)[:-_RECENT_SCOPES]:
                if len(self._parsed[key]) < LARGE_ROOT_FILES:
                    del self._parsed[key]

    def _vanished(
        self, finder: RootFinder, histories: CommitHistories, known: list[Root], found: list[Root]
    ) -> Iterator[Snapshot]:
        """Return the known roots that were not found again and cannot be read, unless they moved or git took them."""
        found_names = {root.name for root in found}
        known_names = {root.name for root in known}
        new_kinds = {(root.format, root.variant) for root in found if root.name not in known_names}
        for root in known:
            has_moved = (root.format, root.variant) in new_kinds
            if root.name in found_names or root.declared or has_moved or not finder.wants(root):
                continue
            snapshot = _snapshot(finder, histories, root)
            problems = snapshot.parsed.problems
            missing = (root.absolute(problem.path) for problem in problems if problem.missing)
            is_unreadable = any(problem.kind is ProblemKind.UNREADABLE for problem in problems)
            if is_unreadable and not any(self._branch_lacks(finder, path) for path in missing):
                yield snapshot

    def _branch_lacks(self, finder: RootFinder, path: Path) -> bool:
        """Whether git tracks or once tracked a path, and the checked-out commit does not have it."""
        repository = finder.surroundings.repository(path.parent)
        if repository is None or not (inside := repository.relative(path)):
            return False
        literal = (repository, "--literal-pathspecs")
        with contextlib.suppress(GitError):
            at_head = self.git.head(repository) and self.git.run(*literal, "ls-tree", "HEAD", "--", inside)
            return not at_head and bool(self.git.run(*literal, "rev-list", "-1", "--all", "--", inside))
        return False


def _snapshot(
    finder: RootFinder, histories: CommitHistories, root: Root, left_behind: LeftBehindRoot | None = None
) -> Snapshot:
    parsed, reader = finder.read(root)
    settings = finder.settings.of(root.project, parsed.layer)
    repository = finder.surroundings.repository(root.path)
    # Memory that is kept outside the project is about the project all the same.
    is_outside = not root.path.is_relative_to(root.project)
    described = finder.surroundings.repository(root.project) if is_outside else repository
    return Snapshot(parsed, reader, settings, repository, histories, left_behind, described=described)


def _loose_faults(finder: RootFinder, histories: CommitHistories, project: Path) -> Iterator[Snapshot]:
    """Return a stand-in root for a project's faults that belong to no real one, such as a broken settings file."""
    if problems := finder.problems_of(project):
        root = settings_root(project)
        parsed = ParsedRoot(root=root, problems=problems)
        yield Snapshot(parsed, finder.surroundings.reader(root), finder.settings.of(project), None, histories)


def _left_behind(
    finder: RootFinder, histories: CommitHistories, project: Path, former_paths: Sequence[Path], present: list[Snapshot]
) -> Iterator[Snapshot]:
    """Return the roots that stayed under a project's earlier paths, and hold files that it has no copy of."""
    if not former_paths:
        return
    folders = {snapshot.root.path for snapshot in present}
    copied = {document.digest for snapshot in present for document in snapshot.parsed.documents}
    for left_behind in _roots_left_behind(finder, project, former_paths):
        if left_behind.root.path in folders:
            continue
        snapshot = _snapshot(finder, histories, left_behind.root, left_behind)
        digests = {document.digest for document in snapshot.parsed.live_documents()}
        if digests - copied:
            folders.add(left_behind.root.path)
            copied |= digests
            yield snapshot


def _roots_left_behind(finder: RootFinder, project: Path, former_paths: Sequence[Path]) -> Iterator[LeftBehindRoot]:
    for former in former_paths:
        for found in FORMATS.values():
            yield from found.find_left_behind(project, former, finder.surroundings)


def _narrowed(scan: Scan, within: Path) -> Scan:
    """Return only what lies under a path. A root that merely encloses the path stays if it has a file there."""

    def is_under(folder: str | Path, path: str = "") -> bool:
        return f"{os.path.normpath(os.path.join(folder, path))}/".startswith(f"{within}/")

    def has_file_under(parsed: ParsedRoot) -> bool:
        paths = [document.path for document in parsed.documents] + [problem.path for problem in parsed.problems]
        return any(is_under(parsed.root.path, path) for path in paths)

    whole = {snapshot.root.name for snapshot in scan.snapshots if is_under(snapshot.root.location)}
    snapshots = [s for s in scan.snapshots if s.root.name in whole or has_file_under(s.parsed)]
    whole.add(settings_root(scan.scope.path).name)  # broken settings bear on every part of the project
    findings = [f for f in scan.findings if f.root_name in whole or is_under(f.root, f.path)]
    return replace(scan, snapshots=snapshots, findings=findings)


def without_repeats(scans: list[Scan]) -> list[Scan]:
    """Return the scans with each root and finding only where it first appears, since two paths may lead to one root."""
    if len(scans) < 2:
        return scans
    seen_roots: set[tuple[str, Path]] = set()
    seen_findings: set[tuple[str, str, str, int | None, str]] = set()
    result = []
    for scan in scans:
        snapshots = {(snapshot.root.format, snapshot.root.location): snapshot for snapshot in scan.snapshots}
        findings = {(f.check, f.root, f.path, f.line, f.message): f for f in scan.findings}
        new_snapshots = [snapshot for key, snapshot in snapshots.items() if key not in seen_roots]
        new_findings = [finding for key, finding in findings.items() if key not in seen_findings]
        result.append(replace(scan, snapshots=new_snapshots, findings=new_findings))
        seen_roots.update(snapshots)
        seen_findings.update(findings)
    return result
