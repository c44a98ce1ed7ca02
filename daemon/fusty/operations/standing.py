"""Where a folder's findings stand, for the commands that answer or explain them. It needs no daemon."""

import contextlib
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks import LOSS
from fusty.delivery.lines import Line, line_id, lines_of, size_of
from fusty.delivery.policy import Policy, observe
from fusty.delivery.queue import Queue, record_in
from fusty.history.vault import Vault
from fusty.model import Finding, Scope
from fusty.operations.refresh import Rounds
from fusty.projects.scopes import Target, family_of
from fusty.scan import Scan
from fusty.store.state import Answer, ScopeRecord, State
from fusty.system.locations import Places


class Standing(Struct, frozen=True):
    scan: Scan
    record: ScopeRecord
    policy: Policy
    watched: bool

    @property
    def lines(self) -> list[Line]:
        return self.policy.lines(self.scan.findings)

    def named(self, name: str) -> list[Line]:
        """By a check's name, a line's id, or the id of one finding, which then stands as a line by itself."""
        whole = [line for line in lines_of(self.scan.findings) if name in (line.id, line.check)]
        return whole or [alone(finding) for finding in self.scan.findings if finding.id == name]

    def line_of(self, finding: Finding) -> Line:
        name = line_id(finding)
        return next((line for line in self.lines if line.id == name), alone(finding))


def alone(finding: Finding) -> Line:
    return Line(finding.id, finding.level, size_of(finding), (finding,))


def poke(places: Places) -> None:
    """Tell a running daemon that the database has changed."""
    with contextlib.suppress(OSError):
        places.poke.touch()


def refresh(rounds: Rounds, scopes: Iterable[Scope], *, even_if_empty: bool = False) -> dict[str, Scan]:
    """Bring the stored findings and the queue up to date for those of these scopes that are watched."""
    with State(rounds.places) as state:
        records = {scope: state.scope(scope.key) for scope in scopes}
    watched = [
        record.scope if record and scope.origin == "unwatched" else scope
        for scope, record in records.items()
        if (record or scope.origin == "added") and rounds.config.watches(scope.path) is not False
    ]
    outcomes = rounds.settle(watched if rounds.config.settings.watch else [], even_if_empty=even_if_empty)
    poke(rounds.places)
    return {outcome.scan.scope.key: outcome.scan for outcome in outcomes if outcome.scan}


def of(rounds: Rounds, scopes: Sequence[Scope]) -> list[Standing]:
    scans, today = refresh(rounds, scopes), date.fromtimestamp(rounds.clock())
    others = {scope.key: rounds.scanner.scan(Target(scope), today) for scope in scopes if scope.key not in scans}
    found = []
    with rounds.courier() as courier:
        for key, scan in (scans | others).items():
            record = courier.state.scope(key) or ScopeRecord(scan.scope, family_of(scan.scope))
            found.append(
                Standing(scan, record, courier.policy(record, courier.state.family(record.family)), key in scans)
            )
    return found


def as_if(rounds: Rounds, scopes: Sequence[Scope]) -> list[Standing]:
    """Like `of`, for a pretended date: no answer may run out, and no nudge be queued, because someone asked."""
    scans, found = [rounds.scanner.scan(Target(scope), date.fromtimestamp(rounds.clock())) for scope in scopes], []
    with rounds.courier() as courier:
        courier.collect(set())
        for scan in scans:
            stored = courier.state.scope(scan.scope.key)
            record = stored or ScopeRecord(scan.scope, family_of(scan.scope))
            rules, scan = courier.policy(record, courier.state.family(record.family)), with_stored(scan, courier.state)
            observe(rules.family, [scan.findings], rules.settings, rules.now, whole=False)
            found.append(Standing(scan, record, rules, stored is not None))
    return found


def with_stored(scan: Scan, state: State) -> Scan:
    """Add the findings that a scan alone cannot make."""
    stored = (f for f in state.findings(scan.scope.key) if f.check in (LOSS, "stranded-memory"))
    return replace(scan, findings=[*stored, *scan.findings])


def last_nudge(rounds: Rounds, standings: Sequence[Standing], folder: Path) -> list[tuple[Standing, Line]]:
    """What is left of the nudge last shown in this folder; failing that, the one queued for it."""
    queue = Queue(rounds.places)
    with State(rounds.places) as state:
        shown = state.nudge(queue.last_shown(folder))
    queued = [record_in(path) for standing in standings for path in queue.queued(standing.record.scope)]
    candidates = []
    for nudge in filter(None, (shown, *queued)):
        ids = {line.id for line in nudge.lines}
        here = (standing for standing in standings if standing.record.scope.key == nudge.scope)
        candidates.append([(s, line) for s in here for line in lines_of(s.scan.findings) if line.id in ids])
    unanswered = (pairs for pairs in candidates if any(not s.policy.silence(line) for s, line in pairs))
    return next(unanswered, None) or next(filter(None, candidates), [])


def answer(rounds: Rounds, lines: Sequence[tuple[Standing, Line]], until: float | None) -> None:
    """Snooze until a time, or with None accept."""
    with rounds.courier() as courier:
        for standing, line in lines:
            if line.is_loss:
                with Vault(rounds.places) as vault:
                    vault.accept(standing.record.scope.key, line.id)
                continue
            family = courier.state.family(standing.record.family)
            family.answers[line.id] = Answer("snooze" if until else "accept", courier.now, until, line.size, line.level)
            courier.state.save_family(standing.record.family, family)
        courier.publish({standing.record.family for standing, _ in lines})
    refresh(rounds, {standing.record.scope for standing, line in lines if line.is_loss})


def snooze_check(rounds: Rounds, standings: Sequence[Standing], check: str, until: float) -> None:
    """Also covers what that check has yet to find."""
    with rounds.courier() as courier:
        for standing in standings:
            if not standing.record.scope.root or standing.named(check):
                family = courier.state.family(standing.record.family)
                family.answers[check] = Answer("snooze", courier.now, until)
                courier.state.save_family(standing.record.family, family)
        courier.publish({standing.record.family for standing in standings})
    poke(rounds.places)


def take_back(rounds: Rounds, standings: Sequence[Standing], name: str) -> int:
    taken = 0
    with rounds.courier() as courier:
        for standing in standings:
            family, lines = courier.state.family(standing.record.family), standing.named(name)
            ids = {name, *(key for line in lines for f in line.findings for key in (f.id, line_id(f)))}
            taken += sum(family.answers.pop(key, None) is not None for key in ids)
            courier.state.save_family(standing.record.family, family)
        courier.publish({standing.record.family for standing in standings})
    poke(rounds.places)
    return taken


def set_pause(rounds: Rounds, pause: Answer | None) -> bool:
    """Returns whether it was paused before."""
    with rounds.courier() as courier:
        before = courier.pause is not None
        courier.state.save_fact("pause", [pause] if pause else [])
        courier.publish({record.family for record in courier.state.scopes()})
    poke(rounds.places)
    return before
