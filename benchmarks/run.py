"""Print each figure beside its baseline, both measured in this run, in Markdown tables.

    run.py [BENCHMARK...]

`targets` stands for the benchmarks of the main targets, which need no corpus and no clones. With no name, all are run,
and those that lack something are skipped. Exits 1 if a target is missed or a benchmark fails.

A benchmark is a module in this folder whose `figures()` yields each `Figure`. Keep the machine otherwise idle.
"""

import sys
import time
import traceback
from collections.abc import Iterable
from importlib import import_module

from measure import Figure, Unavailable

TARGETS = ("projects", "as_released")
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
)
BENCHMARKS = (*TARGETS, *OTHERS)
# The main targets are round numbers on a noisy measure, so a figure this close to one counts as met.
TOLERANCE = 0.1
COLUMNS = {"work": 50, "measured": 16, "baseline": 26, "ratio": 5, "target": 7, "verdict": 7}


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


def run(name: str) -> list[str]:
    """Print a benchmark's rows as they come, and return their verdicts."""
    tolerance = TOLERANCE if name in TARGETS else 0
    verdicts = []
    for figure in import_module(name).figures():
        outcome = verdict(figure, tolerance)
        print(row(figure, outcome), flush=True)
        verdicts.append(outcome)
    return verdicts


def main(arguments: list[str]) -> int:
    start = time.monotonic()
    verdicts = []
    skipped = []
    failed = []
    heading = None
    for name in chosen(arguments) or BENCHMARKS:
        table = "targets" if name in TARGETS else name
        if table != heading:
            heading = table
            rule = line("-" * width for width in COLUMNS.values())
            print(f"\n{heading}\n\n{line(COLUMNS)}\n{rule}", flush=True)
        try:
            verdicts += run(name)
        except Unavailable as reason:
            print(f"Skipped {name}. {reason}", flush=True)
            skipped.append(name)
        except Exception:
            # A whole run is long, so one failure must not cost the other figures.
            traceback.print_exc()
            failed.append(name)

    met, near, missed = (verdicts.count(word) for word in ("ok", "near", "MISS"))
    minutes = (time.monotonic() - start) / 60
    print(f"\nIn {minutes:.1f} minutes: {met} ok, {near} near (within {TOLERANCE:.0%}, so met), {missed} missed.")
    if skipped:
        print(f"Skipped: {', '.join(skipped)}.")
    if failed:
        print(f"Failed: {', '.join(failed)}.")
    # A benchmark that was asked for by name must run.
    return int(bool(missed or failed or (arguments and skipped)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
