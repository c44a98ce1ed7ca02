"""Telling systemd how the daemon is doing. It is apart from `service_managers`, whose imports the daemon avoids."""

import contextlib
import os
import socket
from enum import Enum


class Status(Enum):
    """The messages of sd_notify(3) that the daemon sends."""

    READY = b"READY=1"
    ALIVE = b"WATCHDOG=1"
    RELOADING = b"RELOADING=1"
    STOPPING = b"STOPPING=1"


def send(status: Status) -> None:
    """Send the status if systemd started this process. It never waits and never fails."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    if address.startswith("@"):  # a name in the abstract namespace
        address = "\0" + address.removeprefix("@")
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        channel.sendto(status.value, address)
