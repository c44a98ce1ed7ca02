"""What a person waits for, and the daemon's memory, beside the first release.

Each release has a home of its own with the same projects in it. Both daemons run all the while, and the two take turns.
"""

import contextlib
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import made_up
from first_release import RELEASE, release_command
from latency import wait_for_nudge
from measure import FUSTY, Daemon, Figure, Sandbox, in_turns, resident, sandbox, settle

PROJECTS = 50
NOTES = 600
MOST_TIMES_THE_MEMORY = 1.2
AS_RELEASED = 1
HOOK_RUNS = 500
COMMAND_RUNS = 40
EDITS = 20


@dataclass(frozen=True)
class Side:
    """One release at work. Only the project in use has no finding."""

    box: Sandbox
    daemon: Daemon
    screen: str
    in_use: Path
    others: list[Path]

    def prompt(self) -> None:
        """Run the hook, which must have nothing to say."""
        if self.box.run(self.box.hook(), self.in_use):
            raise RuntimeError("the idle hook spoke")

    def command(self, *arguments: str, expecting: str, folder: Path | None = None) -> None:
        """Run a command, which must print the expected text."""
        if expecting not in self.box.run([self.box.fusty, *arguments], folder or self.in_use):
            raise RuntimeError(f"{self.box.fusty} {arguments} did not print {expecting!r}")


@contextlib.contextmanager
def running(fusty: str) -> Iterator[Side]:
    with sandbox(fusty) as box:
        *others, in_use = made_up.watched_projects(box, PROJECTS)
        (in_use / made_up.LOG).unlink()
        with box.desktop() as screen, box.daemon() as daemon:
            yield Side(box, daemon, screen, in_use, others)


def compared(name: str, values: list[float], unit: str = "ms", target: float = AS_RELEASED) -> Figure:
    """Return today's value beside the release's."""
    today, released = values
    return Figure(name, today, unit, target, released, RELEASE)


def edit_to_nudge(sides: list[Side]) -> list[float]:
    """Return each side's median time in ms from a broken link being written until the queued nudge counts it."""
    waits: list[list[float]] = [[] for _ in sides]
    for number in range(EDITS):
        for side, taken in zip(sides, waits, strict=True):
            link = f"\n[Gone](gone-{number}.md)\n"
            taken.append(wait_for_nudge(side.box, side.in_use, side.in_use / "CLAUDE.md", link))
    return [statistics.median(taken) for taken in waits]


def warm_search(sides: list[Side]) -> list[float]:
    """Return each side's median time in ms. The round that is not counted builds the index."""
    query = made_up.WORDS[0]
    searches = []
    for side in sides:
        vault = made_up.vault(side.box.folder / "vault", NOTES)
        searches.append(partial(side.command, "search", query, expecting="notes/", folder=vault))
    return in_turns(*searches, runs=COMMAND_RUNS)


def figures() -> Iterator[Figure]:
    with running(release_command()) as released, running(FUSTY) as today:
        sides = [today, released]
        settle(today.daemon, released.daemon)
        for side in sides:
            side.box.require_nudges(side.others)
        sizes = [resident(side.daemon.pid) for side in sides]
        yield compared(f"{PROJECTS} projects and {today.screen}: memory", sizes, "MiB", MOST_TIMES_THE_MEMORY)

        for side in sides:
            side.box.start_agent(side.in_use)
        yield compared("idle hook", in_turns(today.prompt, released.prompt, runs=HOOK_RUNS))
        yield compared("edit to nudge, in a project in use", edit_to_nudge(sides))
        for arguments, text in ((["--help"], "Usage"), (["status", "--short"], "notice")):
            commands = [partial(side.command, *arguments, expecting=text) for side in sides]
            yield compared(" ".join(["fusty", *arguments]), in_turns(*commands, runs=COMMAND_RUNS))
        yield compared(f"warm search, {NOTES} notes", warm_search(sides))
