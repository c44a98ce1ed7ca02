"""What the benchmarks share: a throwaway home, fair timing, and a figure beside its baseline."""

import contextlib
import os
import re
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


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.002)
    return bool(condition())


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def resident(pid: int) -> float:
    """In MiB."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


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

    def watch(self, case: str, count: int) -> list[Path]:
        projects = [self.copy(case, f"app{number}") for number in range(count)]
        (self.home / ".config/fusty").mkdir(parents=True)
        (self.home / ".config/fusty/config.toml").write_text("".join(f'[projects."{path}"]\n' for path in projects))
        return projects

    def large_kb(self, entries: int) -> Path:
        """Copies of the corpus's knowledge base, each with ids and links of its own."""
        source, kb = corpus() / "pyrite/project-kb", self.folder / "kb"
        notes = sorted(
            path for path in source.rglob("*.md") if path.name != "README.md" and "_templates" not in path.parts
        )
        if entries == 608:
            return self.copy("pyrite/project-kb", "kb")
        for number in range(entries):
            copy, note = number // len(notes), notes[number % len(notes)]
            (target := kb / str(copy) / note.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            target.write_text(
                re.sub(r"^(?:id|title): [\"']?|\[\[|target: [\"']?", rf"\g<0>c{copy}-", note.read_text(), flags=re.M)
            )
        shutil.copyfile(source / "kb.yaml", kb / "kb.yaml")
        return kb

    def clear_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def slot(self, project: Path) -> Path:
        return Path(f"{self.state}/queue/projects{project}/.fusty-slot")

    def queued(self, project: Path) -> list[Path]:
        return list(self.slot(project).glob("[!.]*"))

    @contextlib.contextmanager
    def daemon(self) -> Iterator[subprocess.Popen[bytes]]:
        with subprocess.Popen([FUSTY, "daemon"], env=self.env, stderr=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.terminate()

    def settled(self, daemon: subprocess.Popen[bytes], nudged: Sequence[Path] = ()) -> None:
        """Wait until it has done next to nothing for longer than any of its own delays."""
        used = -1.0
        while (now := cpu_seconds(daemon.pid)) - used > 0.02:
            used = now
            time.sleep(11)
        if not all(map(self.queued, nudged)):
            raise RuntimeError("a project has no nudge")

    def peak_memory(self, command: Command) -> float:
        """In MiB. A small process starts it, because the peak is inherited from the parent."""
        script = (
            "import os, resource, sys; os.dup2(os.open(os.devnull, 1), 1);"
            "os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
        )
        return int(subprocess.run([PYTHON, "-Sc", script, *command], env=self.env, capture_output=True).stderr) / 1024

    def run(self, command: Command, cwd: Path | None = None) -> str:
        """Exit status 1 only means that there were findings."""
        done = subprocess.run(command, cwd=cwd or self.home, env=self.env, input="", capture_output=True, text=True)
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        return done.stdout

    def git(self, folder: Path, *arguments: str | Path) -> str:
        """Return what git prints. Any failure is an error."""
        command = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0", *arguments]
        done = subprocess.run(command, cwd=folder, env=self.env, capture_output=True, text=True)
        if done.returncode:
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
