"""The one way from a scope on disk to findings. The daemon and the commands both use it."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty import checks
from fusty.evidence.commits import CommitHistories
from fusty.evidence.git import Git, GitError, Repository
from fusty.evidence.graph import Graph
from fusty.evidence.snapshot import Snapshot, gather
from fusty.formats.agent import layout, memory_root
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Finding, Problem, ProblemKind, Root, Scope
from fusty.projects.root_finder import SETTINGS, RootFinder
from fusty.projects.scopes import Target
from fusty.reading.cache import Parsed, ScanCache
from fusty.settings.layers import Config, Layer, Layered, unknown
from fusty.system.locations import Locations

_RECENT_SCOPES = 5
LARGE = 200  # files


class Scan(Struct, frozen=True):
    scope: Scope
    snapshots: list[Snapshot]
    findings: list[Finding]
    settings: Layered
    finder: RootFinder
    warnings: list[str]

    def snapshot_of(self, finding: Finding) -> Snapshot | None:
        return next((snapshot for snapshot in self.snapshots if snapshot.root.name == finding.root_name), None)


class Scanner:
    """Remembers what it parsed, so that scanning a scope again reads only what changed."""

    def __init__(self, locations: Locations, config: Config, *, repository_only: bool = False) -> None:
        self.locations = locations
        self.config = config
        self.git = Git(config.settings.daemon.git_seconds)
        self.histories = CommitHistories(self.git, locations.cache)
        self._repository_only = repository_only
        self._parsed: dict[str, Parsed] = {}
        self._last_good: dict[Path, Layer] = {}

    def finder(self, earlier: Parsed | None = None, export: Repository | None = None) -> RootFinder:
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
        return self._parsed.get(scope_key)

    def forget(self, scope_key: str) -> None:
        self._parsed.pop(scope_key, None)

    def scan(
        self,
        target: Target,
        today: date,
        *,
        known: Iterable[Root] = (),
        former: Sequence[Path] = (),
        export: Repository | None = None,
    ) -> Scan:
        """`known` are roots seen before, which may not vanish quietly; `former` are the project's earlier paths."""
        scope = target.scope
        finder = self.finder(self._parsed.get(scope.key), export)
        roots = finder.roots(target)
        snapshots = [self._snapshot(finder, root) for root in roots]
        snapshots += self._still_expected(finder, known, roots)
        findings = [finding for snapshot in snapshots for finding in checks.findings_of(snapshot, today)]
        for project in former:
            if stranded := self._stranded(finder, scope, project, snapshots):
                snapshots.append(stranded)
                findings += checks.run("stranded-memory", stranded, today)
        settings = finder.settings(scope.path)
        findings += loose_findings(finder.problems.get(scope.path, []), scope.path, settings, today)
        self._remember(scope.key, finder.cache)
        shared = finder.layers.get(scope.path)
        warnings = [*shared.warnings, *unknown_checks(shared)] if shared else []
        scan = Scan(scope, snapshots, findings, settings, finder, warnings)
        return _narrowed(scan, target.within) if target.within else scan

    def _remember(self, scope_key: str, cache: ScanCache) -> None:
        """A small scope is quick to parse again, so only those in recent use keep their memory."""
        self.forget(scope_key)
        self._parsed[scope_key], cache.earlier = cache.parsed, {}
        for key in list(self._parsed)[:-_RECENT_SCOPES]:
            if len(self._parsed[key]) < LARGE:
                del self._parsed[key]

    def _snapshot(self, finder: RootFinder, root: Root) -> Snapshot:
        parsed, reader = finder.read(root)
        settings = finder.settings(root.project, parsed.layer)
        return gather(parsed, reader, settings, finder.repository(root.path), self.histories)

    def _still_expected(self, finder: RootFinder, known: Iterable[Root], found: list[Root]) -> list[Snapshot]:
        known = list(known)
        names, known_names = {root.name for root in found}, {root.name for root in known}
        arrived = {(root.format, root.variant) for root in found if root.name not in known_names}
        snapshots = []
        for root in known:
            moved = (root.format, root.variant) in arrived
            if root.name in names or root.declared or moved or not finder.wants(root):
                continue
            snapshot = self._snapshot(finder, root)
            missing = [problem.path for problem in snapshot.parsed.problems if problem.missing]
            troubled = any(problem.kind is ProblemKind.UNREADABLE for problem in snapshot.parsed.problems)
            if troubled and not any(self._branch_lacks(finder, root.absolute(path)) for path in missing):
                snapshots.append(snapshot)
        return snapshots

    def _branch_lacks(self, finder: RootFinder, path: Path) -> bool:
        """True for something that git tracks or once tracked, and that the checked-out commit does not have."""
        repository = finder.repository(path.parent)
        if repository and (inside := repository.relative(path)):
            with contextlib.suppress(GitError):
                literal = (repository, "--literal-pathspecs")
                at_head = self.git.head(repository) and self.git.run(*literal, "ls-tree", "HEAD", "--", inside)
                return not at_head and bool(self.git.run(*literal, "rev-list", "-1", "--all", "--", inside))
        return False

    def _stranded(self, finder: RootFinder, scope: Scope, project: Path, others: list[Snapshot]) -> Snapshot | None:
        folder = layout.memory_folder(self.locations, project)
        if not os.path.isdir(folder) or any(snapshot.root.path == folder for snapshot in others):
            return None
        snapshot = self._snapshot(finder, memory_root(folder, scope.path))
        copied = {document.digest for other in others for document in other.parsed.documents}
        left = [document for document in snapshot.parsed.documents if not document.is_archive]
        return replace(snapshot, former_project=project) if any(d.digest not in copied for d in left) else None


