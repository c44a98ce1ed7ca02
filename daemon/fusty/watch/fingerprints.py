"""Cheap values that the daemon compares from time to time, to notice changes that no event may tell of."""

import contextlib
import os
import time
from collections.abc import Iterable
from datetime import date
from pathlib import Path

import fusty
from fusty.delivery.queue import Queue
from fusty.store.state import State
from fusty.system.locations import Locations


def of_storage(locations: Locations) -> object:
    """Return a value that changes when the database, the shim or one of their folders is deleted or replaced."""
    queue = Queue(locations)
    folders = (queue.receipts, queue.shared, queue.projects, locations.visits, locations.summary)
    paths = (State.path(locations), locations.shim, *folders)
    with contextlib.suppress(OSError), State(locations) as state:
        # Inodes are reused, so the database is also asked whether it is the one that was here.
        first_used = state.first_used()
        if not first_used:
            first_used = time.time()
            state.save_first_used(first_used)
        return first_used, [path.stat().st_ino for path in paths]
    return None


def of_files(paths: Iterable[Path]) -> object:
    """Return a value that changes when any of the files is written, replaced, made or deleted."""
    statuses = [path.stat() for path in paths if path.exists()]
    return [(status.st_ctime_ns, status.st_ino) for status in statuses]


def of_day() -> object:
    """Return a value that changes at midnight, and with the time zone."""
    return date.today(), time.timezone


def of_own_code() -> object:
    """Return a value that changes when fusty is upgraded, or None if it is not installed."""
    try:
        status = os.stat(fusty.__file__)  # the one file that no later release can have moved
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
