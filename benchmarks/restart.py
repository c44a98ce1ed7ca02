"""What a restart costs the daemon when nothing has changed, beside its first start."""

import time
from collections.abc import Iterator

from fusty.settings.schema import DaemonSettings
from latency import wait_for_nudge
from made_up import LOG, watched_projects
from measure import Daemon, Figure, cpu_seconds, sandbox, settle

PROJECTS = 100
MOST_SHARE_OF_FIRST_START = 0.25


def seconds_to_start(daemon: Daemon) -> float:
    """Return a new daemon's processor time until it is at rest. That includes any work put off until its first tick."""
    time.sleep(DaemonSettings().tick_seconds)
    settle(daemon)
    return cpu_seconds(daemon.pid)


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        projects = watched_projects(box, PROJECTS)
        with box.daemon() as daemon:
            first = seconds_to_start(daemon)
        box.require_nudges(projects)
        with box.daemon() as daemon:
            again = seconds_to_start(daemon)
            # A daemon that had lost sight of its projects would be cheap too.
            wait_for_nudge(box, projects[-1], projects[-1] / LOG, "\n## 2026-04-01 One more lesson\n\nIt is new.\n")
    name = f"{PROJECTS} projects: restart, nothing changed"
    yield Figure(name, again, "s", MOST_SHARE_OF_FIRST_START, first, "the first start")
