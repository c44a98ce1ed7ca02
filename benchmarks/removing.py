"""Whether the cost of removing notes from a watched vault, and of restoring them, follows their number."""

import json
import random
import resource
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from measure import FUSTY, Figure, Sandbox, corpus, cpu_seconds, sandbox, wait_until

FEW = 300
MANY = 3000
# Ten times the work, with room for the machine's drift. A cost that grew with the square would be a hundred times.
MOST_TIMES = 15
# Longer than the daemon waits to update the search index, and shorter than it waits to look at an open alarm again.
QUIET_SECONDS = 7
QUIET_CPU_SECONDS = 0.05
PARAGRAPHS = 4
WORDS_IN_PARAGRAPH = 40


class Prose:
    """Seeded text in which words follow one another as they do in the corpus. Mere copies of a note would excuse it."""

    def __init__(self) -> None:
        notes = sorted((corpus() / "pyrite/project-kb").rglob("*.md"))
        self._words = [word for note in notes for word in note.read_text().split() if word.isalpha()]
        self._followers: dict[str, list[str]] = defaultdict(list)
        for word, follower in pairwise(self._words):
            self._followers[word].append(follower)
        self._random = random.Random(1)

    def paragraph(self) -> str:
        """Return a new paragraph."""
        words = [self._random.choice(self._words)]
        while len(words) < WORDS_IN_PARAGRAPH:
            words.append(self._random.choice(self._followers[words[-1]] or self._words))
        return " ".join(words) + "."


def make_vault(box: Sandbox, count: int) -> Path:
    """Return a committed vault with `count` notes in each of kept/ and removed/. The branch `without` has kept/."""
    vault = box.folder / "vault"
    prose = Prose()
    for folder in (".obsidian", "kept", "removed"):
        (vault / folder).mkdir(parents=True)
    (vault / ".obsidian/app.json").write_text("{}\n")
    for folder in ("kept", "removed"):
        for number in range(count):
            body = "\n\n".join(prose.paragraph() for _ in range(PARAGRAPHS))
            link = f"[[{folder}-{(number + 1) % count}]]"
            (vault / folder / f"{folder}-{number}.md").write_text(f"# Note {folder} {number}\n\n{body}\n\n{link}\n")
    box.git(vault, "init", "--initial-branch=without")
    box.git(vault, "add", ".obsidian", "kept")
    box.git(vault, "commit", "--message=Add the notes that stay")
    box.git(vault, "switch", "--create", "main")
    box.git(vault, "add", "removed")
    box.git(vault, "commit", "--message=Add the notes that go")
    return vault


def has_worked(pid: int, used: float) -> bool:
    """Whether a process has done more than next to nothing since it had used this many seconds."""
    return cpu_seconds(pid) - used > QUIET_CPU_SECONDS


def daemon_cost(pid: int, action: Callable[[], object] = lambda: None) -> float:
    """Return the processor seconds that the daemon and its children spend from an action until they are quiet."""
    start = cpu_seconds(pid)
    action()
    used = cpu_seconds(pid)
    while wait_until(partial(has_worked, pid, used), QUIET_SECONDS):
        used = cpu_seconds(pid)
    return cpu_seconds(pid) - start


def command_cost(box: Sandbox, vault: Path, *arguments: str) -> float:
    """Return the processor seconds that a command of fusty's takes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    box.run([FUSTY, *arguments], vault)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def has_alarm(box: Sandbox, vault: Path) -> bool:
    """Whether the daemon has raised a loss."""
    findings = json.loads(box.run([FUSTY, "status", "--format", "json"], vault))["findings"]
    return any(finding["check"] == "knowledge-lost" for finding in findings)


def costs(count: int) -> dict[str, float]:
    """Return the processor seconds of each step for this many notes. A step that does the wrong thing is an error."""
    seconds = {}
    with sandbox() as box:
        vault = make_vault(box, count)
        box.run([FUSTY, "add", vault])
        with box.daemon() as daemon:
            daemon_cost(daemon.pid)
            seconds["a branch switch"] = daemon_cost(daemon.pid, lambda: box.git(vault, "switch", "without"))
            if has_alarm(box, vault):
                raise RuntimeError(f"switching away from {count} notes raised a loss")
            daemon_cost(daemon.pid, lambda: box.git(vault, "switch", "main"))
            seconds["rm"] = daemon_cost(daemon.pid, lambda: shutil.rmtree(vault / "removed"))
            if not has_alarm(box, vault):
                raise RuntimeError(f"removing {count} notes raised no loss")
        seconds["restore --lost"] = command_cost(box, vault, "restore", "--lost", "--yes")
        if box.git(vault, "status", "--porcelain"):
            raise RuntimeError(f"the {count} notes did not all come back as they were")
    return seconds


def figures() -> Iterator[Figure]:
    """Yield the cost of each step for many notes, beside that for few."""
    few = costs(FEW)
    for step, seconds in costs(MANY).items():
        yield Figure(f"{MANY:,} notes: {step}", seconds, "s", MOST_TIMES, few[step], f"{FEW} notes")
