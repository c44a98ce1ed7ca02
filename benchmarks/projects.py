"""What many projects cost the daemon: threads and watches, a restart, and the processor while nothing happens."""

import math
import os
import time
from collections.abc import Iterator
from pathlib import Path

from fusty.settings.schema import DaemonSettings
from made_up import watched_projects
from measure import Daemon, Figure, Sandbox, cpu_seconds, sandbox, settle

MANY = 150
MOST = 500
RESTARTED = 100
MOST_THREADS = 64
USUAL_WATCH_LIMIT = 8192
MOST_IDLE_PERCENT = 0.2
MOST_SHARE_OF_FIRST_START = 0.25
# A shorter time might hold no rescan, which is the most work that an idle daemon does.
IDLE_SECONDS = float(os.environ.get("FUSTY_IDLE_SECONDS", DaemonSettings().rescan_seconds))


def threads(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/task"))


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def inotify_watches(pid: int) -> int:
    return sum(path.read_text().count("inotify wd:") for path in Path(f"/proc/{pid}/fdinfo").iterdir())


def holdings(box: Sandbox, daemon: Daemon, projects: list[Path]) -> Iterator[Figure]:
    """Yield what a daemon holds at rest, once an agent has started in every project and so asked for its watches."""
    box.settled(daemon, nudged=projects)
    for project in projects:
        box.start_agent(project)
    settle(daemon)
    name = f"{len(projects)} projects"
    yield Figure(f"{name}: threads", threads(daemon.pid), "", MOST_THREADS)
    yield Figure(f"{name}: descriptors", descriptors(daemon.pid), "")
    yield Figure(f"{name}: inotify watches", inotify_watches(daemon.pid), "", USUAL_WATCH_LIMIT)


def holdings_of_many() -> Iterator[Figure]:
    with sandbox() as box:
        projects = watched_projects(box, MANY)
        with box.daemon() as daemon:
            yield from holdings(box, daemon, projects)


def seconds_to_start(box: Sandbox, projects: list[Path]) -> float:
    """Return the processor time from a daemon's launch until it is at rest."""
    with box.daemon() as daemon:
        box.settled(daemon, nudged=projects)
        return cpu_seconds(daemon.pid)


def restart() -> Figure:
    with sandbox() as box:
        projects = watched_projects(box, RESTARTED)
        first = seconds_to_start(box, projects)
        again = seconds_to_start(box, projects)
    name = f"{RESTARTED} projects: restart, nothing changed"
    return Figure(name, again, "s", MOST_SHARE_OF_FIRST_START, first, "the first start")


def figures() -> Iterator[Figure]:
    """Yield every figure. To save time, the smaller daemons are measured while the largest is idle."""
    with sandbox() as box:
        projects = watched_projects(box, MOST)
        with box.daemon() as daemon:
            yield from holdings(box, daemon, projects)
            idle_since = time.monotonic()
            used = cpu_seconds(daemon.pid)

            yield from holdings_of_many()
            yield restart()

            elapsed = time.monotonic() - idle_since
            seconds = math.ceil(elapsed / IDLE_SECONDS) * IDLE_SECONDS
            time.sleep(seconds - elapsed)
            if daemon.poll() is not None:
                raise RuntimeError("the idle daemon has exited")
            percent = 100 * (cpu_seconds(daemon.pid) - used) / seconds
            yield Figure(f"{MOST} projects: idle for {seconds:.0f} s", percent, "% of a core", MOST_IDLE_PERCENT)
