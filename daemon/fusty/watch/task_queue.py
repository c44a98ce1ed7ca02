"""The daemon's worker thread: tasks run one at a time, each after its debounce or by its deadline."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

from msgspec import Struct

from fusty.errors import FustyError, explain

log = logging.getLogger("fusty")

# The wait after each failure in a row. The last one repeats.
_RETRY_SECONDS = (1, 2, 4, 8, 15)


class _Task(Struct, frozen=True):
    key: Hashable
    work: Callable[[], object]
    due: float
    deadline: float


class TaskQueue:
    """Tasks by key, and the thread that runs them. Any thread may put one.

    A task that fails with a FustyError or an OSError is tried again, since a full disk or a lock may pass. Any other
    exception is a bug: it is logged, and costs only that task.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._tasks: dict[Hashable, _Task] = {}
        self._failures: dict[Hashable, int] = {}
        self._changed = threading.Condition()
        self._stopping = False
        self._busy_since: float | None = None
        self._thread = threading.Thread(target=self._run_until_stopped, name="fusty-worker", daemon=True)

    def put(
        self, key: Hashable, work: Callable[[], object], *, delay: float = 0, deadline: float | None = None
    ) -> None:
        """Run the work after `delay` seconds, in place of any that is waiting under the same key.

        Putting a key again postpones it, but never past the earliest deadline that it was given. The deadline is in
        seconds from now, and is the delay unless it is given.
        """
        now = self._clock()
        latest = now + (delay if deadline is None else deadline)
        with self._changed:
            old = self._tasks.get(key)
            if old:
                latest = min(latest, old.deadline)
            task = _Task(key, work, due=min(now + delay, latest), deadline=latest)
            self._tasks[key] = task
            if not old or task.due < old.due:
                self._changed.notify()

    def start(self) -> None:
        """Start running tasks."""
        self._thread.start()

    def stop(self, patience: float) -> None:
        """Run no more tasks, and wait up to `patience` seconds for the one that is running."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join(patience)

    def is_stuck(self, seconds: float) -> bool:
        """Whether the thread has died, or one task has been running for longer than this."""
        if not self._thread.is_alive():
            return True
        busy_since = self._busy_since
        return busy_since is not None and self._clock() - busy_since > seconds

    def _run_until_stopped(self) -> None:
        while task := self._wait_for_task():
            self._busy_since = self._clock()
            self._run(task)
            self._busy_since = None

    def _wait_for_task(self) -> _Task | None:
        """Wait until a task is due and take it off the queue. Returns None once the queue is stopped."""
        with self._changed:
            while not self._stopping:
                if not self._tasks:
                    self._changed.wait()
                    continue
                first = min(self._tasks.values(), key=lambda task: task.due)
                seconds_left = first.due - self._clock()
                if seconds_left <= 0:
                    return self._tasks.pop(first.key)
                self._changed.wait(seconds_left)
        return None

    def _run(self, task: _Task) -> None:
        try:
            task.work()
        except (FustyError, OSError) as error:
            log.warning("%s", explain(error))
            self._retry(task)
        except Exception:
            log.exception("%s failed", task.key)
        else:
            self._failures.pop(task.key, None)

    def _retry(self, task: _Task) -> None:
        earlier_failures = self._failures.get(task.key, 0)
        self._failures[task.key] = earlier_failures + 1
        delay = _RETRY_SECONDS[min(earlier_failures, len(_RETRY_SECONDS) - 1)]
        self.put(task.key, task.work, delay=delay)
