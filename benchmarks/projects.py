"""Whether a project costs the daemon more when there are 500 of them than when there are 50."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from measure import Figure, cpu_seconds, resident, sandbox, wait_until

MANY, FEW = 500, 50
USUAL_WATCH_LIMIT = 8192


def inotify_watches(pid: int) -> int:
    return sum(path.read_text().count("inotify wd:") for path in Path(f"/proc/{pid}/fdinfo").iterdir())


def caught_up(large: int, *small: int) -> bool:
    return cpu_seconds(large) >= sum(map(cpu_seconds, small))


def figures() -> Iterator[Figure]:
    """One daemon has 500 projects. Beside it, ten with 50 each start one after another.

    A core's speed drifts by more than the two sizes differ, so they share one core and spend its time in step.
    """
    core = {min(os.sched_getaffinity(0))}
    with ExitStack() as stack:
        boxes = [stack.enter_context(sandbox()) for _ in range(1 + MANY // FEW)]
        projects = [box.watch("ctx/overgrown", FEW if number else MANY) for number, box in enumerate(boxes)]
        daemons = []
        for box, own in zip(boxes, projects, strict=True):
            daemons.append(stack.enter_context(box.daemon()))
            os.sched_setaffinity(daemons[-1].pid, core)
            if len(own) == FEW:
                wait_until(partial(box.queued, own[-1]), 120)
                wait_until(partial(caught_up, *(daemon.pid for daemon in daemons)), 10)
        for box, daemon, own in zip(boxes, daemons, projects, strict=True):
            box.settled(daemon, nudged=own)
        large, *small = (daemon.pid for daemon in daemons)
        yield Figure("500 projects: inotify watches", inotify_watches(large), "", USUAL_WATCH_LIMIT)
        for name, unit, cost, scale in (("memory", "MiB", resident, 1), ("start-up work", "ms", cpu_seconds, 1000)):
            each, baseline = (total * scale / MANY for total in (cost(large), sum(map(cost, small))))
            yield Figure(f"500 projects: {name} for each", each, unit, 1, baseline, "at 50")
