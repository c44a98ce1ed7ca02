"""What to show on the desktop, and when. `system/notifier.py` shows it."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from fusty.delivery.policy import day_of
from fusty.delivery.publisher import DesktopLine
from fusty.model import Level
from fusty.settings.schema import Desktop
from fusty.system.notifier import Notification
from fusty.text.words import plural, printable

_MOST_ROWS = 6


class DesktopMessage(Struct, frozen=True):
    """One notification, and the lines that it stands for, worst first."""

    title: str
    body: str
    lines: tuple[DesktopLine, ...]

    @property
    def notification(self) -> Notification:
        """What the desktop is given."""
        return Notification(self.title, self.body, is_urgent=self.lines[0].spoken.level == Level.URGENT)

    @property
    def snoozable(self) -> list[DesktopLine]:
        """The lines that its Snooze button answers. A loss cannot be snoozed."""
        return [line for line in self.lines if not line.is_loss]


def is_quiet(hours: str, now: float) -> bool:
    """Whether the local time lies within hours such as "22:00-08:00"."""
    if not hours:
        return False
    start, end = map(_hour_and_minute, hours.split("-"))
    local = datetime.fromtimestamp(now)
    moment = (local.hour, local.minute)
    if start <= end:
        return start <= moment < end
    return moment >= start or moment < end  # they run past midnight


def _hour_and_minute(clock: str) -> tuple[int, int]:
    hour, minute = clock.split(":")
    return int(hour), int(minute)


def message_for(
    waiting: Sequence[DesktopLine], *, shown_at: Sequence[float], settings: Desktop, now: float
) -> DesktopMessage | None:
    """Return one message for every line that may be shown now, if any may. `shown_at` has the times of earlier ones."""
    lines = [line for line in waiting if line.not_before <= now]
    shown_today = sum(day_of(at) == day_of(now) for at in shown_at)
    if shown_today >= settings.per_day:
        lines = [line for line in lines if line.is_loss]
    if not lines or is_quiet(settings.quiet_hours, now):
        return None
    # The worktrees of a repository say each thing once.
    distinct = {(line.throttle_key, line.spoken.id): line for line in lines}
    return _compose(sorted(distinct.values(), key=lambda line: -line.spoken.level))


def _compose(lines: list[DesktopLine]) -> DesktopMessage:
    """Return the message for these lines. If they are about several projects, each row names its own."""
    names = {line.scope.key: printable(line.scope.path.name) for line in lines}
    if len(names) == 1:
        title = f"fusty: {names[lines[0].scope.key]}"
        rows = [line.text for line in lines]
    else:
        title = f"fusty: {plural(len(names), 'project')} need attention"
        rows = [f"{names[line.scope.key]}: {line.text}" for line in lines]
    if len(rows) > _MOST_ROWS:
        kept = _MOST_ROWS - 1
        rows = [*rows[:kept], f"… and {len(rows) - kept} more."]
    body = "\n".join((*rows, "Run `fusty review` there."))
    return DesktopMessage(title, body, tuple(lines))
