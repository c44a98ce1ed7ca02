"""Showing a desktop notification, over D-Bus or with osascript, without ever waiting long for the server."""

import asyncio
import contextlib
import logging
import os
import shutil
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import Struct

from fusty.system import machine

log = logging.getLogger("fusty")

_PATIENCE_SECONDS = 3
# Importing html.escape would keep its table of entities, a third of a megabyte, in the daemon for good.
_ESCAPE_MARKUP = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# The words are passed as arguments, so that none of them can be read as script.
_OSASCRIPT = (
    "osascript",
    *("-e", "on run argv"),
    *("-e", "display notification (item 2 of argv) with title (item 1 of argv)"),
    *("-e", "end run"),
    "--",
)


class Notification(Struct, frozen=True):
    """What to show, as plain text."""

    title: str
    body: str
    is_urgent: bool = False


class Notifier:
    """The connection to the desktop. It is made on first use, and made again after any failure."""

    def __init__(self) -> None:
        self._connection: Any = None

    @property
    def possible(self) -> bool:
        """Whether there may be a desktop here at all."""
        return machine.IS_MACOS or bool(_bus_address())

    async def show(self, notification: Notification, on_snooze: Callable[[], None] | None = None) -> bool:
        """Show it, with a Snooze button if `on_snooze` is given. Returns False if it was not shown, for any reason."""
        if machine.IS_MACOS:
            return await self._succeeds(_show_by_osascript(notification))
        return await self._succeeds(self._show_by_dbus(notification, on_snooze))

    async def answers(self) -> bool:
        """Whether a notification server is there, without showing anything. On macOS, whether osascript is."""
        if machine.IS_MACOS:
            return shutil.which(_OSASCRIPT[0]) is not None
        return await self._succeeds(self._ping())

    def close(self) -> None:
        """Drop the connection. A failed send would leak it, and one to a restarted bus stays broken."""
        if self._connection:
            with contextlib.suppress(Exception):
                self._connection._backend.bus.disconnect()
        self._connection = None

    async def _succeeds(self, attempt: Awaitable[bool]) -> bool:
        """Whether the attempt comes back true in time. If it does not, the connection is dropped."""
        try:
            if await asyncio.wait_for(attempt, _PATIENCE_SECONDS):
                return True
        except Exception as error:  # the bus libraries raise many kinds
            log.debug("the desktop did not answer: %r", error)
        self.close()
        return False

    def _connect(self) -> Any:
        from desktop_notifier import DesktopNotifier

        logging.getLogger("desktop_notifier").setLevel(logging.CRITICAL)  # no desktop is not an error
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = _bus_address()
        if self._connection is None:
            self._connection = DesktopNotifier(app_name="fusty", app_icon=None)
        return self._connection

    async def _ping(self) -> bool:
        await self._connect().get_capabilities()
        return True

    async def _show_by_dbus(self, notification: Notification, on_snooze: Callable[[], None] | None) -> bool:
        from desktop_notifier import Button, Urgency

        # The library returns an id even when it failed; only this callback tells.
        dispatched = asyncio.Event()
        await self._connect().send(
            title=notification.title,
            message=notification.body.translate(_ESCAPE_MARKUP),
            urgency=Urgency.Critical if notification.is_urgent else Urgency.Normal,
            buttons=[Button("Snooze", on_pressed=on_snooze)] if on_snooze else [],
            on_dispatched=dispatched.set,
        )
        return dispatched.is_set()


def _bus_address() -> str:
    """Return the address of the session bus, or "" if there is none."""
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    runtime_folder = os.environ.get("XDG_RUNTIME_DIR", "/nonexistent")
    usual_socket = f"{runtime_folder}/bus"
    return f"unix:path={usual_socket}" if os.path.exists(usual_socket) else ""


async def _show_by_osascript(notification: Notification) -> bool:
    process = await asyncio.create_subprocess_exec(*_OSASCRIPT, notification.title, notification.body)
    try:
        return await process.wait() == 0
    except asyncio.CancelledError:  # it has run out of time
        process.kill()
        await process.wait()
        raise
