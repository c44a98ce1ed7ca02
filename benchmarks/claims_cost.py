"""The processor time of `check --ci` in public repositories, beside that of the release that had no checks on claims.

The repositories and their pinned commits are in claims_cost.tsv. FUSTY_CLONES names a folder with a clone of each at
OWNER/NAME, which is only read.
"""

import csv
import os
import resource
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from first_release import RELEASE, release_command
from measure import FUSTY, Figure, Sandbox, sandbox
from replay import clone_of, fill_in_large_files

REPOSITORIES = Path(__file__).with_suffix(".tsv")
RUNS = int(os.environ.get("FUSTY_RUNS", "3"))
MOST_WHEN_COLD = 3
MOST_WHEN_WARM = 1.5


@dataclass(frozen=True)
class Cost:
    """Seconds of processor time for a first run, and for the run after it."""

    cold: float
    warm: float


def seconds_of_children() -> float:
    """Return the user and system time of all the processes that have ended, and of those that they started."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_to_check(box: Sandbox, command: str, checkout: Path) -> float:
    """Return the processor time of one `check --ci`, git's included."""
    before = seconds_of_children()
    box.run([command, "check", "--ci"], checkout)
    return seconds_of_children() - before


def cost_of(command: str, checkout: Path) -> Cost:
    """Return what a command costs in a new home, and then with whatever it left there."""
    with sandbox() as box:
        cold = seconds_to_check(box, command, checkout)
        warm = seconds_to_check(box, command, checkout)
    return Cost(cold=cold, warm=warm)


def median_of(costs: list[Cost]) -> Cost:
    """Return the median of the cold runs, and that of the warm ones."""
    return Cost(
        cold=statistics.median(cost.cold for cost in costs), warm=statistics.median(cost.warm for cost in costs)
    )


def costs_in(repository: str, pinned: str) -> tuple[Cost, Cost]:
    """Check a commit out, and return the cost today and the release's. They take turns, so that load hits both."""
    today = []
    released = []
    with sandbox() as box:
        checkout = box.folder / "checkout"
        box.git(box.folder, "clone", "--shared", "--no-checkout", clone_of(repository, REPOSITORIES), checkout)
        fill_in_large_files(box, checkout, [pinned])
        box.git(checkout, "checkout", "--force", "--detach", pinned)
        for _ in range(RUNS):
            today.append(cost_of(FUSTY, checkout))
            released.append(cost_of(release_command(), checkout))
    return median_of(today), median_of(released)


def figures() -> Iterator[Figure]:
    """Yield the total time over all the checkouts, cold and warm, and print each checkout's share."""
    with open(REPOSITORIES) as table:
        places = [(row["repository"], row["commit"]) for row in csv.DictReader(table, delimiter="\t")]
    today = []
    released = []
    for repository, pinned in places:
        now, then = costs_in(repository, pinned)
        today.append(now)
        released.append(then)
        times = f"cold {now.cold:.2f} s against {then.cold:.2f}, warm {now.warm:.2f} s against {then.warm:.2f}"
        print(f"     {repository} at {pinned[:7]}: {times}", flush=True)
    yield Figure(
        f"cold check --ci, {len(places)} checkouts",
        sum(cost.cold for cost in today),
        "s",
        MOST_WHEN_COLD,
        baseline=sum(cost.cold for cost in released),
        against=RELEASE,
    )
    yield Figure(
        f"warm check --ci, {len(places)} checkouts",
        sum(cost.warm for cost in today),
        "s",
        MOST_WHEN_WARM,
        baseline=sum(cost.warm for cost in released),
        against=RELEASE,
    )
