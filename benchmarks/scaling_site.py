"""A throwaway project full of made-up text, in which the cost of each command is taken."""

import contextlib
import json
import os
import pty
import random
import re
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fusty.model import Scope
from fusty.operations.refresh import Refresher
from fusty.projects.known_names import known_names
from fusty.settings.loading import parse_config
from fusty.system.locations import Locations
from measure import FUSTY, PYTHON, Sandbox

# A small process starts the command, because a process inherits its parent's peak of memory.
_METER = """
import os, resource, sys
status = os.spawnv(os.P_WAIT, sys.argv[2], sys.argv[2:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(sys.argv[1], "w") as file:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=file)
sys.exit(status)
"""
_SECONDS_BETWEEN_VERSIONS = 900
_PROMPT = "›".encode()
_letters = random.Random(1)
_WORDS = ["".join(_letters.choice("bdfgklmnprstvz") + _letters.choice("aeiou") for _ in range(3)) for _ in range(5000)]


def say(*seed: object, words: int = 12) -> str:
    """Return made-up words, which are the same for the same seed."""
    return " ".join(random.Random(str(seed)).choices(_WORDS, k=words))


def require(condition: object, failure: str) -> None:
    """Stop the benchmark if a command did not do its work, since its cost would then mean nothing."""
    if not condition:
        raise RuntimeError(failure)


@dataclass(frozen=True)
class Cost:
    """The processor time of a command and its children, and the peak memory of the largest of them."""

    seconds: float
    mebibytes: float


class Site:
    """One project in a sandbox, and the cost of each step that has been measured in it."""

    def __init__(self, box: Sandbox) -> None:
        self._box = box
        self._reading = box.folder / "cost"
        self.project = box.home / "app"
        self.project.mkdir()
        self.memory = box.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(self.project)) / "memory"
        (box.home / ".claude").mkdir()
        self.costs: dict[str, Cost] = {}

    def put(self, path: str | Path, text: str) -> None:
        """Write a file, by its path in the project or by an absolute one."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def get(self, path: str | Path) -> str:
        """Return a file's text."""
        return (self.project / path).read_text()

    def git(self, *arguments: str) -> None:
        """Run git in the project."""
        self._box.git(self.project, *arguments)

    def commit(self) -> None:
        """Commit everything, making the repository if there is none."""
        self.git("init")
        self.git("add", "--all")
        self.git("commit", "--message=Work")

    def record_versions(self, path: str, texts: Iterable[str]) -> None:
        """Give a file each text in turn, and have the real refresher keep each as a version, over the last days."""
        pending = list(texts)
        now = time.time() - len(pending) * _SECONDS_BETWEEN_VERSIONS
        locations = Locations(self._box.env)
        refresher = Refresher(locations, parse_config(b"", locations, known_names()), lambda: now)
        for text in pending:
            self.put(path, text)
            refresher.refresh(Scope(self.project, "added"))
            now += _SECONDS_BETWEEN_VERSIONS

    def run(self, *arguments: str) -> str:
        """Run a command that only prepares for another, and return what it prints."""
        return self._box.run([FUSTY, *arguments], self.project)

    def measure(self, step: str, *arguments: str) -> str:
        """Run a command, keep its cost under the name of the step, and return what it prints."""
        output = self._box.run(self._metered(arguments), self.project)
        self._keep_cost(step)
        return output

    def measure_json(self, step: str, *arguments: str) -> Any:
        """Measure a command, and return what it prints as JSON."""
        return json.loads(self.measure(step, *arguments, "--format", "json"))

    def measure_plan(self, step: str, items: list[dict[str, object]]) -> None:
        """Measure the carrying out of a plan."""
        plan = self._box.folder / "plan.json"
        plan.write_text(json.dumps({"version": 1, "items": items}))
        self.measure(step, "apply", str(plan), "--yes")

    def measure_dialogue(self, step: str, *arguments: str) -> None:
        """Measure a command at a terminal, up to its first question."""
        ours, theirs = pty.openpty()
        command = self._metered(arguments)
        shown = b""
        with subprocess.Popen(command, cwd=self.project, env=self._box.env, stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            with contextlib.suppress(OSError):  # which is how Linux says that the other side has closed
                while more := os.read(ours, 65536):
                    shown = shown[-1000:] + more
                    if _PROMPT in more:
                        os.write(ours, b"q")
        os.close(ours)
        require(_PROMPT in shown, f"{step} asked nothing: {shown.decode(errors='replace')}")
        self._keep_cost(step)

    def _metered(self, arguments: tuple[str, ...]) -> list[str]:
        return [PYTHON, "-Sc", _METER, str(self._reading), FUSTY, *arguments]

    def _keep_cost(self, step: str) -> None:
        self.costs[step] = Cost(*map(float, self._reading.read_text().split()))
