"""The daemon's one worker: tasks run one at a time, each after its debounce or by its deadline."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

from msgspec import Struct

from fusty.errors import FustyError, explain

log = logging.getLogger("fusty")
_RETRY = 15


class _Task(Struct):
    work: Callable[[], object]
    due: float
    deadline: float


class TaskQueue:
    def __init__(self) -> None:
        self._tasks: dict[Hashable, _Task] = {}
        self._changed = threading.Condition()
        self._stopping = False
        self._busy_since: float | None = None
        self._thread = threading.Thread(target=self._run, name="fusty-worker", daemon=True)

    def put(self, key: Hashable, work: Callable[[], object], delay: float = 0, deadline: float | None = None) -> None:
        """Putting a key again postpones it, but never past the earliest deadline that it was given."""
        now = time.monotonic()
        with self._changed:
            old = self._tasks.get(key)
            latest = min(now + (delay if deadline is None else deadline), old.deadline if old else float("inf"))
            self._tasks[key] = task = _Task(work, min(now + delay, latest), latest)
            if not old or task.due < old.due:
                self._changed.notify()

    def start(self) -> None:
        self._thread.start()

    def stop(self, patience: float) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join(patience)

    def is_stuck(self, seconds: float) -> bool:
        since = self._busy_since
        return not self._thread.is_alive() or (since is not None and time.monotonic() - since > seconds)

    def _next(self) -> tuple[Hashable, _Task] | None:
        with self._changed:
            while not self._stopping:
                key = min(self._tasks, key=lambda key: self._tasks[key].due, default=None)
                wait = None if key is None else self._tasks[key].due - time.monotonic()
                if wait is not None and wait <= 0:
                    return key, self._tasks.pop(key)
                self._changed.wait(wait)
        return None

    def _run(self) -> None:
        failures: dict[Hashable, int] = {}
        while item := self._next():
            key, task = item
            self._busy_since = time.monotonic()
            try:
                task.work()
                failures.pop(key, None)
            except (FustyError, OSError) as error:
                log.warning("%s", explain(error))
                failures[key] = failures.get(key, 0) + 1
                self.put(key, task.work, min(2 ** min(failures[key] - 1, 4), _RETRY))
            except Exception:
                log.exception("%s failed", key)
            self._busy_since = None
