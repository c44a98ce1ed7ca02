"""What the benchmarks share: a throwaway home, fair timing, and a figure beside its baseline."""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

PYTHON = sys.executable
FUSTY = str(Path(PYTHON).with_name("fusty"))
PARSE_FLOOR = str(Path(__file__).with_name("parse_floor.py"))
DESKTOP = Path(__file__).parents[1] / "tests/rigs/desktop.sh"
# Longer than any of the daemon's own delays, and shorter than the time between its ticks.
QUIET_SECONDS = 11
QUIET_CPU_SECONDS = 0.02
SETTLING_PATIENCE_SECONDS = 1800
Command = Sequence[str | Path]
Daemon = subprocess.Popen[bytes]


class Unavailable(SystemExit):
    """A benchmark needs something that is not here. The message says what, and how to get it."""


@dataclass(frozen=True)
class Figure:
    """With a baseline the target is for the ratio of the two; without one, for the value itself.

    A figure with no target is only shown.
    """

    name: str
    value: float
    unit: str
    target: float | None = None
    baseline: float | None = None
    against: str = ""
    at_least: bool = False

    @property
    def score(self) -> float:
        return self.value if self.baseline is None else self.value / self.baseline

    @property
    def holds(self) -> bool:
        if self.target is None:
            return True
        return self.score >= self.target if self.at_least else self.score <= self.target


class Meanwhile:
    """What a benchmark yields when it only has to wait. The others of its table run, and then it goes on."""


def corpus() -> Path:
    if not os.path.isdir(folder := os.environ.get("FUSTY_CORPUS", "")):
        raise Unavailable("This benchmark needs the corpus: set FUSTY_CORPUS to its folder.")
    return Path(folder).resolve()


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.002)
    return bool(condition())


def in_background(measurement: Callable[..., float], *arguments: object) -> Future[float]:
    """Take a measurement in a thread. Unlike an executor's, it does not make Ctrl-C wait for the end."""
    future: Future[float] = Future()

    def take() -> None:
        try:
            future.set_result(measurement(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=take, daemon=True).start()
    return future


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def resident(pid: int) -> float:
    """In MiB."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def settle(*daemons: Daemon) -> None:
    """Wait until the daemons have done next to nothing for a while. One that dies or never rests is an error."""
    quiet_since = start = time.monotonic()
    marks = [cpu_seconds(daemon.pid) for daemon in daemons]
    while time.monotonic() - quiet_since < QUIET_SECONDS:
        time.sleep(0.25)
        if any(daemon.poll() is not None for daemon in daemons):
            raise RuntimeError("a daemon has exited")
        if time.monotonic() - start > SETTLING_PATIENCE_SECONDS:
            raise RuntimeError("a daemon never came to rest")
        used = [cpu_seconds(daemon.pid) for daemon in daemons]
        if any(now - mark > QUIET_CPU_SECONDS for now, mark in zip(used, marks, strict=True)):
            marks = used
            quiet_since = time.monotonic()


def in_turns(*actions: Callable[[], object], runs: int, before: Callable[[], object] = lambda: None) -> list[float]:
    """Return each action's median time in ms. They take turns, so that load hits all alike.

    One more round comes first and is not counted, since it compiles bytecode and fills the system's file cache.
    """
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(runs + 1):
        for action, taken in zip(actions, times, strict=True):
            before()
            start = time.perf_counter()
            action()
            taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken[1:]) for taken in times]


class Sandbox:
    """A folder with a throwaway home in it, and the `fusty` command whose daemon runs there."""

    def __init__(self, folder: Path, fusty: str = FUSTY) -> None:
        self.folder = folder
        self.fusty = fusty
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
        """Put copies of a corpus case in the settings, and return them."""
        return self.add([self.copy(case, f"app{number}") for number in range(count)])

    def add(self, projects: list[Path]) -> list[Path]:
        """Write settings that name these projects, and return them."""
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

    def hook(self, event: str = "prompt") -> Command:
        """Return the command that Claude Code runs at an event."""
        return ("sh", "-c", f"'{self.state}/hook.sh' claude {event} 2>/dev/null || true")

    def start_agent(self, project: Path) -> None:
        """Run the hook as an agent does when it starts, which marks the project as in use."""
        self.run(self.hook("start"), project)

    @contextlib.contextmanager
    def desktop(self) -> Iterator[str]:
        """Give the daemon a private desktop where one can be made, since a notification makes it larger."""
        if not all(map(shutil.which, ("dunst", "Xvfb", "dbus-daemon"))):
            yield "no desktop"
            return
        command = ("bash", DESKTOP, "sh", "-c", 'echo "$DBUS_SESSION_BUS_ADDRESS"; cat')
        with subprocess.Popen(command, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rig:
            if not rig.stdout or not (address := rig.stdout.readline().strip()):
                raise RuntimeError("the private desktop did not start")
            self.env["DBUS_SESSION_BUS_ADDRESS"] = address
            yield "a desktop"

    @contextlib.contextmanager
    def daemon(self) -> Iterator[Daemon]:
        with subprocess.Popen([self.fusty, "daemon"], env=self.env, stderr=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.terminate()

    def settled(self, daemon: Daemon, nudged: Sequence[Path] = ()) -> None:
        """Wait until the daemon is at rest, and require a nudge for each of these projects."""
        settle(daemon)
        self.require_nudges(nudged)

    def require_nudges(self, projects: Sequence[Path]) -> None:
        """Stop if a project has no nudge, since the daemon may then have been spared its work."""
        for project in projects:
            if not self.queued(project):
                raise RuntimeError(f"{project} has no nudge")

    def peak_memory(self, command: Command) -> float:
        """In MiB. A small process starts it, because the peak is inherited from the parent."""
        script = (
            "import os, resource, sys; status = os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]);"
            "print('', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
        )
        return int(self.run([PYTHON, "-Sc", script, *command]).split()[-1]) / 1024

    def run(self, command: Command, cwd: Path | None = None) -> str:
        """Return what a command prints. Exit status 1 means findings, unless all that it printed is a complaint."""
        done = subprocess.run(command, cwd=cwd or self.home, env=self.env, input="", capture_output=True, text=True)
        refused = done.returncode == 1 and done.stderr and not done.stdout
        if refused or done.returncode not in (0, 1) or "Traceback" in done.stderr:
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
        """Return each command's median whole-process time in ms, from runs in turns."""
        return in_turns(*(partial(self.run, command, cwd) for command in commands), runs=runs, before=before)


@contextlib.contextmanager
def sandbox(fusty: str = FUSTY) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="fusty-bench-") as folder:
        yield Sandbox(Path(folder).resolve(), fusty)
