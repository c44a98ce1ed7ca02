"""`fusty status`: what the daemon last found in each project, and one next step."""

from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from fusty.delivery.lines import NudgeLine
from fusty.delivery.policy import Policy
from fusty.delivery.publisher import Publisher
from fusty.model import Finding
from fusty.operations.catch_up import refresh_watched
from fusty.operations.project_status import pretended_statuses
from fusty.operations.session import Session
from fusty.operations.targets import scopes_for, watched_targets
from fusty.store.state import Answer, ScopeRecord, State
from fusty.system.instance import daemon_pid


class ScopeSummary(Struct, frozen=True):
    """What is known of one watched project or global root."""

    record: ScopeRecord
    findings: list[Finding]
    policy: Policy

    @property
    def lines(self) -> list[NudgeLine]:
        """Its findings as the lines of a nudge, worst first."""
        return self.policy.lines(self.findings)


class Overview(Struct, frozen=True):
    """The daemon, and everything that it watches."""

    pid: int | None
    scopes: list[ScopeSummary] = []
    pause: Answer | None = None

    @property
    def running(self) -> bool:
        """Whether the daemon is running."""
        return self.pid is not None


class Advice(Enum):
    """What the person should do next."""

    SET_UP = auto()
    START = auto()
    RESTORE = auto()
    REVIEW = auto()
    NOTHING = auto()


class NextStep(Struct, frozen=True):
    """The advice, and the folder to follow it in if that is not the current one."""

    advice: Advice
    elsewhere: Path | None = None


def overview(session: Session) -> Overview:
    """Return the stored state of every watched scope. Before fusty is set up, asking creates nothing."""
    pid = daemon_pid(session.locations)
    if not session.config.projects and not State.path(session.locations).exists():
        return Overview(pid)
    if session.pretended_day:
        pretended = pretended_statuses(session.refresher, scopes_for(session))
    else:
        pretended = []
        _refresh_what_is_behind(session, running=pid is not None)
    by_key = {status.record.scope.key: status for status in pretended}
    summaries = []
    with session.refresher.publisher() as publisher:
        for record in publisher.state.scopes():
            if session.config.watches(record.scope.path) is False:
                continue
            if status := by_key.get(record.scope.key):
                summaries.append(ScopeSummary(record, status.scan.findings, status.policy))
            else:
                summaries.append(_stored_summary(publisher, record))
        return Overview(pid, summaries, publisher.pause)


def _refresh_what_is_behind(session: Session, *, running: bool) -> None:
    """Refresh the added projects that were never scanned and, with no daemon to do it, what speaks here."""
    known = {record.scope.key for record in session.records()}
    watched = [target.scope for target in watched_targets(session)]
    behind = [scope for scope in watched if scope.origin == "added" and scope.key not in known]
    if not running:
        behind += scopes_for(session)
    if behind:
        refresh_watched(session.refresher, behind)


def _stored_summary(publisher: Publisher, record: ScopeRecord) -> ScopeSummary:
    findings = [] if record.retired else publisher.state.findings(record.scope.key)
    return ScopeSummary(record, findings, publisher.policy(record, publisher.state.throttle(record.throttle_key)))


def next_step(session: Session, seen: Overview) -> NextStep:
    """Return the one thing most worth doing. A loss comes even before starting the daemon."""
    if not seen.running and not session.locations.shim.exists():
        return NextStep(Advice.SET_UP)
    step = _step_for_worst_line(session, seen)
    if seen.running or step.advice is Advice.RESTORE:
        return step
    return NextStep(Advice.START)


def _step_for_worst_line(session: Session, seen: Overview) -> NextStep:
    """Return the step for the worst line that can speak. Among equals, one in the current folder wins."""
    here = {scope.key for scope in scopes_for(session)}
    waiting = []
    for summary in seen.scopes:
        scope = summary.record.scope
        elsewhere = None if scope.key in here else scope.path
        waiting += [(line, elsewhere) for line in summary.lines if not summary.policy.silence(line)]
    if not waiting:
        return NextStep(Advice.NOTHING)
    line, elsewhere = max(waiting, key=lambda pair: (pair[0].level, pair[1] is None))
    return NextStep(Advice.RESTORE if line.is_loss else Advice.REVIEW, elsewhere)
