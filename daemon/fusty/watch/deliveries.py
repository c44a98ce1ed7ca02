"""When the daemon publishes without a scan, and when it hands a message to the desktop."""

import time
from collections.abc import Callable

from fusty.delivery.desktop import DesktopMessage
from fusty.delivery.publisher import PublishResult
from fusty.operations.refresh import Refresher
from fusty.watch import announcer
from fusty.watch.task_queue import TaskQueue

# Lines that turn up close together are shown as one message.
_GATHER_SECONDS = 1
_GATHER_DEADLINE_SECONDS = 10
# A message that was not shown is tried again after some ticks, plus longer than the notifier waits for an answer.
_RETRY_TICKS = 8
_RETRY_MARGIN_SECONDS = 4
_LONGEST_RETRY_SECONDS = 120


class Deliveries:
    """Remembers what each publish left to do, and does that when its time comes. It runs in tasks.

    `show` hands a message to the desktop without waiting, and is None where there is no desktop.
    """

    def __init__(self, refresher: Refresher, tasks: TaskQueue, show: Callable[[DesktopMessage], None] | None) -> None:
        self._refresher = refresher
        self._tasks = tasks
        self._show = show
        self._results: dict[str, PublishResult] = {}  # by throttle key
        self._desktop_free_at = 0.0

    def remember(self, results: dict[str, PublishResult]) -> None:
        """Take in the results of a publish, and plan a desktop message if they call for one."""
        self._results |= results
        if self._show and any(result.desktop_lines for result in results.values()):
            self._tasks.put("desktop", self._show_pending, delay=_GATHER_SECONDS, deadline=_GATHER_DEADLINE_SECONDS)

    def forget_all(self) -> None:
        """Drop every result, because some may be of scopes that are no longer watched."""
        self._results.clear()

    def publish_all(self) -> None:
        """Bring every slot up to date."""
        self.remember(self._refresher.publish())

    def collect_receipts(self) -> None:
        """Record what the hook has delivered, and bring the slots that this affects up to date."""
        self.remember(self._refresher.publish([]))

    def tick(self) -> None:
        """Publish and show whatever has become due through time alone."""
        now = time.time()
        due_keys = [key for key, result in self._results.items() if result.publish_again_at <= now]
        if due_keys:
            self.remember(self._refresher.publish(due_keys))
        self._show_pending()

    def on_shown(self, message: DesktopMessage) -> None:
        """Record that the desktop has shown a message, which frees it for the next."""
        self.remember(announcer.record_shown(self._refresher, message))
        self._desktop_free_at = 0

    def on_snoozed(self, message: DesktopMessage) -> None:
        """Act on a message's Snooze button."""
        self.remember(announcer.snooze(self._refresher, message))

    def _show_pending(self) -> None:
        """Hand the desktop what is waiting for it, unless an earlier message is under way or has just failed."""
        if not self._show or time.monotonic() < self._desktop_free_at:
            return
        if message := announcer.pending(self._refresher, self._results.values()):
            tick_seconds = self._refresher.config.settings.daemon.tick_seconds
            retry_seconds = min(_RETRY_TICKS * tick_seconds + _RETRY_MARGIN_SECONDS, _LONGEST_RETRY_SECONDS)
            self._desktop_free_at = time.monotonic() + retry_seconds
            self._show(message)
