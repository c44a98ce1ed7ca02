"""`fusty status`: what the daemon last found here and in the other projects, and one next step."""

from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from fusty.delivery.lines import NudgeLine, lines_of
from fusty.delivery.policy import Policy
from fusty.delivery.publisher import Publisher
from fusty.model import Finding, Level, Scope
from fusty.operations.catch_up import refresh_watched
from fusty.operations.project_status import pretended_statuses
from fusty.operations.session import Session
from fusty.operations.targets import project_at, scopes_for, watched_targets
from fusty.projects.scopes import Target, is_personal
from fusty.scan import Scan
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

    @property
    def waiting(self) -> list[NudgeLine]:
        """Those of its lines that can speak."""
        return [line for line in self.lines if not self.policy.silence(line)]


class Overview(Struct, frozen=True):
    """The daemon, and everything that it watches."""

    pid: int | None
    scopes: list[ScopeSummary] = []
    pause: Answer | None = None

    @property
    def running(self) -> bool:
        """Whether the daemon is running."""
        return self.pid is not None


class LocalView(Struct, frozen=True, kw_only=True):
    """What is watched, as it is seen from the current folder."""

    here: list[ScopeSummary]  # the current project, then the global roots
    elsewhere: list[ScopeSummary]  # the worst first
    unwatched: Scan | None = None  # of the current project, if it is not watched


class Advice(Enum):
    """What the person should do next."""

    SET_UP = auto()
    START = auto()
    RESTORE = auto()
    FIX = auto()
    REVIEW = auto()
    NOTHING = auto()


class NextStep(Struct, frozen=True):
    """The advice, and the project that it is about, unless that is the one here."""

    advice: Advice
    project: Path | None = None
    to_watch: Path | None = None  # the current project, if it is not watched and may be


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


def seen_from_here(session: Session, seen: Overview) -> LocalView:
    """Sort what is watched by whether it speaks in the current folder. A project that is not watched is scanned now."""
    keys = [scope.key for scope in scopes_for(session)]
    by_key = {summary.record.scope.key: summary for summary in seen.scopes}
    here = [by_key.pop(key) for key in keys if key in by_key]
    elsewhere = sorted(by_key.values(), key=_urgency, reverse=True)
    project = project_at(session)
    is_watched = any(summary.record.scope.path == project.path for summary in here)
    if is_watched or is_personal(project.path, session.locations):
        return LocalView(here=here, elsewhere=elsewhere)
    (scan,) = session.scan([Target(project)])
    return LocalView(here=here, elsewhere=elsewhere, unwatched=scan)


def _urgency(summary: ScopeSummary) -> tuple[int, float]:
    """Return what ranks a project among the others: its worst line, and then how lately an agent started there."""
    worst = max((line.level for line in summary.waiting), default=Level.INFO)
    return worst, summary.record.visited


def next_step(session: Session, seen: Overview, view: LocalView) -> NextStep:
    """Return the one thing most worth doing. A loss comes first wherever it is, and then the current project."""
    if not seen.running and not session.locations.shim.exists():
        return NextStep(Advice.SET_UP)
    places = [(summary, None) for summary in view.here]
    other_places = [(summary, summary.record.scope.path) for summary in view.elsewhere]
    waiting = [(line, folder) for summary, folder in (*places, *other_places) for line in summary.waiting]
    for line, folder in waiting:
        if line.is_loss:
            return NextStep(Advice.RESTORE, folder)
    if not seen.running:
        return NextStep(Advice.START)
    if view.unwatched and (step := _step_while_unwatched(session, view.unwatched)):
        return step
    if not waiting:
        return NextStep(Advice.NOTHING)
    _, first_folder = waiting[0]
    findings = [finding for line, folder in waiting if folder == first_folder for finding in line.findings]
    return NextStep(_advice_on(findings), first_folder)


def _step_while_unwatched(session: Session, scan: Scan) -> NextStep | None:
    """Return what to do in a project that is not watched, if it has something to mend or is worth watching."""
    findings = [finding for line in lines_of(scan.findings) if line.level > Level.INFO for finding in line.findings]
    to_watch = scan.scope.path if scan.snapshots and _may_be_added(session, scan.scope) else None
    return NextStep(_advice_on(findings), to_watch=to_watch) if findings or to_watch else None


def _advice_on(findings: list[Finding]) -> Advice:
    if not findings:
        return Advice.NOTHING
    return Advice.FIX if any(finding.has_safe_fix for finding in findings) else Advice.REVIEW


def _may_be_added(session: Session, scope: Scope) -> bool:
    """Whether to suggest watching a project, which is not so once the person has said not to."""
    return session.config.settings.watch and session.config.watches(scope.path) is None
