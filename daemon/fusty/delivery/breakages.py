"""Telling a claim that has just been broken from one that was broken before, so that it is said at once, and once."""

from collections.abc import Iterable

from fusty.model import Finding, Level
from fusty.store.state import DAY_SECONDS, ClaimState, NudgeRecord, ThrottleRecord

PER_DAY = 3
# An older commit that turns up has come with a pull or a switch, and is not the change that the person is making.
_RECENT_SECONDS = DAY_SECONDS
# A claim that was told is not news again when a stash or a switch takes it away and brings it back.
_REMEMBER_TOLD_SECONDS = DAY_SECONDS


def observe(throttle: ThrottleRecord, findings: Iterable[Finding], now: float, *, whole: bool) -> None:
    """Record the broken claims that have appeared, and forget those that are mended if these are all the findings."""
    is_first_look = throttle.claims is None
    known = throttle.claims or {}
    present = {}
    for finding in findings:
        if finding.broken_at is None or finding.level < Level.NOTICE:
            continue
        is_recent = not finding.broken_at or now - finding.broken_at < _RECENT_SECONDS
        present[finding.id] = known.get(finding.id) or ClaimState(just_broken=is_recent and not is_first_look)
    if whole:
        known = {finding_id: state for finding_id, state in known.items() if _was_told_lately(state, now)}
    throttle.claims = known | present


def _was_told_lately(state: ClaimState, now: float) -> bool:
    return state.told is not None and abs(now - state.told) < _REMEMBER_TOLD_SECONDS


def just_broken(throttle: ThrottleRecord) -> set[str]:
    """Return the ids of the findings that have just been broken, and that no nudge has told of."""
    return {finding_id for finding_id, state in (throttle.claims or {}).items() if state.just_broken}


def record_delivery(throttle: ThrottleRecord, nudge: NudgeRecord, at: float) -> None:
    """Record the claims just broken that a nudge has told of, if it told of any."""
    told = {finding_id: ClaimState(told=at) for line in nudge.lines for finding_id in line.just_broken}
    if told:
        throttle.claims = (throttle.claims or {}) | told
        throttle.breakage_nudges = [*throttle.breakage_nudges, at][-PER_DAY:]
