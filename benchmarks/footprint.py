"""What the daemon costs while it waits, and whether it leaks. This one takes over ten minutes."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Daemon, Figure, cpu_seconds, resident, sandbox, settle

PROJECTS = 50
IDLE_SECONDS = int(os.environ.get("FUSTY_IDLE_SECONDS", 600))
MOST_IDLE_PERCENT = 0.1
FILES_IN_A_ROUND = 334
FIRST_ROUNDS = 10
LATER_ROUNDS = 100
MOST_GROWTH = 1.05


def stamps(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_ctime_ns) for path in folder.rglob("*") if path.name != "heartbeat"}


def memory_after(rounds: int, daemon: Daemon, folder: Path) -> float:
    """Fill and remove a watched folder so many times, and return the daemon's memory at rest, in MiB."""
    for _ in range(rounds):
        folder.mkdir()
        for number in range(FILES_IN_A_ROUND):
            (folder / f"{number}.md").write_text("# Theme\n")
        time.sleep(0.3)
        shutil.rmtree(folder)
    settle(daemon)
    return resident(daemon.pid)


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        projects = box.watch("ctx/overgrown", PROJECTS)
        with box.desktop() as screen, box.daemon() as daemon:
            box.settled(daemon, nudged=projects)
            before = stamps(box.folder)
            used = cpu_seconds(daemon.pid)
            time.sleep(IDLE_SECONDS)
            percent = 100 * (cpu_seconds(daemon.pid) - used) / IDLE_SECONDS
            name = f"{PROJECTS} projects and {screen}: idle for {IDLE_SECONDS} s"
            yield Figure(name, percent, "% of a core", MOST_IDLE_PERCENT)
            yield Figure("the same: files written, heartbeat aside", len(stamps(box.folder) - before), "", 0)

            # A project that is not in use would get no events.
            box.start_agent(projects[0])
            folder = projects[0] / ".context/learnings"
            at_rest = memory_after(0, daemon, folder)
            warm = memory_after(FIRST_ROUNDS, daemon, folder)
            last = memory_after(LATER_ROUNDS, daemon, folder)
    # The first bursts grow the heap to the size of the work. Only growth after them shows a leak.
    name = f"memory after {FIRST_ROUNDS * FILES_IN_A_ROUND:,} files come and go"
    yield Figure(name, warm, "MiB", baseline=at_rest, against="before them")
    name = f"memory after {LATER_ROUNDS * FILES_IN_A_ROUND:,} more"
    yield Figure(name, last, "MiB", MOST_GROWTH, warm, "before those")
