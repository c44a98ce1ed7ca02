"""`fusty snooze`, `accept`, `pause` and `resume`: recording the person's answers, and taking them back."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from fusty.checks.registry import CHECKS, Tag, has_tag, is_loss_alarm, line_id
from fusty.delivery.lines import NudgeLine, lines_of
from fusty.delivery.publisher import Publisher
from fusty.delivery.queue import Queue, record_in
from fusty.errors import FustyError
from fusty.history.seen_changes import mark_reviewed
from fusty.history.store import History
from fusty.operations.catch_up import poke_daemon, refresh_watched
from fusty.operations.project_status import ProjectLine, ProjectStatus, lines_named, require_lines_named, statuses_for
from fusty.operations.refresh import Refresher
from fusty.operations.session import Session
from fusty.operations.targets import project_at
from fusty.store.state import Answer, NudgeRecord, State

SECONDS_A_DAY = 86400


class Answered(Struct, frozen=True):
    """The lines that an answer covers."""

    lines: list[ProjectLine]
    # A loss that stood among them. No general answer covers one, so it goes on speaking.
    loss_left_out: NudgeLine | None = None

    @property
    def covers_a_loss(self) -> bool:
        """Whether a loss was accepted as meant."""
        return any(item.line.is_loss for item in self.lines)


class Snoozed(Struct, frozen=True):
    """What a snooze covers, and when it ends."""

    answered: Answered
    until: float


def snooze(session: Session, name: str | None, seconds: float | None) -> Snoozed:
    """Keep a finding, a check or the last nudge quiet, for this long or as long as the settings say."""
    statuses = statuses_for(session)
    if is_loss_alarm(name):
        raise FustyError("a loss cannot be snoozed", "Put it back with `fusty restore --lost`, or accept it by its id.")
    answered = _without_losses(_lines_meant(session, statuses, name))
    if seconds is None:
        settings = session.config.layered(project_at(session).path).values
        seconds = settings.snooze_days * SECONDS_A_DAY
    until = session.now + seconds
    if name is not None and name in CHECKS:
        _snooze_check(session.refresher, statuses, name, until)
    else:
        record(session.refresher, answered.lines, until=until)
    return Snoozed(answered, until)


def accept(session: Session, name: str | None, *, at_terminal: bool) -> Answered:
    """Keep a finding, a check's findings or the last nudge quiet until it gets worse.

    A loss is accepted only by its id and at a terminal, so that an agent cannot wave one away.
    """
    lines = _lines_meant(session, statuses_for(session), name)
    names_a_loss = any(item.line.is_loss and item.line.id == name for item in lines)
    answered = Answered(lines) if names_a_loss and at_terminal else _without_losses(lines)
    if not answered.lines:
        raise FustyError(f"`{name}` has found nothing here, so there is nothing to accept")
    record(session.refresher, answered.lines, until=None)
    return answered


def accept_at(session: Session, path: Path, finding_id: str) -> None:
    """Accept one finding of the project that holds the path."""
    record(session.refresher, lines_named(statuses_for(session, path), finding_id), until=None)


def pause(session: Session, seconds: float | None) -> float | None:
    """Keep every project quiet, and return when that ends. With no length of time, only `resume` ends it."""
    until = session.now + seconds if seconds else None
    set_pause(session.refresher, Answer("snooze", session.now, until))
    return until


def end_pause(session: Session) -> bool:
    """End the pause, and return whether there was one."""
    return set_pause(session.refresher, None)


def take_back(session: Session, name: str) -> bool:
    """Take back every answer to a finding or a check, and return whether there was any."""
    statuses = statuses_for(session)
    require_lines_named(statuses, name)
    had_answer = False
    with session.refresher.publisher() as publisher:
        for status in statuses:
            throttle = publisher.state.throttle(status.record.throttle_key)
            for key in _answer_keys(status, name) & throttle.answers.keys():
                del throttle.answers[key]
                had_answer = True
            publisher.state.save_throttle(status.record.throttle_key, throttle)
        publisher.publish({status.record.throttle_key for status in statuses})
    poke_daemon(session.locations)
    return had_answer


def _answer_keys(status: ProjectStatus, name: str) -> set[str]:
    """Return every key under which an answer to this name may be stored."""
    keys = {name}
    answered_ids = status.answered_ids
    for line in status.named(name):
        for finding in line.findings:
            keys |= {answered_ids.get(finding.id, finding.id), line_id(finding)}
    return keys


def loss_remedy(loss: NudgeLine) -> str:
    """Return what to do about a loss that an answer did not cover."""
    return f"Put it back with `fusty restore --lost`, or type `fusty accept {loss.id}` at a terminal."


def _without_losses(lines: list[ProjectLine]) -> Answered:
    """Leave out any loss, and refuse if there is nothing else."""
    losses = [item.line for item in lines if item.line.is_loss]
    others = [item for item in lines if not item.line.is_loss]
    if not losses:
        return Answered(others)
    if not others:
        raise FustyError("that does not cover a loss", loss_remedy(losses[0]))
    return Answered(others, loss_left_out=losses[0])


def _lines_meant(session: Session, statuses: Sequence[ProjectStatus], name: str | None) -> list[ProjectLine]:
    """Return the lines that were named or, with no name, those of the last nudge."""
    if name:
        return require_lines_named(statuses, name)
    lines = _last_nudge(session, statuses)
    if not lines:
        raise FustyError("no nudge is waiting for an answer here", "Name a finding or a check; `fusty why` lists them.")
    return lines


def _last_nudge(session: Session, statuses: Sequence[ProjectStatus]) -> list[ProjectLine]:
    """Return what is left of the nudge last shown in this folder or, failing that, of one queued for it.

    A nudge with a line that can still speak comes before one that has been answered in full.
    """
    queue = Queue(session.locations)
    with State(session.locations) as state:
        shown = state.nudge(queue.last_shown(session.folder))
    queued = [record_in(path) for status in statuses for path in queue.queued(status.record.scope)]
    candidates = [_lines_left(nudge, statuses) for nudge in (shown, *queued) if nudge]
    for lines in candidates:
        if any(not item.status.policy.silence(item.line) for item in lines):
            return lines
    return next((lines for lines in candidates if lines), [])


def _lines_left(nudge: NudgeRecord, statuses: Sequence[ProjectStatus]) -> list[ProjectLine]:
    """Return the lines of a nudge whose findings still stand."""
    ids = {line.id for line in nudge.lines}
    left = []
    for status in statuses:
        if status.record.scope.key == nudge.scope:
            left += [ProjectLine(status, line) for line in lines_of(status.scan.findings) if line.id in ids]
    return left


def record(refresher: Refresher, lines: Sequence[ProjectLine], *, until: float | None) -> None:
    """Snooze the lines until a time or, with None, accept them. A loss is accepted as meant."""
    kept = [item for item in lines if until is None and has_tag(item.line.check, Tag.ABOUT_A_CHANGE)]
    with refresher.publisher() as publisher:
        if kept:
            with History(refresher.locations) as history:
                mark_reviewed(history, [item.line.first.key for item in kept], publisher.now)
        for item in lines:
            line = item.line
            if line.is_loss:
                with History(refresher.locations) as history:
                    history.accept(line.id)
            else:
                answer = Answer(
                    kind="snooze" if until else "accept",
                    at=publisher.now,
                    until=until,
                    size=line.size,
                    level=line.level,
                )
                _save_answer(publisher, item.status, line.id, answer)
        publisher.publish({item.status.record.throttle_key for item in lines})
    # The finding of an accepted loss or change goes only with a refresh.
    losses = [item for item in lines if item.line.is_loss]
    refresh_watched(refresher, {item.status.record.scope for item in (*losses, *kept)})


def _snooze_check(refresher: Refresher, statuses: Sequence[ProjectStatus], check: str, until: float) -> None:
    """Snooze a whole check, with what it has yet to find. A global root is included only if the check speaks there."""
    with refresher.publisher() as publisher:
        for status in statuses:
            if not status.record.scope.root or status.named(check):
                _save_answer(publisher, status, check, Answer(kind="snooze", at=publisher.now, until=until))
        publisher.publish({status.record.throttle_key for status in statuses})
    poke_daemon(refresher.locations)


def _save_answer(publisher: Publisher, status: ProjectStatus, key: str, answer: Answer) -> None:
    throttle = publisher.state.throttle(status.record.throttle_key)
    throttle.answers[key] = answer
    publisher.state.save_throttle(status.record.throttle_key, throttle)


def set_pause(refresher: Refresher, answer: Answer | None) -> bool:
    """Store a pause or, with None, remove it. Return whether there was one before."""
    with refresher.publisher() as publisher:
        was_paused = publisher.pause is not None
        publisher.state.save_pause(answer)
        publisher.publish({scope.throttle_key for scope in publisher.state.scopes()})
    poke_daemon(refresher.locations)
    return was_paused
