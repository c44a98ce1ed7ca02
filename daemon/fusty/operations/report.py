"""`fusty report`: gathering what the health report is about."""

from collections.abc import Sequence
from pathlib import Path

from fusty.operations.project_status import with_stored_findings
from fusty.operations.session import Session
from fusty.operations.targets import targets_for, watched_targets
from fusty.scan import Scan
from fusty.store.state import State


def scans_to_report(session: Session, paths: Sequence[Path]) -> list[Scan]:
    """Scan the paths, or this project and all that are watched, and return the scans that have something to show."""
    targets = targets_for(session, paths)
    if not paths:
        targets += watched_targets(session)
    by_place = {(target.scope.key, target.within): target for target in targets}
    scans = session.scan(list(by_place.values()))
    with State(session.locations) as state:
        scans = [with_stored_findings(scan, state) for scan in scans]
    return [scan for scan in scans if scan.snapshots or scan.findings]
