"""The daemon's tasks: each runs after its debounce or by its deadline, and a slow one steps aside for the others."""

import contextlib
import heapq
import itertools
import logging
import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar

from msgspec import Struct

from fusty.errors import FustyError, explain
from fusty.system import threads

log = logging.getLogger("fusty")

# The wait after each failure in a row. The last one repeats.
_RETRY_SECONDS = (1, 2, 4, 8, 15)
# A task is overtaken only once it has been aside for this long, so that quick ones run in order and one at a time.
OVERTAKE_SECONDS = 0.25
MOST_RUNNING = 8
# The background does not start beside this many tasks, which keeps the other places for work that someone waits for.
MOST_RUNNING_FOR_BACKGROUND = 3

_step_aside: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "step_aside", default=contextlib.nullcontext
)


def aside() -> AbstractContextManager[None]:
    """Let other tasks run during a block that may be slow. Outside a task it does nothing.

    The block must touch nothing that other tasks change without a lock, and may not be nested in another.
    """
    return _step_aside.get()()


class _Task(Struct, frozen=True):
    key: Hashable
    work: Callable[[], object]
    number: int  # in the order of putting
    due: float
    deadline: float
    group: Hashable
    background: bool


class _Run(Struct):
    """A task that has started and not ended."""

    task: _Task
    started: float
    aside_since: float = math.inf  # infinite while it has the turn, or waits to get it back


class _Timetable:
    """Waiting tasks, in the order in which they are due and then as they were put."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, _Task] = {}
        self._heap: list[tuple[float, int, _Task]] = []  # it also has tasks that were since replaced or removed

    def add(self, task: _Task) -> None:
        self._tasks[task.key] = task
        heapq.heappush(self._heap, (task.due, task.number, task))
        if len(self._heap) > 2 * len(self._tasks):
            self._heap = sorted(entry for entry in self._heap if self._is_waiting(entry[-1]))

    def remove(self, key: Hashable) -> _Task | None:
        return self._tasks.pop(key, None)

    def first(self) -> _Task | None:
        while self._heap:
            task = self._heap[0][-1]
            if self._is_waiting(task):
                return task
            heapq.heappop(self._heap)
        return None

    def _is_waiting(self, task: _Task) -> bool:
        return self._tasks.get(task.key) is task


class TaskQueue:
    """Tasks by key, and the threads that run them. Any thread may put one.

    One task at a time has the turn, so tasks need no locks for what they share. A task gives the turn up only in an
    `aside` block.

    A task that fails with a FustyError or an OSError is tried again, since a full disk or a lock may pass. Any other
    exception is a bug: it is logged, and costs only that task.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._foreground = _Timetable()
        self._background = _Timetable()
        self._running: dict[Hashable, _Run] = {}  # by group
        self._held_back: dict[Hashable, _Task] = {}  # by key: those that wait for a task of their group to end
        self._failures: dict[Hashable, int] = {}
        self._numbers = itertools.count()
        self._changed = threading.Condition()
        self._turn = threading.Lock()
        self._stopping = False
        self._thread = threading.Thread(target=self._start_tasks_until_stopped, name="fusty-tasks", daemon=True)

    def put(
        self,
        key: Hashable,
        work: Callable[[], object],
        *,
        delay: float = 0,
        deadline: float | None = None,
        group: Hashable = None,
        background: bool = False,
    ) -> None:
        """Run the work after `delay` seconds, in place of any that is waiting under the same key.

        Putting a key again postpones it, but never past the earliest deadline that it was given, and never into the
        background. The deadline is in seconds from now, and is the delay unless it is given.

        Tasks of one `group`, which is the key unless it is given, never overlap. A task in the `background` starts
        only when no other is due.
        """
        now = self._clock()
        latest = now + (delay if deadline is None else deadline)
        with self._changed:
            old = self._remove(key)
            if old:
                latest = min(latest, old.deadline)
                background = background and old.background
            due = min(now + delay, latest)
            number = next(self._numbers)
            self._add(_Task(key, work, number, due=due, deadline=latest, group=group or key, background=background))
            if not old or due < old.due or background != old.background:
                self._changed.notify_all()

    def start(self) -> None:
        """Start running tasks."""
        threads.share_fairly()
        self._thread.start()

    def stop(self, patience: float) -> None:
        """Start no more tasks, and wait up to `patience` seconds for those that are running."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._running, patience)

    def is_stuck(self, seconds: float) -> bool:
        """Whether it starts no more tasks, or one task has been running for longer than this."""
        with self._changed:
            if self._stopping or not self._thread.is_alive():
                return True
            return any(self._clock() - run.started > seconds for run in self._running.values())

    # Choosing the next task. All of this holds `_changed`.

    def _add(self, task: _Task) -> None:
        timetable = self._background if task.background else self._foreground
        timetable.add(task)

    def _remove(self, key: Hashable) -> _Task | None:
        return self._foreground.remove(key) or self._background.remove(key) or self._held_back.pop(key, None)

    def _wait_for_task(self) -> _Run | None:
        """Wait until a task may start, and count it as running. Returns None once the queue is stopped."""
        with self._changed:
            while not self._stopping:
                now = self._clock()
                task = self._next_task(now)
                overtake_times = [run.aside_since + OVERTAKE_SECONDS for run in self._running.values()]
                start_at = max([task.due if task else math.inf, *overtake_times])
                if task and start_at <= now:
                    self._remove(task.key)
                    self._running[task.group] = _Run(task, started=now)
                    return self._running[task.group]
                self._changed.wait(None if start_at == math.inf else start_at - now)
        return None

    def _next_task(self, now: float) -> _Task | None:
        """Return the task that is next of those for which there is a place. It may not be due yet."""
        if len(self._running) >= MOST_RUNNING:
            return None
        foreground = self._first_free(self._foreground)
        if len(self._running) >= MOST_RUNNING_FOR_BACKGROUND:
            return foreground
        background = self._first_free(self._background)
        if foreground and background:
            return foreground if foreground.due <= max(now, background.due) else background
        return foreground or background

    def _first_free(self, timetable: _Timetable) -> _Task | None:
        """Return the first task whose group is not running, and hold back those before it."""
        while (task := timetable.first()) and task.group in self._running:
            timetable.remove(task.key)
            self._held_back[task.key] = task
        return task

    # Running one

    def _start_tasks_until_stopped(self) -> None:
        while run := self._wait_for_task():
            try:
                threading.Thread(target=self._run, args=(run,), name="fusty-worker", daemon=True).start()
            except RuntimeError:  # the system has no more threads to give
                self._run(run)

    def _run(self, run: _Run) -> None:
        _step_aside.set(lambda: self._without_turn(run))
        try:
            with self._turn:
                self._attempt(run.task)
        finally:
            self._end(run)

    @contextlib.contextmanager
    def _without_turn(self, run: _Run) -> Iterator[None]:
        self._turn.release()
        with self._changed:
            run.aside_since = self._clock()
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                run.aside_since = math.inf
            self._turn.acquire()

    def _attempt(self, task: _Task) -> None:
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
        self.put(task.key, task.work, delay=delay, group=task.group, background=task.background)

    def _end(self, run: _Run) -> None:
        group = run.task.group
        with self._changed:
            del self._running[group]
            for task in [task for task in self._held_back.values() if task.group == group]:
                self._add(self._held_back.pop(task.key))
            self._changed.notify_all()
