"""What the benchmarks share: a throwaway home, fair timing, and a figure beside its baseline."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

PYTHON = sys.executable
FUSTY = str(Path(PYTHON).with_name("fusty"))
PARSE_FLOOR = str(Path(__file__).with_name("parse_floor.py"))
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Figure:
    """With a baseline the target is for the ratio of the two; without one, for the value itself."""

    name: str
    value: float
    unit: str
    target: float
    baseline: float | None = None
    against: str = ""
    at_least: bool = False

    @property
    def score(self) -> float:
        return self.value / self.baseline if self.baseline else self.value

    @property
    def holds(self) -> bool:
        return self.score >= self.target if self.at_least else self.score <= self.target


def corpus() -> Path:
    if not os.path.isdir(folder := os.environ.get("FUSTY_CORPUS", "")):
        sys.exit("This benchmark needs the corpus: set FUSTY_CORPUS to its folder.")
    return Path(folder).resolve()


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir()
        self.state = self.home / ".local/state/fusty"
        self.cache = self.home / ".cache/fusty"
        self.env = {"HOME": str(self.home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}

    def copy(self, case: str, name: str) -> Path:
        """A writable copy of a corpus case."""
        target = self.folder / name
        shutil.copytree(corpus() / case, target, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(target):
            os.chmod(folder, 0o755)
        return target

    def run(self, command: Command, cwd: Path | None = None) -> str:
        """Exit status 1 only means that there were findings."""
        done = subprocess.run(command, cwd=cwd or self.home, env=self.env, input="", capture_output=True, text=True)
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        return done.stdout

    def race(
        self, *commands: Command, runs: int = 15, cwd: Path | None = None, before: Callable[[], object] = lambda: None
    ) -> list[float]:
        """Each command's median whole-process time in ms. They take turns, so that load hits all alike."""
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(runs + 1):
            for command, taken in zip(commands, times, strict=True):
                before()
                start = time.perf_counter()
                self.run(command, cwd)
                taken.append((time.perf_counter() - start) * 1000)
        return [statistics.median(taken[1:]) for taken in times]


@contextlib.contextmanager
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="fusty-bench-") as folder:
        yield Sandbox(Path(folder).resolve())