def loose_findings(problems: list[Problem], folder: Path, settings: Layered, today: date) -> list[Finding]:
    """Findings for faults that belong to no root, such as a broken settings file."""
    parsed = ParsedRoot(root=Root(folder, SETTINGS, folder, folder), problems=problems)
    return checks.findings_of(Snapshot(parsed, settings, Graph()), today) if problems else []


def unknown_checks(layer: Layer) -> list[str]:
    values = layer.values
    named = [*values.get("checks", ()), *values.get("desktop_only", ())]
    named += [rule["check"] for rule in values.get("ignore", ()) if rule.get("check")]
    return [f"{layer.source}: {unknown('check', name, checks.CHECKS)}" for name in named if name not in checks.CHECKS]


def _narrowed(scan: Scan, within: Path) -> Scan:
    """Only what lies under the path. A root that merely encloses it stays if it has a file there."""

    def under(root: str | Path, path: str) -> bool:
        return f"{os.path.normpath(os.path.join(root, path))}/".startswith(f"{within}/")

    whole = {snapshot.root.name for snapshot in scan.snapshots if under(snapshot.root.location, "")}
    snapshots = [
        snapshot
        for snapshot in scan.snapshots
        if snapshot.root.name in whole
        or any(under(snapshot.root.path, item.path) for item in snapshot.parsed.documents)
        or any(under(snapshot.root.path, problem.path) for problem in snapshot.parsed.problems)
    ]
    findings = [
        f for f in scan.findings if f.root_name in whole or f.root_name == "settings:." or under(f.root, f.path)
    ]
    return replace(scan, snapshots=snapshots, findings=findings)


def without_repeats(scans: list[Scan]) -> list[Scan]:
    """Two paths may lead to one root. Each root and each finding is kept where it first appears."""
    if len(scans) < 2:
        return scans
    roots: set[tuple[str, Path]] = set()
    findings: set[tuple[str, str, str, int | None, str]] = set()
    result = []
    for scan in scans:
        snapshots = {(snapshot.root.format, snapshot.root.location): snapshot for snapshot in scan.snapshots}
        found = {(f.check, f.root, f.path, f.line, f.message): f for f in scan.findings}
        result.append(
            replace(
                scan,
                snapshots=[snapshot for key, snapshot in snapshots.items() if key not in roots],
                findings=[finding for key, finding in found.items() if key not in findings],
            )
        )
        roots.update(snapshots)
        findings.update(found)
    return result
