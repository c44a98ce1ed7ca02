"""The rules for when a line may be said. They are given the time, and give a reason even for staying quiet."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks.registry import Tag, has_tag
from fusty.delivery import breakages
from fusty.delivery.lines import NudgeLine, answered_alone, lines_of, size_of
from fusty.model import Finding, Level
from fusty.settings.schema import Settings
from fusty.store.state import DAY_SECONDS, Answer, LineState, NudgeRecord, ThrottleRecord

MOST_LINES = 10
DISCOVERED_PER_DAY = 2
# A line that comes back within this time carries on with its old history.
_REMEMBER_CLEARED_SECONDS = 14 * DAY_SECONDS
_CLOCK_TOLERANCE_SECONDS = 60


class Verdict(Struct, frozen=True):
    """Whether a line may be said now, and why."""

    reason: str
    due: bool = False  # it causes a nudge
    listed: bool = False  # it is shown in a nudge that another line has caused
    skips_daily_limit: bool = False
    until: float | None = None  # when time alone will change this


class Policy(Struct, frozen=True):
    """The rules for one project or global root, at one moment."""

    throttle: ThrottleRecord
    settings: Settings
    now: float
    discovered: bool = False
    foreign: bool = False  # a discovered repository in which the person has no commit
    pause: Answer | None = None
    ration_spent: bool = False  # discovered projects have had all of today's nudges
    mid_operation: bool = False  # a merge, rebase or bisect is under way

    def lines(self, findings: Sequence[Finding]) -> list[NudgeLine]:
        """Return the lines that the findings make. One that was answered by itself does not count towards its line."""
        answers = self.throttle.answers
        just_broken = breakages.just_broken(self.throttle)
        if not answers:
            return lines_of(findings, just_broken)
        # A finding that is a whole line stays, so that the line can say why it is quiet.
        line_ids = {line.id for line in lines_of(findings)}
        covered = answered_alone(findings, answers)
        kept = (finding for finding in findings if finding.id not in covered or finding.id in line_ids)
        return lines_of(kept, just_broken)

    def silence(self, line: NudgeLine) -> Verdict | None:
        """Return what keeps a line off every channel, if anything does."""
        if line.level < Level.NOTICE:
            return Verdict("it is info, which is listed and never nudges")
        if self.foreign:
            return Verdict("you have no commit in this repository; `fusty add` lets it speak")
        wait_ends = self._state_of(line).first_seen + line.first.wait_seconds
        if self.now < wait_ends:
            return Verdict("it may be back in a moment", until=wait_ends)
        if line.is_loss:
            return None
        if self.pause:
            return Verdict("fusty is paused", until=self.pause.until)
        answer = self.throttle.answers.get(line.id) or self.throttle.answers.get(line.check)
        if answer:
            return answered(answer)
        if self.mid_operation and line.has_claims:
            return Verdict("a merge, rebase or bisect is under way")
        return None

    def judge(self, line: NudgeLine) -> Verdict:
        """Return whether the hook may say a line now: by its silences, then its history, then the daily limits."""
        if silence := self.silence(line):
            return silence
        if line.check in self.settings.desktop_only and not line.is_loss:
            return Verdict("another tool tells the agent, so `desktop_only` keeps it to the desktop")
        verdict = self._by_history(line)
        if not verdict.due or verdict.skips_daily_limit:
            return verdict
        return self._daily_limit(line) or verdict

    def _state_of(self, line: NudgeLine) -> LineState:
        return self.throttle.lines.get(line.id) or LineState(first_seen=self.now)

    def _by_history(self, line: NudgeLine) -> Verdict:
        """Return the verdict that follows from what the person has already been told of this line."""
        state = self._state_of(line)
        if line.level > state.level:
            if line.is_loss:
                return Verdict("it is a new loss", due=True, listed=True, skips_daily_limit=True)
            if line.level >= Level.WARNING:
                return Verdict(f"it has reached {line.level}", due=True, listed=True, skips_daily_limit=True)
        if line.just_broken:
            return Verdict(
                "it has just been broken", due=True, listed=True, skips_daily_limit=self._may_tell_breakage()
            )
        if state.delivered is None:
            return Verdict("it was never delivered", due=True, listed=True)
        return self._on_repeating(line, state, last_told=day_of(state.delivered))

    def _may_tell_breakage(self) -> bool:
        """Whether a claim that has just been broken may still pass the daily limit today."""
        today = day_of(self.now)
        return sum(day_of(at) == today for at in self.throttle.breakage_nudges) < breakages.PER_DAY

    def _on_repeating(self, line: NudgeLine, state: LineState, *, last_told: date) -> Verdict:
        """Return whether a line that has been delivered may be said again."""
        if line.is_loss and line.level < Level.URGENT:
            return Verdict("a loss that git can undo is said once")
        if has_tag(line.check, Tag.ABOUT_A_CHANGE):
            return Verdict("a change is said once")
        if _has_grown(line.size, before=state.size, settings=self.settings):
            return Verdict(f"it has grown from {state.size} to {line.size}", due=True, listed=True)
        if self.discovered and state.on_arrival and line.level == Level.NOTICE:
            return Verdict("it was there when the project was discovered, so only growth repeats it", listed=True)
        waits = self.settings.repeat_days
        wait_days = waits[min(state.times, len(waits)) - 1]  # the last wait repeats
        next_day = last_told + timedelta(days=wait_days)
        if day_of(self.now) >= next_day:
            return Verdict("its wait is over", due=True, listed=True)
        return Verdict("you have been told", listed=True, until=midnight(next_day))

    def _daily_limit(self, line: NudgeLine) -> Verdict | None:
        """Return the limit that holds a due line back until tomorrow, if one does."""
        today = day_of(self.now)
        tomorrow = midnight(today + timedelta(days=1))
        if self.throttle.last_nudge and day_of(self.throttle.last_nudge) >= today:
            return Verdict("there has been a nudge here today", listed=True, until=tomorrow)
        if self.discovered and self.ration_spent and line.level == Level.NOTICE:
            return Verdict("discovered projects have had their two nudges today", listed=True, until=tomorrow)
        return None

    def for_hook(self, lines: Sequence[NudgeLine]) -> list[NudgeLine]:
        """Return the lines of the nudge that is due now, or none if no nudge is."""
        due_ids = []
        listed_ids = []
        for line in lines:
            verdict = self.judge(line)
            if verdict.due:
                due_ids.append(line.id)
            elif verdict.listed:
                listed_ids.append(line.id)
        if not due_ids:
            return []
        # What is due must not be crowded out by ten worse lines that have been heard.
        kept_ids = set((due_ids + listed_ids)[:MOST_LINES])
        return [line for line in lines if line.id in kept_ids]

    def for_desktop(self, lines: Sequence[NudgeLine]) -> list[NudgeLine]:
        """Return the lines that the desktop has not yet shown at their present level."""
        unsilenced = [line for line in lines if not self.silence(line)]
        return [line for line in unsilenced if line.level > self.throttle.lines[line.id].desktop_level]


def answered(answer: Answer) -> Verdict:
    """Return the verdict on a line that the person has answered."""
    if answer.kind == "snooze":
        return Verdict("you snoozed it", until=answer.until)
    at_size = f" at {answer.size}" if answer.size else ""
    return Verdict(f"you accepted it{at_size}, until it gets worse")


def day_of(timestamp: float) -> date:
    """Return the local day on which a moment falls."""
    return date.fromtimestamp(timestamp)


def midnight(day: date) -> float:
    """Return the moment at which a local day begins."""
    return datetime.combine(day, datetime.min.time()).timestamp()


def _has_grown(size: int, *, before: int, settings: Settings) -> bool:
    """Whether it has grown by enough to be said again."""
    return size > before and size >= before * (1 + settings.growth)


def in_force(answer: Answer, now: float) -> Answer | None:
    """Return the answer, or None once it has run out. If the clock was set back, it lasts as long as was asked for."""
    if answer.until is None:
        return answer
    if answer.at > now + _CLOCK_TOLERANCE_SECONDS:
        return replace(answer, at=now, until=now + answer.until - answer.at)
    return answer if now < answer.until else None


def observe(
    throttle: ThrottleRecord,
    findings_by_scope: Sequence[Sequence[Finding]],
    settings: Settings,
    now: float,
    *,
    whole: bool,
) -> None:
    """Update a throttle record with the lines that have appeared and cleared, and drop the answers that have ended.

    `whole` says that these are all of its findings. Otherwise an absence proves nothing.
    """
    lines = [line for findings in findings_by_scope for line in lines_of(findings)]
    for line in lines:
        _record_present(throttle, line, now)
    breakages.observe(throttle, chain.from_iterable(findings_by_scope), now, whole=whole)
    _cap_times(throttle, now)
    if whole:
        _record_cleared(throttle, {line.id for line in lines}, now)
    throttle.was_scanned = True
    if throttle.answers:
        measures = _measure_answered(throttle, findings_by_scope, lines)
        _drop_ended_answers(throttle, measures, settings, now, whole=whole)


def _record_present(throttle: ThrottleRecord, line: NudgeLine, now: float) -> None:
    """Start a line's history, or take it up again if the line had cleared not long ago."""
    state = throttle.lines.get(line.id)
    reset_key = line.first.reset_key
    if state and state.reset_key != reset_key:
        throttle.answers.pop(line.id, None)
        state = None
    if state is None or _is_forgotten(state, now):
        throttle.lines[line.id] = LineState(first_seen=now, reset_key=reset_key, on_arrival=not throttle.was_scanned)
    elif state.cleared is not None:
        state.first_seen = now
        state.cleared = None


