"""How long a small project waits for `status` and a nudge while the daemon is busy with a large one."""

import os
import random
import shutil
import string
import time
from collections.abc import Iterator
from pathlib import Path

from measure import FUSTY, Figure, Sandbox, sandbox, wait_until

VANISHING = (1000, 10_000) if os.environ.get("FUSTY_LONG") else (1000,)
MOST_SECONDS = 5
PATIENCE_SECONDS = 600
HEAD_START_SECONDS = 1  # for the daemon to be at work on the large project
LINES_IN_A_NOTE = 5
WORDS_IN_A_LINE = 12
INSTRUCTIONS = "# Guide\n\nRun the tests before each commit.\n"


def write_notes(folder: Path, count: int) -> None:
    """Write notes that share no sentence."""
    chance = random.Random(folder.name)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(5000)]
    folder.mkdir(parents=True)
    for number in range(count):
        lines = [" ".join(chance.choices(words, k=WORDS_IN_A_LINE)) for _ in range(LINES_IN_A_NOTE)]
        (folder / f"{folder.name}-{number}.md").write_text(f"# {folder.name} {number}\n\n" + ".\n".join(lines))


def set_up(box: Sandbox, vanishing: int) -> tuple[Path, Path]:
    """Watch a small project, and a committed vault in which a third of the notes are in the folder `vanishing`."""
    small = box.folder / "small"
    small.mkdir()
    (small / "CLAUDE.md").write_text(INSTRUCTIONS)
    vault = box.folder / "vault"
    write_notes(vault / "vanishing", vanishing)
    write_notes(vault / "staying", 2 * vanishing)
    (vault / ".obsidian").mkdir()
    (vault / ".obsidian/app.json").write_text("{}")
    box.git(vault, "init", "-q")
    box.git(vault, "add", "-A")
    box.git(vault, "commit", "-qm", "Add the notes")
    for project in (small, vault):
        box.run([FUSTY, "add", project])
    return small, vault


def seconds_until_served(box: Sandbox, small: Path) -> float:
    """Run `status`, break a link, and wait for its nudge."""
    start = time.perf_counter()
    box.run([FUSTY, "status"], cwd=small)
    (small / "CLAUDE.md").write_text(f"{INSTRUCTIONS}\nSee [the steps](gone.md).\n")
    if not wait_until(lambda: box.queued(small), PATIENCE_SECONDS):
        raise RuntimeError("the small project got no nudge")
    return time.perf_counter() - start


def figures() -> Iterator[Figure]:
    for vanishing in VANISHING:
        with sandbox() as box:
            small, vault = set_up(box, vanishing)
            with box.daemon() as daemon:
                box.settled(daemon)
                shutil.rmtree(vault / "vanishing")
                time.sleep(HEAD_START_SECONDS)
                seconds = seconds_until_served(box, small)
                if not wait_until(lambda box=box, vault=vault: box.queued(vault), PATIENCE_SECONDS):
                    raise RuntimeError("the loss was not announced")
            yield Figure(f"status and a nudge while {vanishing:,} notes vanish", seconds, "s", MOST_SECONDS)
