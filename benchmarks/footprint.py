"""What the daemon costs while it waits. This one takes over ten minutes."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import PYTHON, Figure, Sandbox, cpu_seconds, resident, sandbox

IDLE_SECONDS = int(os.environ.get("FUSTY_IDLE_SECONDS", 600))
IMPORTS = "import watchdog.observers, apscheduler.schedulers.asyncio, tomlkit, desktop_notifier.backends.dbus"
DESKTOP = Path(__file__).parents[1] / "tests/rigs/desktop.sh"


@contextlib.contextmanager
def desktop(box: Sandbox) -> Iterator[str]:
    """A daemon that has shown a notification is larger, so it gets a private desktop where one can be made."""
    if not all(map(shutil.which, ("dunst", "Xvfb", "dbus-daemon"))):
        yield "no desktop"
        return
    command = ("bash", DESKTOP, "sh", "-c", 'echo "$DBUS_SESSION_BUS_ADDRESS"; cat')
    with subprocess.Popen(command, env=box.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rig:
        if not rig.stdout or not (address := rig.stdout.readline().strip()):
            raise RuntimeError("the private desktop did not start")
        box.env["DBUS_SESSION_BUS_ADDRESS"] = address
        yield "a desktop"


def stamps(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_ctime_ns) for path in folder.rglob("*") if path.name != "heartbeat"}


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        floor = box.peak_memory([PYTHON, "-c", IMPORTS])
        projects = box.watch("ctx/overgrown", 50)
        with desktop(box) as screen, box.daemon() as daemon:
            box.settled(daemon, nudged=projects)
            yield Figure(f"50 projects and {screen}: memory", resident(daemon.pid), "MiB", 1.5, floor, "its imports")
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
