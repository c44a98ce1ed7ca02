"""The desktop channel: what to show, and showing it without ever waiting long for the server."""

import asyncio
import contextlib
import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from fusty.checks import LOSS
from fusty.delivery.policy import day_of
from fusty.delivery.publisher import Notice
from fusty.model import Level
from fusty.settings.schema import Desktop
from fusty.text.words import plural, printable

_PATIENCE = 3
_MOST_ROWS = 6
# Importing html.escape would keep its table of entities, a third of a megabyte, in the daemon for good.
_MARKUP = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")


class Announcement(Struct, frozen=True):
    title: str
    body: str
    notices: tuple[Notice, ...]

    @property
    def snoozable(self) -> list[Notice]:
        return [notice for notice in self.notices if notice.line.check != LOSS]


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


def bus_address(environ: Mapping[str, str]) -> str:
    usual = f"{environ.get('XDG_RUNTIME_DIR', '/nonexistent')}/bus"
    return environ.get("DBUS_SESSION_BUS_ADDRESS") or (f"unix:path={usual}" if os.path.exists(usual) else "")


class Notifier:
    def __init__(self) -> None:
        self._notifier: Any = None

    @property
    def possible(self) -> bool:
        return sys.platform == "darwin" or bool(bus_address(os.environ))

    async def show(self, note: Announcement, on_snooze: Callable[[], None] | None = None) -> bool:
        """False if it was not shown, for whatever reason."""
        send = _by_osascript(note) if sys.platform == "darwin" else self._by_dbus(note, on_snooze)
        return await self._tried(send)

    async def answers(self) -> bool:
        """Whether a notification server is there, without showing anything."""
        return sys.platform == "darwin" or await self._tried(self._ask())

    async def _tried(self, attempt: Any) -> bool:
        try:
            if await asyncio.wait_for(attempt, _PATIENCE):
                return True
        except Exception as error:  # the bus libraries raise many kinds
            logging.getLogger("fusty").debug("the desktop did not answer: %r", error)
        self.close()
        return False

    def _connected(self) -> Any:
        from desktop_notifier import DesktopNotifier

        logging.getLogger("desktop_notifier").setLevel(logging.CRITICAL)  # no desktop is not an error
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = bus_address(os.environ)
        self._notifier = self._notifier or DesktopNotifier(app_name="fusty", app_icon=None)
        return self._notifier

    async def _ask(self) -> bool:
        await self._connected().get_capabilities()
        return True

    async def _by_dbus(self, note: Announcement, on_snooze: Callable[[], None] | None) -> bool:
        from desktop_notifier import Button, Urgency

        # The library returns an id even when it failed; only this callback tells.
        dispatched = asyncio.Event()
        await self._connected().send(
            title=note.title,
            message=note.body.translate(_MARKUP),
            urgency=Urgency.Critical if note.notices[0].line.level == Level.URGENT else Urgency.Normal,
            buttons=[Button("Snooze", on_pressed=on_snooze)] if on_snooze and note.snoozable else [],
            on_dispatched=dispatched.set,
        )
        return dispatched.is_set()

    def close(self) -> None:
        """A failed send leaks its connection, and one to a restarted bus stays broken."""
        if self._notifier:
            with contextlib.suppress(Exception):
                self._notifier._backend.bus.disconnect()
        self._notifier = None


async def _by_osascript(note: Announcement) -> bool:
    script = [word for line in _APPLESCRIPT for word in ("-e", line)]
    process = await asyncio.create_subprocess_exec("osascript", *script, note.title, note.body)
    return await process.wait() == 0
