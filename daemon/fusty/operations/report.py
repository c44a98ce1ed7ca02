"""`fusty report`: gathering what the health report is about."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.evidence.git import repository_of
from fusty.history.changes import Change
from fusty.operations.change_log import recent_changes
from fusty.operations.project_status import with_stored_findings
from fusty.operations.session import Session
from fusty.operations.targets import targets_for, watched_targets
from fusty.scan import Scan
from fusty.store.state import State
from fusty.system.locations import followed


class Subject(Struct, frozen=True, kw_only=True):
    """One project or global root that the report is about."""

    scan: Scan
    changes: list[Change]  # the recent ones, newest first
    is_whole: bool  # otherwise only some paths in it were asked for


def subjects_to_report(session: Session, paths: Sequence[Path]) -> list[Subject]:
    """Scan the paths, or this project and all that are watched, and return those that have something to show."""
    targets = targets_for(session, paths)
    if not paths:
        targets += watched_targets(session)
    whole = {target.scope.key for target in targets if target.within is None}
    by_place = {
        (target.scope.key, target.within): target
        for target in targets
        if target.within is None or target.scope.key not in whole
    }
    parts: defaultdict[str, list[Scan]] = defaultdict(list)
    for scan in session.scan(list(by_place.values())):
        parts[scan.scope.key].append(scan)
    with State(session.locations) as state:
        scans = [with_stored_findings(_joined(of_scope), state) for of_scope in parts.values()]
    scans = [scan for scan in scans if scan.snapshots or scan.findings]
    changes = recent_changes(session, scans)
    return [Subject(scan=scan, changes=changes[scan.scope.key], is_whole=scan.scope.key in whole) for scan in scans]


def projects_exposed(session: Session, subjects: Sequence[Subject], file: Path) -> list[Path]:
    """Return the projects outside a repository that a report would take into it, if its file were committed."""
    repository = repository_of(followed(file.absolute().parent))
    if repository is None:
        return []
    projects = [subject.scan.scope.path for subject in subjects if not subject.scan.scope.root]
    others = [project for project in projects if not followed(project).is_relative_to(repository.top)]
    is_safe = not others or session.finder().surroundings.would_ignore(file.absolute())
    return [] if is_safe else others


def _joined(scans: Sequence[Scan]) -> Scan:
    """Return the scans of several paths in one project as one scan."""
    snapshots = {snapshot.root.name: snapshot for scan in scans for snapshot in scan.snapshots}
    findings = {finding.id: finding for scan in scans for finding in scan.findings}
    return replace(scans[0], snapshots=list(snapshots.values()), findings=list(findings.values()))
