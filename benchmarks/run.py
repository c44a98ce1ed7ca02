"""Print each figure beside its baseline, both measured in this run.

    run.py [BENCHMARK...]

Exits 1 if a target is missed. Keep the machine otherwise idle.
"""

import sys
from importlib import import_module

from measure import Figure

BENCHMARKS = (
    "hook",
    "throttle",
    "commands",
    "searching",
    "grouping",
    "tidying",
    "latency",
    "projects",
    "footprint",
    "removing",
    "editing",
    "replay",
    "claims",
    "claims_cost",
    "loading",
)


def row(figure: Figure) -> str:
    sign, value = "≥" if figure.at_least else "≤", f"{figure.value:,.4g} {figure.unit}".strip()
    if figure.baseline:
        value += f" = {figure.score:.2f} × {figure.baseline:,.4g} ({figure.against})"
    return f"{'ok  ' if figure.holds else 'MISS'} {figure.name:<46} {value}; target {sign} {figure.target:g}"


def main(names: list[str]) -> int:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark named {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
    missed = False
    for name in names or BENCHMARKS:
        for figure in import_module(name).figures():
            print(row(figure), flush=True)
            missed |= not figure.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