def _is_forgotten(state: LineState, now: float) -> bool:
    """Whether the line cleared so long ago that its history no longer counts."""
    return now - (state.cleared or now) > _REMEMBER_CLEARED_SECONDS


def _cap_times(throttle: ThrottleRecord, now: float) -> None:
    """Bring future times back to now. After the clock is set back, they would keep fusty quiet until it caught up."""
    for state in throttle.lines.values():
        state.first_seen = min(state.first_seen, now)
        if state.delivered:
            state.delivered = min(state.delivered, now)
    if throttle.last_nudge:
        throttle.last_nudge = min(throttle.last_nudge, now)


def _record_cleared(throttle: ThrottleRecord, present_ids: set[str], now: float) -> None:
    """Mark every other line as cleared, and forget those that cleared long ago."""
    for line_id in throttle.lines.keys() - present_ids:
        state = throttle.lines[line_id]
        state.cleared = min(state.cleared or now, now)
        if _is_forgotten(state, now):
            del throttle.lines[line_id]


class _Measure(Struct, frozen=True):
    """How bad a line or a finding is now."""

    size: int
    level: Level


def _measure_answered(
    throttle: ThrottleRecord, findings_by_scope: Sequence[Sequence[Finding]], lines: Sequence[NudgeLine]
) -> dict[str, list[_Measure]]:
    """Return, for each answer, the present measures of what it answers: one or more for each worktree that has it."""
    measures: dict[str, list[_Measure]] = {name: [] for name in throttle.answers}
    for findings in findings_by_scope:
        for finding in findings:
            if finding.id in measures:
                measures[finding.id].append(_Measure(size_of(finding), finding.level))
    for line in lines:
        if line.id in measures:
            measures[line.id].append(_Measure(line.size, line.level))
    return measures


