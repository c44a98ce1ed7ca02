"""The daemon's main thread: signals, the heartbeat, the scheduler and the desktop. It never scans."""

import asyncio
import contextlib
import gc
import logging
import os
import threading
import time
from collections.abc import Callable
from datetime import UTC
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.interval import IntervalTrigger

from fusty.delivery.desktop import DesktopMessage
from fusty.errors import FustyError
from fusty.settings.schema import DaemonSettings
from fusty.store.state import State
from fusty.system import memory, processes, sd_notify, watching
from fusty.system.instance import DaemonLock
from fusty.system.locations import Locations
from fusty.system.notifier import Notifier
from fusty.system.sd_notify import Status
from fusty.watch import fingerprints, logs
from fusty.watch.task_queue import TaskQueue
from fusty.watch.worker import Worker

log = logging.getLogger("fusty")

_HEARTBEAT_SECONDS = 20
# The heartbeat is dated ahead, so that the shim can tell that the daemon is down by comparing two files' dates.
_HEARTBEAT_AHEAD_SECONDS = 120
_STUCK_SECONDS = 900
_STOP_PATIENCE_SECONDS = 3
_FIRST_HOUSEKEEPING_SECONDS = 10
_HOUSEKEEPING_SECONDS = 3600
_WATCHER_RESTART_SECONDS = 0.5
_CLOCK_JUMP_SECONDS = 5
_GC_THRESHOLDS = (5000, 10, 100)  # higher than Python's, since a scan makes many objects and few cycles


def run(locations: Locations, *, detached: bool) -> None:
    """Be the daemon until asked to stop. A `detached` one logs only to its file."""
    memory.share_one_heap()
    watching.raise_descriptor_limit()
    gc.set_threshold(*_GC_THRESHOLDS)
    lock = DaemonLock(locations)
    lock.hold()
    logs.start(locations, detached=detached)
    with contextlib.suppress(OSError), State(locations):
        pass  # state from a newer release is refused here, before anything is touched
    daemon = Daemon(locations, lock)
    asyncio.run(daemon.serve())
    if daemon.upgraded:
        processes.restart_self()


