"""The desktop channel: what to show, and showing it without ever waiting long for the server."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from fusty.checks import LOSS
from fusty.delivery.policy import day_of
from fusty.delivery.publisher import Notice
from fusty.model import Level
from fusty.settings.schema import Desktop
from fusty.system.notifier import Notification
from fusty.text.words import plural, printable

_MOST_ROWS = 6


class Announcement(Struct, frozen=True):
    title: str
    body: str
    notices: tuple[Notice, ...]

    @property
    def snoozable(self) -> list[Notice]:
        return [notice for notice in self.notices if notice.line.check != LOSS]

    @property
    def notification(self) -> Notification:
        return Notification(self.title, self.body, is_urgent=self.notices[0].line.level == Level.URGENT)


def is_quiet(hours: str, now: float) -> bool:
    if not hours:
        return False
    start, end = (tuple(map(int, clock.split(":"))) for clock in hours.split("-"))
    moment = datetime.fromtimestamp(now).timetuple()[3:5]
    return start <= moment < end if start <= end else not end <= moment < start


def announcement(
    notices: Sequence[Notice], shown: Sequence[float], settings: Desktop, now: float
) -> Announcement | None:
    """One notification for everything that is waiting. `shown` holds the times of earlier ones."""
    spent = sum(day_of(at) == day_of(now) for at in shown) >= settings.per_day
    ready = {
        (notice.throttle_key, notice.line.id): notice  # worktrees say it once
        for notice in notices
        if notice.not_before <= now and (not spent or notice.line.check == LOSS)
    }
    if not ready or is_quiet(settings.quiet_hours, now):
        return None
    chosen = sorted(ready.values(), key=lambda notice: -notice.line.level)
    names = {notice.scope.key: printable(notice.scope.path.name) for notice in chosen}
    if len(names) == 1:
        title, rows = f"fusty: {names[chosen[0].scope.key]}", [notice.line.text for notice in chosen]
    else:
        title = f"fusty: {plural(len(names), 'project')} need attention"
        rows = [f"{names[notice.scope.key]}: {notice.line.text}" for notice in chosen]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS - 1 :] = [f"… and {len(rows) - _MOST_ROWS + 1} more."]
    return Announcement(title, "\n".join((*rows, "Run `fusty review` there.")), tuple(chosen))
