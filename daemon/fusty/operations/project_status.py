"""A project's status: what a fresh scan finds, with the answers and policy that decide when each line speaks.

It needs no daemon. The commands that explain or answer findings start here.
"""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks.registry import CHECKS, Tag, has_tag, line_id
from fusty.delivery.lines import NudgeLine, answered_alone, lines_of, size_of
from fusty.delivery.policy import Policy, observe
from fusty.delivery.publisher import Publisher
from fusty.errors import UsageError
from fusty.model import Finding, Scope
from fusty.operations.catch_up import refresh_watched
from fusty.operations.refresh import Refresher
from fusty.operations.session import Session
from fusty.operations.targets import scopes_for
from fusty.projects.scopes import Target, throttle_key_of
from fusty.scan import Scan
from fusty.settings.validation import unknown
from fusty.store.state import ScopeRecord, State

_ID = re.compile(r"[0-9a-f]{8}")


class ProjectStatus(Struct, frozen=True):
    """The findings of one project or global root, and the rules for telling them."""

    scan: Scan
    record: ScopeRecord
    policy: Policy
    watched: bool

    @property
    def lines(self) -> list[NudgeLine]:
        """Its findings as the lines of a nudge, worst first, without those that were answered by themselves."""
        return self.policy.lines(self.scan.findings)

    @property
    def answered_ids(self) -> dict[str, str]:
        """For each finding that an answer to a single finding covers, the id that the answer was given to."""
        return answered_alone(self.scan.findings, self.policy.throttle.answers)

    def named(self, name: str) -> list[NudgeLine]:
        """Return the lines of a check, the line with an id, or the finding with an id as a line by itself."""
        lines = [line for line in lines_of(self.scan.findings) if name in (line.id, line.check)]
        return lines or [line_alone(finding) for finding in self.scan.findings if finding.id == name]

    def line_of(self, finding: Finding) -> NudgeLine:
        """Return the line that the finding is counted in, or else the finding as a line by itself."""
        wanted = line_id(finding)
        return next((line for line in self.lines if line.id == wanted), line_alone(finding))


class ProjectLine(Struct, frozen=True):
    """A line of a nudge, with the status of the project or global root that it is about."""

    status: ProjectStatus
    line: NudgeLine


def line_alone(finding: Finding) -> NudgeLine:
    """Return a line that holds this finding and no other of its kind."""
    return NudgeLine(id=finding.id, level=finding.level, size=size_of(finding), findings=(finding,))


def lines_named(statuses: Sequence[ProjectStatus], name: str) -> list[ProjectLine]:
    """Return the lines that an id or a check's name stands for in any of these projects."""
    return [ProjectLine(status, line) for status in statuses for line in status.named(name)]


def require_lines_named(statuses: Sequence[ProjectStatus], name: str) -> list[ProjectLine]:
    """Return the lines that the person named, refusing a name that is neither a check nor an id found here."""
    found = lines_named(statuses, name)
    if found or name in CHECKS:
        return found
    if _ID.fullmatch(name):
        remedy = "It may be fixed, or in another project; see `fusty why`."
        raise UsageError(f"no finding here has the id {name}", remedy)
    raise UsageError(unknown("check", name, CHECKS))


def statuses_for(session: Session, path: Path | None = None) -> list[ProjectStatus]:
    """Return the status of the scope that holds the path, or of all that can speak in the current folder."""
    with session.progress("Reading", 1):
        return current_statuses(session.refresher, scopes_for(session, path))


def current_statuses(refresher: Refresher, scopes: Sequence[Scope]) -> list[ProjectStatus]:
    """Return the status of each scope, the watched ones first. Those are refreshed, and the rest only scanned."""
    watched = refresh_watched(refresher, scopes)
    unwatched = {scope.key: _scan(refresher, scope) for scope in scopes if scope.key not in watched}
    with refresher.publisher() as publisher:
        return [_status(publisher, scan, watched=key in watched) for key, scan in (watched | unwatched).items()]


def pretended_statuses(refresher: Refresher, scopes: Sequence[Scope]) -> list[ProjectStatus]:
    """Return the status that each scope would have on a pretended day.

    Nothing is saved: no answer may run out, and no nudge be queued, because someone asked.
    """
    scans = [_scan(refresher, scope) for scope in scopes]
    statuses = []
    with refresher.publisher() as publisher:
        publisher.collect_receipts(set())
        for scan in scans:
            watched = publisher.state.scope(scan.scope.key) is not None
            status = _status(publisher, with_stored_findings(scan, publisher.state), watched=watched)
            policy = status.policy
            observe(policy.throttle, [status.scan.findings], policy.settings, policy.now, whole=False)
            statuses.append(status)
    return statuses


def _scan(refresher: Refresher, scope: Scope) -> Scan:
    return refresher.scanner.scan(Target(scope), date.fromtimestamp(refresher.clock()))


def _status(publisher: Publisher, scan: Scan, *, watched: bool) -> ProjectStatus:
    record = publisher.state.scope(scan.scope.key) or ScopeRecord(scan.scope, throttle_key_of(scan.scope))
    policy = publisher.policy(record, publisher.state.throttle(record.throttle_key))
    return ProjectStatus(scan=scan, record=record, policy=policy, watched=watched)


def with_stored_findings(scan: Scan, state: State) -> Scan:
    """Return the scan, with the stored findings that a scan alone cannot make."""
    stored = [finding for finding in state.findings(scan.scope.key) if has_tag(finding.check, Tag.NEEDS_STATE)]
    return replace(scan, findings=[*stored, *scan.findings])
