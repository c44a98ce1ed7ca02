"""What the desktop has been told, and what its Snooze button does."""

from collections.abc import Iterable

from fusty.delivery import desktop
from fusty.delivery.desktop import DesktopMessage
from fusty.delivery.publisher import PublishResult
from fusty.operations.refresh import Refresher
from fusty.store.state import DAY_SECONDS, Answer, State

_KEEP_TIMES_SECONDS = 2 * DAY_SECONDS


def pending(refresher: Refresher, results: Iterable[PublishResult]) -> DesktopMessage | None:
    """Return the message that the desktop should show now, if there is one."""
    waiting = [line for result in results for line in result.desktop_lines]
    if not waiting:
        return None
    with State(refresher.locations) as state:
        shown_at = state.desktop_times()
    settings = refresher.config.settings.desktop
    return desktop.message_for(waiting, shown_at=shown_at, settings=settings, now=refresher.clock())


def record_shown(refresher: Refresher, message: DesktopMessage) -> dict[str, PublishResult]:
    """Record that the desktop has shown a message, so that its lines are not shown again, and publish."""
    with refresher.publisher() as publisher, publisher.state.db.transaction():
        state = publisher.state
        for line in message.lines:
            throttle = state.throttle(line.throttle_key)
            if line_state := throttle.lines.get(line.spoken.id):
                line_state.desktop_level = max(line_state.desktop_level, line.spoken.level)
                state.save_throttle(line.throttle_key, throttle)
        # Losses alone do not count against the daily limit.
        if not all(line.is_loss for line in message.lines):
            recent = [at for at in state.desktop_times() if abs(publisher.now - at) < _KEEP_TIMES_SECONDS]
            state.save_desktop_times([*recent, publisher.now])
    return refresher.publish({line.throttle_key for line in message.lines})


def snooze(refresher: Refresher, message: DesktopMessage) -> dict[str, PublishResult]:
    """Snooze a message's lines, each for as long as its project's settings say, and publish."""
    with refresher.publisher() as publisher:
        for line in message.snoozable:
            days = refresher.config.layered(line.scope.path).values.snooze_days
            until = publisher.now + days * DAY_SECONDS
            throttle = publisher.state.throttle(line.throttle_key)
            throttle.answers[line.spoken.id] = Answer("snooze", at=publisher.now, until=until)
            publisher.state.save_throttle(line.throttle_key, throttle)
        return publisher.publish({line.throttle_key for line in message.lines})
