"""Whether a project costs the daemon more when there are 500 of them than when there are 50."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measure import Figure, cpu_seconds, resident, sandbox

USUAL_WATCH_LIMIT = 8192


class Cost(NamedTuple):
    memory: float  # MiB for each project
    work: float  # processor ms for each project
    watches: int


def inotify_watches(pid: int) -> int:
    return sum(path.read_text().count("inotify wd:") for path in Path(f"/proc/{pid}/fdinfo").iterdir())


def cost(count: int) -> Cost:
    with sandbox() as box, box.nudging(box.watch("ctx/overgrown", count)) as daemon:
        return Cost(resident(daemon.pid) / count, cpu_seconds(daemon.pid) * 1000 / count, inotify_watches(daemon.pid))


def figures() -> Iterator[Figure]:
    # The sizes take turns, because a machine's speed drifts by more than the difference between them.
    few, many = zip(*((cost(50), cost(500)) for _ in range(3)), strict=True)
    small, large = (Cost(*map(median, zip(*costs, strict=True))) for costs in (few, many))
    yield Figure("500 projects: inotify watches", large.watches, "", USUAL_WATCH_LIMIT)
    yield Figure("500 projects: memory for each", large.memory, "MiB", 1, small.memory, "at 50")
    yield Figure("500 projects: start-up work for each", large.work, "ms", 1, small.work, "at 50")