class _WallClock:
    """Compares the wall clock with the monotonic one."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def has_jumped(self) -> bool:
        """Whether it has jumped since the last call, as it does after sleep or when it is set."""
        offset = time.time() - time.monotonic()
        drift = abs(offset - self._offset)
        self._offset = offset
        return drift > _CLOCK_JUMP_SECONDS


class Daemon:
    """The event loop, which stays responsive by handing all work on files to the task queue."""

    def __init__(self, locations: Locations, lock: DaemonLock) -> None:
        self.upgraded = False
        self._locations = locations
        self._lock = lock
        self._tasks = TaskQueue()
        self._notifier = Notifier()
        self._worker = Worker(locations, self._tasks, show=self._show_soon if self._notifier.possible else None)
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._stopping = asyncio.Event()
        self._running_code = fingerprints.of_own_code()
        self._installed_code = self._running_code
        self._failure: FustyError | None = None

    async def serve(self) -> None:
        """Run until a signal, an upgrade or a failure ends it. A failure is raised once everything has stopped."""
        self._start()
        try:
            await self._beat_until_stopped()
        finally:
            self._stop()
        if self._failure:
            raise self._failure

    def _start(self) -> None:
        self._loop = asyncio.get_running_loop()
        processes.when_asked_to_stop(self._loop, self._stopping.set)
        threading.excepthook = self._on_thread_death
        self._tasks.put("begin", self._worker.begin)
        self._tasks.put("housekeeping", self._worker.housekeep, delay=_FIRST_HOUSEKEEPING_SECONDS)
        self._tasks.start()
        self._scheduler.start()
        log.info("started (pid %d)", os.getpid())
        sd_notify.send(Status.READY)

    def _stop(self) -> None:
        sd_notify.send(Status.RELOADING if self.upgraded else Status.STOPPING)
        self._scheduler.shutdown(wait=False)
        self._tasks.stop(patience=_STOP_PATIENCE_SECONDS)
        self._notifier.close()
        if not self._failure:  # otherwise the heartbeat may be another daemon's
            with contextlib.suppress(OSError):
                self._locations.heartbeat.unlink()
        log.info("stopped")

    def _on_thread_death(self, failure: threading.ExceptHookArgs) -> None:
        log.error("a thread died: %r", failure.exc_value)
        self._tasks.put("watcher", self._worker.restart_watcher, delay=_WATCHER_RESTART_SECONDS)

    # The heartbeat

    async def _beat_until_stopped(self) -> None:
        """Keep checking the clock and the daemon itself. A scheduled job would stop when the clock is set back."""
        clock = _WallClock()
        planned_timing = None
        while not self._stopping.is_set():
            timing = self._worker.timing
            clock_jumped = clock.has_jumped()
            if clock_jumped:
                self._tasks.put("clock", partial(self._worker.reload, everything=True))
            if clock_jumped or timing != planned_timing:
                self._plan_jobs(timing)
                planned_timing = timing
            self._beat()
            self._stop_if_code_changed()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), min(_HEARTBEAT_SECONDS, timing.tick_seconds))

    def _beat(self) -> None:
        """Show the shim and systemd that the daemon is alive, or stop if it has lost its lock or its worker."""
        try:
            self._lock.hold()
            if self._tasks.is_stuck(_STUCK_SECONDS):
                raise FustyError("the daemon's worker is stuck", "It will be started again.")
            self._write_heartbeat()
        except FustyError as error:
            self._failure = error
            self._stopping.set()
        except OSError as error:
            log.warning("cannot write the heartbeat: %s", error)
        sd_notify.send(Status.ALIVE)

    def _write_heartbeat(self) -> None:
        path = self._locations.heartbeat
        # Not `touch`, which would date it at now for a moment, and so tell the shim that the daemon is down.
        os.close(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600))
        ahead = time.time() + _HEARTBEAT_AHEAD_SECONDS
        os.utime(path, (ahead, ahead))

    def _stop_if_code_changed(self) -> None:
        """Stop once fusty has been upgraded or uninstalled."""
        installed = fingerprints.of_own_code()
        installer_has_finished = installed == self._installed_code  # the same answer twice running
        self._installed_code = installed
        if installer_has_finished and installed != self._running_code:
            self.upgraded = installed is not None
            log.info("fusty was %s", "upgraded, so it restarts" if self.upgraded else "uninstalled")
            self._stopping.set()

    # The scheduler

    def _plan_jobs(self, timing: DaemonSettings) -> None:
        """Schedule the recurring tasks afresh, counting from now."""
        self._every(timing.tick_seconds, "tick", self._worker.tick)
        self._every(timing.rescan_seconds, "rescan", self._worker.rescan)
        self._every(_HOUSEKEEPING_SECONDS, "housekeeping", self._worker.housekeep)

    def _every(self, seconds: float, name: str, work: Callable[[], None]) -> None:
        # A coroutine, because the scheduler would start a thread to run a plain function.
        async def put_task() -> None:
            self._tasks.put(name, work)

        trigger = IntervalTrigger(seconds=seconds, timezone=UTC)
        self._scheduler.add_job(put_task, trigger, id=name, replace_existing=True)

    # The desktop

    def _show_soon(self, message: DesktopMessage) -> None:
        """Have the event loop show a message. The worker thread calls this, and does not wait."""
        asyncio.run_coroutine_threadsafe(self._show(message), self._loop)

    async def _show(self, message: DesktopMessage) -> None:
        deliveries = self._worker.deliveries

        def on_snooze() -> None:
            self._tasks.put(("snooze", id(message)), partial(deliveries.on_snoozed, message))

        if await self._notifier.show(message.notification, on_snooze if message.snoozable else None):
            self._tasks.put("shown", partial(deliveries.on_shown, message))
