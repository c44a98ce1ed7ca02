"""Where a folder's findings stand, for the commands that answer or explain them. It needs no daemon."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks import LOSS
from fusty.delivery.lines import NudgeLine, line_id, lines_of, size_of
from fusty.delivery.policy import Policy, observe
from fusty.delivery.queue import Queue, record_in
from fusty.history.vault import VersionStore
from fusty.model import Finding, Scope
from fusty.operations.catch_up import poke_daemon, refresh_watched
from fusty.operations.refresh import Refresher
from fusty.operations.session import Session
from fusty.operations.targets import scopes_for
from fusty.projects.scopes import Target, throttle_key_of
from fusty.scan import Scan
from fusty.store.state import Answer, ScopeRecord, State


class ProjectStatus(Struct, frozen=True):
    scan: Scan
    record: ScopeRecord
    policy: Policy
    watched: bool

    @property
    def lines(self) -> list[NudgeLine]:
        return self.policy.lines(self.scan.findings)

    def named(self, name: str) -> list[NudgeLine]:
        """By a check's name, a line's id, or the id of one finding, which then stands as a line by itself."""
        whole = [line for line in lines_of(self.scan.findings) if name in (line.id, line.check)]
        return whole or [alone(finding) for finding in self.scan.findings if finding.id == name]

    def line_of(self, finding: Finding) -> NudgeLine:
        name = line_id(finding)
        return next((line for line in self.lines if line.id == name), alone(finding))


def alone(finding: Finding) -> NudgeLine:
    return NudgeLine(finding.id, finding.level, size_of(finding), (finding,))


def here(session: Session, path: Path | None = None) -> list[ProjectStatus]:
    """Return the status of the scope that holds the path, or of all that can speak in the current folder."""
    with session.progress("Reading", 1):
        return of(session.refresher, scopes_for(session, path))


def of(refresher: Refresher, scopes: Sequence[Scope]) -> list[ProjectStatus]:
    scans, today = refresh_watched(refresher, scopes), date.fromtimestamp(refresher.clock())
    others = {scope.key: refresher.scanner.scan(Target(scope), today) for scope in scopes if scope.key not in scans}
    found = []
    with refresher.publisher() as publisher:
        for key, scan in (scans | others).items():
            record = publisher.state.scope(key) or ScopeRecord(scan.scope, throttle_key_of(scan.scope))
            found.append(
                ProjectStatus(
                    scan, record, publisher.policy(record, publisher.state.throttle(record.throttle_key)), key in scans
                )
            )
    return found


def as_if(refresher: Refresher, scopes: Sequence[Scope]) -> list[ProjectStatus]:
    """Like `of`, for a pretended date: no answer may run out, and no nudge be queued, because someone asked."""
    scans, found = (
        [refresher.scanner.scan(Target(scope), date.fromtimestamp(refresher.clock())) for scope in scopes],
        [],
    )
    with refresher.publisher() as publisher:
        publisher.collect(set())
        for scan in scans:
            stored = publisher.state.scope(scan.scope.key)
            record = stored or ScopeRecord(scan.scope, throttle_key_of(scan.scope))
            rules, scan = (
                publisher.policy(record, publisher.state.throttle(record.throttle_key)),
                with_stored(scan, publisher.state),
            )
            observe(rules.throttle, [scan.findings], rules.settings, rules.now, whole=False)
            found.append(ProjectStatus(scan, record, rules, stored is not None))
    return found


def with_stored(scan: Scan, state: State) -> Scan:
    """Add the findings that a scan alone cannot make."""
    stored = (f for f in state.findings(scan.scope.key) if f.check in (LOSS, "stranded-memory"))
    return replace(scan, findings=[*stored, *scan.findings])


def last_nudge(
    refresher: Refresher, standings: Sequence[ProjectStatus], folder: Path
) -> list[tuple[ProjectStatus, NudgeLine]]:
    """What is left of the nudge last shown in this folder; failing that, the one queued for it."""
    queue = Queue(refresher.locations)
    with State(refresher.locations) as state:
        shown = state.nudge(queue.last_shown(folder))
    queued = [record_in(path) for standing in standings for path in queue.queued(standing.record.scope)]
    candidates = []
    for nudge in filter(None, (shown, *queued)):
        ids = {line.id for line in nudge.lines}
        here = (standing for standing in standings if standing.record.scope.key == nudge.scope)
        candidates.append([(s, line) for s in here for line in lines_of(s.scan.findings) if line.id in ids])
    unanswered = (pairs for pairs in candidates if any(not s.policy.silence(line) for s, line in pairs))
    return next(unanswered, None) or next(filter(None, candidates), [])


def answer(refresher: Refresher, lines: Sequence[tuple[ProjectStatus, NudgeLine]], until: float | None) -> None:
    """Snooze until a time, or with None accept."""
    with refresher.publisher() as publisher:
        for standing, line in lines:
            if line.is_loss:
                with VersionStore(refresher.locations) as vault:
                    vault.accept(standing.record.scope.key, line.id)
                continue
            throttle = publisher.state.throttle(standing.record.throttle_key)
            throttle.answers[line.id] = Answer(
                "snooze" if until else "accept", publisher.now, until, line.size, line.level
            )
            publisher.state.save_throttle(standing.record.throttle_key, throttle)
        publisher.publish({standing.record.throttle_key for standing, _ in lines})
    refresh_watched(refresher, {standing.record.scope for standing, line in lines if line.is_loss})


def snooze_check(refresher: Refresher, standings: Sequence[ProjectStatus], check: str, until: float) -> None:
    """Also covers what that check has yet to find."""
    with refresher.publisher() as publisher:
        for standing in standings:
            if not standing.record.scope.root or standing.named(check):
                throttle = publisher.state.throttle(standing.record.throttle_key)
                throttle.answers[check] = Answer("snooze", publisher.now, until)
                publisher.state.save_throttle(standing.record.throttle_key, throttle)
        publisher.publish({standing.record.throttle_key for standing in standings})
    poke_daemon(refresher.locations)


def take_back(refresher: Refresher, standings: Sequence[ProjectStatus], name: str) -> int:
    taken = 0
    with refresher.publisher() as publisher:
        for standing in standings:
            throttle, lines = publisher.state.throttle(standing.record.throttle_key), standing.named(name)
            ids = {name, *(key for line in lines for f in line.findings for key in (f.id, line_id(f)))}
            taken += sum(throttle.answers.pop(key, None) is not None for key in ids)
            publisher.state.save_throttle(standing.record.throttle_key, throttle)
        publisher.publish({standing.record.throttle_key for standing in standings})
    poke_daemon(refresher.locations)
    return taken


def set_pause(refresher: Refresher, pause: Answer | None) -> bool:
    """Returns whether it was paused before."""
    with refresher.publisher() as publisher:
        before = publisher.pause is not None
        publisher.state.save_pause(pause)
        publisher.publish({record.throttle_key for record in publisher.state.scopes()})
    poke_daemon(refresher.locations)
    return before
