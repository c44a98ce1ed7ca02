"""Print each figure beside its baseline, both measured in this run, in Markdown tables.

    run.py [BENCHMARK...]

`targets` stands for the benchmarks of the main targets, which need no corpus and no clones. With no name, all are run,
and those that lack something are skipped. Exits 1 if a target is missed or a benchmark fails.

A benchmark is a module in this folder whose `figures()` yields each `Figure`. Keep the machine otherwise idle.
"""

import compileall
import sys
import time
import traceback
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import import_module

import fusty
from measure import Figure, Meanwhile, Unavailable

# `projects` comes first, so that its daemons are idle while the others run.
TARGETS = ("projects", "scaling", "crowding", "restart", "as_released")
OTHERS = (
    "hook",
    "throttle",
    "commands",
    "searching",
    "grouping",
    "tidying",
    "latency",
    "footprint",
    "removing",
    "editing",
    "replay",
    "claims",
    "claims_cost",
    "loading",
    "findings",
)
BENCHMARKS = (*TARGETS, *OTHERS)
# The main targets are round numbers on a noisy measure, so a figure this close to one counts as met.
TOLERANCE = 0.1
COLUMNS = {"work": 50, "measured": 17, "baseline": 36, "ratio": 5, "target": 7, "verdict": 7}


def verdict(figure: Figure, tolerance: float) -> str:
    """Return `ok`, `near` for a miss within the tolerance, `MISS`, or nothing if there is no target."""
    if figure.target is None:
        return ""
    if figure.holds:
        return "ok"
    return "near" if abs(figure.score - figure.target) <= tolerance * figure.target else "MISS"


def line(cells: Iterable[str]) -> str:
    """Return a row of a Markdown table, padded so that it also reads well in a terminal."""
    padded = [cell.ljust(width) for cell, width in zip(cells, COLUMNS.values(), strict=True)]
    return f"| {' | '.join(padded)} |"


def amount(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    return f"{number}{unit}" if unit.startswith("%") else f"{number} {unit}".strip()


def row(figure: Figure, outcome: str) -> str:
    baseline = ratio = target = ""
    if figure.baseline is not None:
        baseline = f"{figure.against}, {amount(figure.baseline, figure.unit)}"
        ratio = f"{figure.score:.2f}"
    if figure.target is not None:
        target = f"{'≥' if figure.at_least else '≤'} {figure.target:,g}"
    return line([figure.name, amount(figure.value, figure.unit), baseline, ratio, target, outcome])


def chosen(arguments: list[str]) -> list[str]:
    """Return the benchmarks that the arguments name."""
    names = []
    for argument in arguments:
        if argument == "targets":
            names += TARGETS
        elif argument in BENCHMARKS:
            names.append(argument)
        else:
            sys.exit(f"No benchmark named {argument}. Choose from: targets, {', '.join(BENCHMARKS)}.")
    return names


def tables(names: Iterable[str]) -> dict[str, list[str]]:
    """Return the benchmarks under the heading of their table. Those of the main targets share one."""
    by_heading: dict[str, list[str]] = {}
    for name in names:
        by_heading.setdefault("targets" if name in TARGETS else name, []).append(name)
    return by_heading


def figures_of(name: str) -> Iterator[Figure | Meanwhile]:
    """Yield a benchmark's figures. Its module is not imported until the first is asked for."""
    yield from import_module(name).figures()


@dataclass
class Run:
    """What has come of the benchmarks so far."""

    verdicts: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)

    def print_table(self, heading: str, names: list[str]) -> None:
        """Run some benchmarks, and print their rows as they come."""
        rule = line("-" * width for width in COLUMNS.values())
        print(f"\n{heading}\n\n{line(COLUMNS)}\n{rule}", flush=True)
        waiting = deque((name, figures_of(name)) for name in names)
        while waiting:
            name, figures = waiting.popleft()
            try:
                if not self._print_rows(figures, TOLERANCE if name in TARGETS else 0):
                    waiting.append((name, figures))
            except Unavailable as reason:
                print(f"Skipped {name}. {reason}", flush=True)
                self.skipped.append(name)
            except Exception:
                # A whole run is long, so one failure must not cost the other figures.
                traceback.print_exc()
                self.failed.append(name)

    def print_summary(self, minutes: float) -> None:
        met, near, missed = (self.verdicts.count(word) for word in ("ok", "near", "MISS"))
        print(f"\nIn {minutes:.1f} minutes: {met} ok, {near} near (within {TOLERANCE:.0%}, so met), {missed} missed.")
        if self.skipped:
            print(f"Skipped: {', '.join(self.skipped)}.")
        if self.failed:
            print(f"Failed: {', '.join(self.failed)}.")

    def _print_rows(self, figures: Iterator[Figure | Meanwhile], tolerance: float) -> bool:
        """Print a benchmark's rows until it ends or has to wait. Return whether it has ended."""
        for figure in figures:
            if isinstance(figure, Meanwhile):
                return False
            outcome = verdict(figure, tolerance)
            print(row(figure, outcome), flush=True)
            self.verdicts.append(outcome)
        return True


def main(arguments: list[str]) -> int:
    start = time.monotonic()
    names = chosen(arguments) or BENCHMARKS
    # An install does this. Otherwise the first daemon's time and memory would include compiling.
    compileall.compile_dir(fusty.__path__[0], quiet=1)
    run = Run()
    for heading, members in tables(names).items():
        run.print_table(heading, members)
    run.print_summary((time.monotonic() - start) / 60)
    # A benchmark that was asked for by name must run.
    return int(bool("MISS" in run.verdicts or run.failed or (arguments and run.skipped)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
