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

from fusty.delivery.desktop import Announcement, Notifier
from fusty.errors import FustyError
from fusty.store.state import State
from fusty.system import memory
from fusty.system.instance import Instance
from fusty.system.locations import Places
from fusty.watch import logs
from fusty.watch.task_queue import Agenda
from fusty.watch.worker import Keeper

log = logging.getLogger("fusty")
_AHEAD = 120
_BEAT = 20
_STUCK = 900
_HOUSEKEEPING = 3600


def run(places: Places, *, detached: bool) -> None:
    memory.economise()
    gc.set_threshold(5000, 10, 100)
    instance = Instance(places)
    instance.hold()
    logs.start(places, detached=detached)
    with contextlib.suppress(OSError), State(places):
        pass  # state from a newer release is refused here, before anything is touched
    daemon = Daemon(places, instance)
    asyncio.run(daemon.serve())
    if daemon.upgraded:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


class Daemon:
    def __init__(self, places: Places, instance: Instance) -> None:
        self.upgraded = False
        self._places = places
        self._instance = instance
        self._agenda = Agenda()
        self._notifier = Notifier()
        self._keeper = Keeper(places, self._agenda, self._show if self._notifier.possible else None)
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._stopping = asyncio.Event()
        self._code = self._last_code = _code_stamp()
        self._failure: FustyError | None = None

    async def serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            self._loop.add_signal_handler(number, self._stopping.set)
        threading.excepthook = self._thread_died
        self._agenda.put("begin", self._keeper.begin)
        self._agenda.put("housekeeping", self._keeper.housekeep, 10)
        self._agenda.start()
        self._scheduler.start()
        log.info("started (pid %d)", os.getpid())
        _tell_systemd("READY=1")
        try:
            await self._beat()
        finally:
            _tell_systemd("RELOADING=1" if self.upgraded else "STOPPING=1")
            self._scheduler.shutdown(wait=False)
            self._agenda.stop(patience=3)
            self._notifier.close()
            if not self._failure:
                with contextlib.suppress(OSError):
                    self._places.heartbeat.unlink()
            log.info("stopped")
        if self._failure:
            raise self._failure

    async def _beat(self) -> None:
        """Not a scheduled job, because those stop when the clock is set back."""
        offset, timing = 0.0, None
        while not self._stopping.is_set():
            jumped = abs(offset - (offset := time.time() - time.monotonic())) > 5
            if jumped and timing:
                self._agenda.put("clock", partial(self._keeper.reload, everything=True))
            if jumped or timing != self._keeper.timing:
                timing = self._keeper.timing
                self._plan_jobs()
            self._check_self()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), min(_BEAT, self._keeper.timing.tick_seconds))

    def _plan_jobs(self) -> None:
        keeper = self._keeper
        jobs: dict[str, tuple[float, Callable[[], None]]] = {
            "tick": (keeper.timing.tick_seconds, keeper.tick),
            "rescan": (keeper.timing.rescan_seconds, keeper.rescan),
            "housekeeping": (_HOUSEKEEPING, keeper.housekeep),
        }
        for name, (seconds, work) in jobs.items():
            trigger = IntervalTrigger(seconds=seconds, timezone=UTC)
            self._scheduler.add_job(self._hand_over, trigger, (name, work), id=name, replace_existing=True)

    async def _hand_over(self, name: str, work: Callable[[], None]) -> None:
        self._agenda.put(name, work)

    def _check_self(self) -> None:
        try:
            self._instance.hold()
            if self._agenda.is_stuck(_STUCK):
                raise FustyError("the daemon's worker is stuck", "It will be started again.")
            os.close(os.open(self._places.heartbeat, os.O_RDONLY | os.O_CREAT, 0o600))
            os.utime(self._places.heartbeat, (ahead := time.time() + _AHEAD, ahead))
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
        self._agenda.put("watcher", self._restart_watcher, 0.5)

    def _restart_watcher(self) -> None:
        self._keeper.watcher.restart()
        self._keeper.tick()

    def _show(self, note: Announcement) -> None:
        asyncio.run_coroutine_threadsafe(self._announce(note), self._loop)

    async def _announce(self, note: Announcement) -> None:
        if await self._notifier.show(
            note, lambda: self._agenda.put(("snooze", id(note)), partial(self._keeper.snoozed, note))
        ):
            self._agenda.put("shown", partial(self._keeper.shown, note))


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
