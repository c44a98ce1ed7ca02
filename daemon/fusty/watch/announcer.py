"""What the desktop has been told, and what its snooze button does."""

from collections.abc import Iterable

from fusty.checks import LOSS
from fusty.delivery import desktop
from fusty.delivery.desktop import Announcement
from fusty.delivery.publisher import PublishResult
from fusty.operations.refresh import Refresher
from fusty.store.state import Answer, State


def pending(refresher: Refresher, results: Iterable[PublishResult]) -> Announcement | None:
    if not (notices := [notice for result in results for notice in result.notices]):
        return None
    with State(refresher.locations) as state:
        shown = state.desktop_times()
    return desktop.announcement(notices, shown, refresher.config.settings.desktop, refresher.clock())


def record_shown(refresher: Refresher, note: Announcement) -> dict[str, PublishResult]:
    with refresher.publisher() as publisher, publisher.state.db.transaction():
        state = publisher.state
        for notice in note.notices:
            throttle = state.throttle(notice.throttle_key)
            if line := throttle.lines.get(notice.line.id):
                line.desktop_level = max(line.desktop_level, notice.line.level)
                state.save_throttle(notice.throttle_key, throttle)
        if any(notice.line.check != LOSS for notice in note.notices):
            recent = [at for at in state.desktop_times() if abs(publisher.now - at) < 2 * 86400]
            state.save_desktop_times([*recent, publisher.now])
    return refresher.publish({notice.throttle_key for notice in note.notices})


def snooze(refresher: Refresher, note: Announcement) -> dict[str, PublishResult]:
    with refresher.publisher() as publisher:
        for notice in note.snoozable:
            days = refresher.config.layered(notice.scope.path).values.snooze_days
            throttle = publisher.state.throttle(notice.throttle_key)
            throttle.answers[notice.line.id] = Answer("snooze", publisher.now, publisher.now + days * 86400)
            publisher.state.save_throttle(notice.throttle_key, throttle)
        return publisher.publish({notice.throttle_key for notice in note.notices})
