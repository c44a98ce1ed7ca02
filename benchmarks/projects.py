"""What many projects cost the daemon: threads and watches, and the processor while nothing happens."""

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fusty.settings.schema import DaemonSettings
from made_up import watched_projects
from measure import Daemon, Figure, Meanwhile, Sandbox, cpu_seconds, in_background, sandbox, settle

COUNTS = (150, 500)
MOST_THREADS = 64
USUAL_WATCH_LIMIT = 8192
MOST_IDLE_PERCENT = 0.2
RESCAN_SECONDS = DaemonSettings().rescan_seconds


@dataclass(frozen=True)
class Crowd:
    """A daemon and its projects."""

    box: Sandbox
    daemon: Daemon
    projects: list[Path]


@contextlib.contextmanager
def running(count: int) -> Iterator[Crowd]:
    with sandbox() as box:
        projects = watched_projects(box, count)
        with box.daemon() as daemon:
            yield Crowd(box, daemon, projects)


def holdings(crowd: Crowd) -> Iterator[Figure]:
    """Yield what a daemon holds of the system's."""
    name = f"{len(crowd.projects)} projects"
    process = Path(f"/proc/{crowd.daemon.pid}")
    watches = sum(path.read_text().count("inotify wd:") for path in (process / "fdinfo").iterdir())
    yield Figure(f"{name}: threads", len(os.listdir(process / "task")), "", MOST_THREADS)
    yield Figure(f"{name}: descriptors", len(os.listdir(process / "fd")), "")
    yield Figure(f"{name}: inotify watches", watches, "", USUAL_WATCH_LIMIT)


def idle_percent(daemon: Daemon, first_rescan: float) -> float:
    """Return a daemon's share of a core over one period between rescans.

    Rescans are most of its idle work, and one can go on for many ticks. So the time before the first is not counted.
    """
    time.sleep(max(first_rescan - time.monotonic(), 0))
    used = cpu_seconds(daemon.pid)
    time.sleep(RESCAN_SECONDS)
    if daemon.poll() is not None:
        raise RuntimeError("the idle daemon has exited")
    return 100 * (cpu_seconds(daemon.pid) - used) / RESCAN_SECONDS


def figures() -> Iterator[Figure | Meanwhile]:
    with contextlib.ExitStack() as stack:
        crowds = [stack.enter_context(running(count)) for count in COUNTS]
        first_rescan = time.monotonic() + RESCAN_SECONDS
        daemons = [crowd.daemon for crowd in crowds]
        settle(*daemons)
        for crowd in crowds:
            crowd.box.require_nudges(crowd.projects)
            # The worst case, in which every project has asked for its watches.
            for project in crowd.projects:
                crowd.box.start_agent(project)
        settle(*daemons)
        for crowd in crowds:
            yield from holdings(crowd)

        percents = [in_background(idle_percent, daemon, first_rescan) for daemon in daemons]
        yield Meanwhile()
        for count, percent in zip(COUNTS, percents, strict=True):
            yield Figure(f"{count} projects: idle", percent.result(), "% of a core", MOST_IDLE_PERCENT)
