"""What each command and the daemon's round cost at a usual size and at ten times it.

    scaling.py [WORKLOAD...]

prints every step. The table of targets gets, for each workload, the step whose time grows most, and the one step of
all whose memory does.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from measure import Figure, sandbox
from scaling_site import Cost, Site
from scaling_workloads import WORKLOADS, Workload

FACTOR = 10
MOST_TIME_RATIO = 13
MOST_MEMORY_RATIO = 10


@dataclass(frozen=True)
class Growth:
    """The cost of one step of a workload at both sizes."""

    workload: Workload
    step: str
    usual: Cost
    large: Cost

    @property
    def time(self) -> Figure:
        return Figure(self._name, self.large.seconds, "s", MOST_TIME_RATIO, self.usual.seconds, self._against)

    @property
    def memory(self) -> Figure:
        name = f"{self._name}, memory"
        return Figure(name, self.large.mebibytes, "MiB", MOST_MEMORY_RATIO, self.usual.mebibytes, self._against)

    @property
    def _name(self) -> str:
        return f"{FACTOR} × {self.workload.name}: {self.step}"

    @property
    def _against(self) -> str:
        return f"at {self.workload.usual_size}"


def costs(workload: Workload, size: int) -> dict[str, Cost]:
    """Return the cost of each of a workload's steps at one size."""
    with sandbox() as box:
        site = Site(box)
        workload.run(site, size)
        return site.costs


def growths(workload: Workload) -> list[Growth]:
    """Run a workload at both sizes."""
    usual = costs(workload, workload.usual_size)
    large = costs(workload, workload.usual_size * FACTOR)
    return [Growth(workload, step, usual[step], large[step]) for step in usual]


def figures() -> Iterator[Figure]:
    memories: list[Figure] = []
    for workload in WORKLOADS:
        steps = growths(workload)
        memories += (step.memory for step in steps)
        yield max((step.time for step in steps), key=lambda figure: figure.score)
    yield max(memories, key=lambda figure: figure.score)


def main(names: list[str]) -> None:
    by_name = {workload.name: workload for workload in WORKLOADS}
    if unknown := set(names) - by_name.keys():
        sys.exit(f"No workload named {', '.join(unknown)}. Choose from: {', '.join(by_name)}.")
    for name in names or by_name:
        workload = by_name[name]
        print(f"{name}, from {workload.usual_size:,} to {workload.usual_size * FACTOR:,}", flush=True)
        for growth in growths(workload):
            time = f"{growth.usual.seconds:5.2f} to {growth.large.seconds:5.2f} s ({growth.time.score:4.1f} ×)"
            memory = f"{growth.usual.mebibytes:3.0f} to {growth.large.mebibytes:3.0f} MiB ({growth.memory.score:.1f} ×)"
            print(f"  {growth.step:<28} {time}   {memory}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
