"""What the daemon costs while it waits. This one takes over ten minutes."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from measure import PYTHON, Figure, cpu_seconds, resident, sandbox

IDLE_SECONDS = int(os.environ.get("FUSTY_IDLE_SECONDS", 600))
IMPORTS = "import watchdog.observers, apscheduler.schedulers.asyncio, tomlkit, desktop_notifier.backends.dbus"


def stamps(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_ctime_ns) for path in folder.rglob("*") if path.name != "heartbeat"}


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        floor = box.peak_memory([PYTHON, "-c", IMPORTS])
        projects = box.watch("ctx/overgrown", 50)
        with box.nudging(projects) as daemon:
            yield Figure("daemon with 50 projects: memory", resident(daemon.pid), "MiB", 1.5, floor, "its imports")
            before, used = stamps(box.folder), cpu_seconds(daemon.pid)
            time.sleep(IDLE_SECONDS)
            share = (cpu_seconds(daemon.pid) - used) / IDLE_SECONDS * 100
            yield Figure(f"the same, idle for {IDLE_SECONDS} s: processor", share, "% of a core", 0.1)
            yield Figure("the same: files written, heartbeat aside", len(stamps(box.folder) - before), "", 0)
            sizes = []
            for rounds in (10, 100):
                soak(projects[0] / ".context/learnings", rounds)
                box.settled(daemon)
                sizes.append(resident(daemon.pid))
            yield Figure("memory after 100,000 more events", sizes[1], "MiB", 1.05, sizes[0], "before them")


def soak(folder: Path, rounds: int) -> None:
    """Each round makes 1,000 events."""
    for _ in range(rounds):
        folder.mkdir()
        for number in range(334):
            (folder / f"{number}.md").write_text("# Theme\n")
        time.sleep(0.3)
        shutil.rmtree(folder)
