"""`fusty why`: the setting behind each finding, when it was last told, and when it will speak."""

from msgspec import Struct

from fusty.delivery import policy
from fusty.delivery.lines import NudgeLine
from fusty.delivery.policy import Verdict
from fusty.model import Finding
from fusty.operations.project_status import (
    ProjectLine,
    ProjectStatus,
    line_alone,
    pretended_statuses,
    require_lines_named,
    statuses_for,
)
from fusty.operations.session import Session
from fusty.operations.targets import scopes_for

# A finding gives these limits in days, which would be misread as the setting's value.
_SETTINGS_IN_MONTHS = ("limits.knowledge_months",)


class SettingInForce(Struct, frozen=True):
    """The setting that a finding was judged by."""

    name: str
    value: int | None  # None if the finding does not tell it
    source: str


class Timing(Struct, frozen=True):
    """When a line was last told, and whether it may speak now."""

    last_told: float | None
    times_told: int
    verdict: Verdict | None  # None in a place that is not watched, where nothing speaks


def lines_to_explain(session: Session, name: str | None) -> list[ProjectLine]:
    """Return the lines of a finding or a check or, with no name, every line here. The worst come first."""
    if session.pretended_day:
        statuses = pretended_statuses(session.refresher, scopes_for(session))
    else:
        statuses = statuses_for(session)
    if name:
        lines = require_lines_named(statuses, name)
    else:
        lines = [ProjectLine(status, line) for status in statuses for line in _every_line(status)]
    return sorted(lines, key=lambda item: -item.line.level)


def _every_line(status: ProjectStatus) -> list[NudgeLine]:
    """Return its lines, and a line for each finding that left its own by being answered alone."""
    lines = status.lines
    listed = {finding.id for line in lines for finding in line.findings}
    covered = status.answered_ids
    answered = [finding for finding in status.scan.findings if finding.id in covered]
    return lines + [line_alone(finding) for finding in answered if finding.id not in listed]


def timing_of(item: ProjectLine) -> Timing:
    """Return the timing of a line. One finding taken from a longer line has that line's, unless it has an answer."""
    status = item.status
    throttle = status.policy.throttle
    whole_line = status.line_of(item.line.first)
    answered_id = status.answered_ids.get(item.line.id, item.line.id)
    answer = throttle.answers.get(answered_id) or throttle.answers.get(whole_line.id)
    if not status.watched:
        verdict = None
    elif answer:
        verdict = policy.answered(answer)
    else:
        verdict = status.policy.judge(whole_line)
    history = throttle.lines.get(whole_line.id)
    if history and history.delivered:
        return Timing(last_told=history.delivered, times_told=history.times, verdict=verdict)
    return Timing(last_told=None, times_told=0, verdict=verdict)


def setting_behind(status: ProjectStatus, finding: Finding) -> SettingInForce | None:
    """Return the setting that the finding was judged by, if there is one."""
    snapshot = status.scan.snapshot_of(finding)
    if not finding.setting or not snapshot:
        return None
    value = None if finding.setting in _SETTINGS_IN_MONTHS else finding.limit
    return SettingInForce(name=finding.setting, value=value, source=snapshot.settings.source_of(finding.setting))
