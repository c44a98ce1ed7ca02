"""When a line may speak. It is given the time, and says why even when it stays quiet."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from fusty.delivery.lines import NudgeLine, lines_of, size_of
from fusty.model import Finding, Level
from fusty.settings.schema import Settings
from fusty.store.state import Answer, LineState, NudgeRecord, ThrottleRecord

MOST_LINES = 10
DISCOVERED_PER_DAY = 2
_REMEMBERED = 14 * 86400


class Verdict(Struct, frozen=True):
    reason: str
    due: bool = False
    listed: bool = False  # shown in a nudge that another line has caused
    pressing: bool = False  # passes the daily limit
    until: float | None = None  # when time alone will change this


class Policy(Struct, frozen=True):
    """The rules for one project or global root, at one moment."""

    throttle: ThrottleRecord
    settings: Settings
    now: float
    discovered: bool = False
    foreign: bool = False
    pause: Answer | None = None
    ration_spent: bool = False

    def lines(self, findings: Sequence[Finding]) -> list[NudgeLine]:
        """A finding that was answered by itself does not count towards its line."""
        answers = self.throttle.answers
        whole = {line.id for line in lines_of(findings)} if answers else set()
        return lines_of(f for f in findings if f.id not in answers or f.id in whole)

    def silence(self, line: NudgeLine) -> Verdict | None:
        """What keeps it off every channel."""
        state = self.throttle.lines.get(line.id) or LineState(self.now)
        if line.level < Level.NOTICE:
            return Verdict("it is info, which is listed and never nudges")
        if self.foreign:
            return Verdict("you have no commit in this repository; `fusty add` lets it speak")
        if self.now < (ripe := state.first_seen + line.first.wait_seconds):
            return Verdict("it may be back in a moment", until=ripe)
        if line.is_loss:
            return None
        if self.pause:
            return Verdict("fusty is paused", until=self.pause.until)
        if answer := self.throttle.answers.get(line.id) or self.throttle.answers.get(line.check):
            return answered(answer)
        return None

    def judge(self, line: NudgeLine) -> Verdict:
        if silence := self.silence(line):
            return silence
        if line.check in self.settings.desktop_only and not line.is_loss:
            return Verdict("another tool tells the agent, so `desktop_only` keeps it to the desktop")
        verdict = self._by_history(line, self.throttle.lines.get(line.id) or LineState(self.now))
        if not verdict.due or verdict.pressing:
            return verdict
        tomorrow = midnight(day_of(self.now) + timedelta(1))
        if self.throttle.last_nudge and day_of(self.throttle.last_nudge) >= day_of(self.now):
            return Verdict("there has been a nudge here today", listed=True, until=tomorrow)
        if self.discovered and self.ration_spent and line.level == Level.NOTICE:
            return Verdict("discovered projects have had their two nudges today", listed=True, until=tomorrow)
        return verdict

    def _by_history(self, line: NudgeLine, state: LineState) -> Verdict:
        if line.is_loss and line.level > state.level:
            return Verdict("it is a new loss", due=True, listed=True, pressing=True)
        if line.level >= Level.WARNING and line.level > state.level:
            return Verdict(f"it has reached {line.level}", due=True, listed=True, pressing=True)
        if state.delivered is None:
            return Verdict("it was never delivered", due=True, listed=True)
        if line.is_loss and line.level < Level.URGENT:
            return Verdict("a loss that git can undo is said once")
        if has_grown(line.size, state.size, self.settings):
            return Verdict(f"it has grown from {state.size} to {line.size}", due=True, listed=True)
        if self.discovered and state.on_arrival and line.level == Level.NOTICE:
            return Verdict("it was there when the project was discovered, so only growth repeats it", listed=True)
        waits = self.settings.repeat_days
        again = day_of(state.delivered) + timedelta(waits[min(state.times, len(waits)) - 1])
        if day_of(self.now) >= again:
            return Verdict("its wait is over", due=True, listed=True)
        return Verdict("you have been told", listed=True, until=midnight(again))

    def to_say(self, lines: Sequence[NudgeLine]) -> list[NudgeLine]:
        """The lines of the nudge that is due now, if one is."""
        judged = [(line, verdict) for line in lines if (verdict := self.judge(line)).listed]
        if not any(verdict.due for _, verdict in judged):
            return []
        # What is due must not be crowded out by ten worse lines that have been heard.
        kept = {line.id for line, _ in sorted(judged, key=lambda pair: not pair[1].due)[:MOST_LINES]}
        return [line for line, _ in judged if line.id in kept]

    def for_desktop(self, lines: Sequence[NudgeLine]) -> list[NudgeLine]:
        return [
            line for line in lines if not self.silence(line) and line.level > self.throttle.lines[line.id].desktop_level
        ]


def answered(answer: Answer) -> Verdict:
    if answer.kind == "snooze":
        return Verdict("you snoozed it", until=answer.until)
    return Verdict(f"you accepted it{f' at {answer.size}' if answer.size else ''}, until it gets worse")


def day_of(timestamp: float) -> date:
    return date.fromtimestamp(timestamp)


def midnight(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def has_grown(size: int, before: int, settings: Settings) -> bool:
    return size > before and size >= before * (1 + settings.growth)


def current(answer: Answer, now: float) -> Answer | None:
    """None once it has run out. If the clock was set back, it lasts as long as was asked for."""
    if answer.until is None:
        return answer
    if answer.at > now + 60:
        return replace(answer, at=now, until=now + answer.until - answer.at)
    return answer if now < answer.until else None


def observe(
    throttle: ThrottleRecord, scopes: Sequence[Sequence[Finding]], settings: Settings, now: float, *, whole: bool
) -> None:
    """Note what has appeared and cleared. Unless the view is `whole`, an absence proves nothing."""
    lines = [line for findings in scopes for line in lines_of(findings)]
    present = {line.id for line in lines}
    for line in lines:
        state = throttle.lines.get(line.id)
        if not state or state.reset_key != line.first.reset_key or now - (state.cleared or now) > _REMEMBERED:
            if state and state.reset_key != line.first.reset_key:
                throttle.answers.pop(line.id, None)
            throttle.lines[line.id] = LineState(now, line.first.reset_key, on_arrival=not throttle.was_scanned)
        elif state.cleared is not None:
            state.first_seen, state.cleared = now, None
    for name, state in list(throttle.lines.items()):
        # Times from before the clock was set back would keep it quiet until the clock caught up.
        state.first_seen = min(state.first_seen, now)
        state.delivered = state.delivered and min(state.delivered, now)
        if name not in present and whole:
            state.cleared = min(state.cleared or now, now)
            if now - state.cleared > _REMEMBERED:
                del throttle.lines[name]
    throttle.last_nudge = throttle.last_nudge and min(throttle.last_nudge, now)
    throttle.was_scanned = True
    if throttle.answers:
        _review_answers(throttle, scopes, lines, settings, now, whole=whole)


def _review_answers(
    throttle: ThrottleRecord,
    scopes: Sequence[Sequence[Finding]],
    lines: Sequence[NudgeLine],
    settings: Settings,
    now: float,
    *,
    whole: bool,
) -> None:
    measures: dict[str, list[tuple[int, Level]]] = {name: [] for name in throttle.answers}
    for name, size, level in (
        *((f.id, size_of(f), f.level) for findings in scopes for f in findings if f.id in measures),
        *((line.id, line.size, line.level) for line in lines if line.id in measures),
    ):
        measures[name].append((size, level))
    for name, answer in list(throttle.answers.items()):
        found = measures[name]
        worse = any(level > answer.level or has_grown(size, answer.size, settings) for size, level in found)
        if (kept := current(answer, now)) and not (answer.kind == "accept" and (worse or (whole and not found))):
            throttle.answers[name] = kept
        else:
            del throttle.answers[name]


def record_delivery(throttle: ThrottleRecord, nudge: NudgeRecord, at: float) -> None:
    throttle.last_nudge = at
    throttle.nudges += 1
    for line in nudge.lines:
        state = throttle.lines.setdefault(line.id, LineState(at, line.reset_key))
        if state.reset_key == line.reset_key:
            state.times += 1
            state.delivered, state.size, state.level = at, line.size, max(state.level, line.level)
