"""What the daemon costs while it waits. This one takes over ten minutes."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from measure import PYTHON, Figure, cpu_seconds, resident, sandbox

IDLE_SECONDS = int(os.environ.get("FUSTY_IDLE_SECONDS", 600))
IMPORTS = "import watchdog.observers, apscheduler.schedulers.asyncio, tomlkit, desktop_notifier.backends.dbus"


def inotify_watches(pid: int) -> int:
    return sum(path.read_text().count("inotify wd:") for path in Path(f"/proc/{pid}/fdinfo").iterdir())


def stamps(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_ctime_ns) for path in folder.rglob("*") if path.name != "heartbeat"}


def figures() -> Iterator[Figure]:
    each = {}
    for count in (50, 500):
        with sandbox() as box:
            floor = box.peak_memory([PYTHON, "-c", IMPORTS])
            projects = box.watch("ctx/overgrown", count)
            with box.daemon() as daemon:
                box.settled(daemon)
                if not all(map(box.queued, projects)):
                    raise RuntimeError("a project has no nudge")
                each[count] = (resident(daemon.pid) / count, cpu_seconds(daemon.pid) * 1000 / count)
                if count == 500:
                    yield Figure("500 projects: inotify watches", inotify_watches(daemon.pid), "", 8192)
                    break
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
    for at, (name, unit) in enumerate((("memory", "MiB"), ("start-up work", "ms"))):
        yield Figure(f"500 projects: {name} for each", each[500][at], unit, 1, each[50][at], "at 50")


def soak(folder: Path, rounds: int) -> None:
    """Each round makes 1,000 events."""
    for _ in range(rounds):
        folder.mkdir()
        for number in range(334):
            (folder / f"{number}.md").write_text("# Theme\n")
        time.sleep(0.3)
        shutil.rmtree(folder)