def _drop_ended_answers(
    throttle: ThrottleRecord, measures: dict[str, list[_Measure]], settings: Settings, now: float, *, whole: bool
) -> None:
    """Drop each snooze that has run out, and each acceptance of something that has got worse or gone."""
    for name, answer in list(throttle.answers.items()):
        is_worse = any(_is_worse(measure, answer, settings) for measure in measures[name])
        is_gone = whole and not measures[name]
        acceptance_has_ended = answer.kind == "accept" and (is_worse or is_gone)
        kept = in_force(answer, now)
        if kept is None or acceptance_has_ended:
            del throttle.answers[name]
        else:
            throttle.answers[name] = kept


def _is_worse(measure: _Measure, answer: Answer, settings: Settings) -> bool:
    return measure.level > answer.level or _has_grown(measure.size, before=answer.size, settings=settings)


def record_delivery(throttle: ThrottleRecord, nudge: NudgeRecord, at: float) -> None:
    """Update a throttle record with a nudge that the hook has printed."""
    throttle.last_nudge = at
    throttle.nudges += 1
    breakages.record_delivery(throttle, nudge, at)
    for line in nudge.lines:
        state = throttle.lines.setdefault(line.id, LineState(first_seen=at, reset_key=line.reset_key))
        if state.reset_key == line.reset_key:
            state.times += 1
            state.delivered = at
            state.size = line.size
            state.level = max(state.level, line.level)
