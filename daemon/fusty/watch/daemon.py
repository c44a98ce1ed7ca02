"""The daemon's main thread: signals, the heartbeat, the scheduler and the desktop. It never scans."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from datetime import UTC
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.interval import IntervalTrigger

from fusty.delivery.desktop import Announcement
from fusty.errors import FustyError
from fusty.store.state import State
from fusty.system import memory
from fusty.system.instance import Instance
from fusty.system.locations import Locations
from fusty.system.notifier import Notifier
from fusty.watch import logs
from fusty.watch.task_queue import TaskQueue
from fusty.watch.worker import Worker

log = logging.getLogger("fusty")
_AHEAD = 120
_BEAT = 20
_STUCK = 900
_HOUSEKEEPING = 3600


def run(locations: Locations, *, detached: bool) -> None:
    memory.economise()
    gc.set_threshold(5000, 10, 100)
    instance = Instance(locations)
    instance.hold()
    logs.start(locations, detached=detached)
    with contextlib.suppress(OSError), State(locations):
        pass  # state from a newer release is refused here, before anything is touched
    daemon = Daemon(locations, instance)
    asyncio.run(daemon.serve())
    if daemon.upgraded:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


class Daemon:
    def __init__(self, locations: Locations, instance: Instance) -> None:
        self.upgraded = False
        self._locations = locations
        self._instance = instance
        self._task_queue = TaskQueue()
        self._notifier = Notifier()
        self._worker = Worker(locations, self._task_queue, self._show if self._notifier.possible else None)
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._stopping = asyncio.Event()
        self._code = self._last_code = _code_stamp()
        self._failure: FustyError | None = None

    async def serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            self._loop.add_signal_handler(number, self._stopping.set)
        threading.excepthook = self._thread_died
        self._task_queue.put("begin", self._worker.begin)
        self._task_queue.put("housekeeping", self._worker.housekeep, 10)
        self._task_queue.start()
        self._scheduler.start()
        log.info("started (pid %d)", os.getpid())
        _tell_systemd("READY=1")
        try:
            await self._beat()
        finally:
            _tell_systemd("RELOADING=1" if self.upgraded else "STOPPING=1")
            self._scheduler.shutdown(wait=False)
            self._task_queue.stop(patience=3)
            self._notifier.close()
            if not self._failure:
                with contextlib.suppress(OSError):
                    self._locations.heartbeat.unlink()
            log.info("stopped")
        if self._failure:
            raise self._failure

    async def _beat(self) -> None:
        """Not a scheduled job, because those stop when the clock is set back."""
        offset, timing = 0.0, None
        while not self._stopping.is_set():
            jumped = abs(offset - (offset := time.time() - time.monotonic())) > 5
            if jumped and timing:
                self._task_queue.put("clock", partial(self._worker.reload, everything=True))
            if jumped or timing != self._worker.timing:
                timing = self._worker.timing
                self._plan_jobs()
            self._check_self()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), min(_BEAT, self._worker.timing.tick_seconds))

    def _plan_jobs(self) -> None:
        worker = self._worker
        jobs: dict[str, tuple[float, Callable[[], None]]] = {
            "tick": (worker.timing.tick_seconds, worker.tick),
            "rescan": (worker.timing.rescan_seconds, worker.rescan),
            "housekeeping": (_HOUSEKEEPING, worker.housekeep),
        }
        for name, (seconds, work) in jobs.items():
            trigger = IntervalTrigger(seconds=seconds, timezone=UTC)
            self._scheduler.add_job(self._hand_over, trigger, (name, work), id=name, replace_existing=True)

    async def _hand_over(self, name: str, work: Callable[[], None]) -> None:
        self._task_queue.put(name, work)

    def _check_self(self) -> None:
        try:
            self._instance.hold()
            if self._task_queue.is_stuck(_STUCK):
                raise FustyError("the daemon's worker is stuck", "It will be started again.")
            os.close(os.open(self._locations.heartbeat, os.O_RDONLY | os.O_CREAT, 0o600))
            os.utime(self._locations.heartbeat, (ahead := time.time() + _AHEAD, ahead))
        except FustyError as error:
            self._failure = error
            self._stopping.set()
        except OSError as error:
            log.warning("cannot write the heartbeat: %s", error)
        _tell_systemd("WATCHDOG=1")
        # Act only once an installer has finished: the same answer twice running.
        last, self._last_code = self._last_code, _code_stamp()
        if last == self._last_code != self._code:
            self.upgraded = last is not None
            log.info("fusty was %s", "upgraded, so it restarts" if self.upgraded else "uninstalled")
            self._stopping.set()

    def _thread_died(self, failure: threading.ExceptHookArgs) -> None:
        log.error("a thread died: %r", failure.exc_value)
        self._task_queue.put("watcher", self._restart_watcher, 0.5)

    def _restart_watcher(self) -> None:
        self._worker.watcher.restart()
        self._worker.tick()

    def _show(self, note: Announcement) -> None:
        asyncio.run_coroutine_threadsafe(self._announce(note), self._loop)

    async def _announce(self, note: Announcement) -> None:
        snooze = partial(self._task_queue.put, ("snooze", id(note)), partial(self._worker.snoozed, note))
        if await self._notifier.show(note.notification, snooze if note.snoozable else None):
            self._task_queue.put("shown", partial(self._worker.shown, note))


def _code_stamp() -> tuple[int, int] | None:
    try:
        status = os.stat(__file__)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _tell_systemd(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)
