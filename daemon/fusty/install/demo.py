"""`fusty demo`: the real daemon and the real shim, in a throwaway home, on a copy of a project."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from fusty.delivery.queue import Queue, record_in
from fusty.errors import FustyError
from fusty.install import control, launch
from fusty.model import Scope
from fusty.reading.reader import NEVER_KNOWLEDGE
from fusty.system.locations import Locations, resolved, shipped

_EXAMPLE = "examples/app"
_HIGHEST_LIMIT = 30
_NUDGE_WAIT_SECONDS = 60
_NOT_COPIED = (".git", ".venv", *NEVER_KNOWLEDGE)


class Step(NamedTuple):
    """One step of the demo, and what the hook printed at it."""

    description: str
    printed: str = ""


class _Learnings(Struct, frozen=True):
    """The folder that holds the demo's learnings, and how many there are to begin with."""

    folder: Path
    count: int


def run(folder: Path | None) -> Iterator[Step]:
    """Run the demo on a copy of the folder, or of the example, and yield each step as it happens."""
    with tempfile.TemporaryDirectory(prefix="fusty-demo-") as scratch:
        sandbox = _Sandbox(resolved(scratch), source=folder or shipped(_EXAMPLE))
        learnings = sandbox.provide_learnings()
        # The limit is set to what is there, so that one more passes it. The lowest limit is 1.
        limit = max(min(learnings.count, _HIGHEST_LIMIT), 1)
        added = 1 if learnings.count else 2
        try:
            sandbox.start_daemon(limit=limit)
            original = folder or "a small example"
            yield Step(f"The daemon is watching a copy of {original}, with {learnings.count} learnings.")
            _add_lessons(learnings.folder / "LEARNINGS.md", added)
            yield Step(f"An agent adds {'one more' if added == 1 else 'two'} to LEARNINGS.md.")
            if not control.wait_for(lambda: sandbox.has_nudge(learnings.count + added), _NUDGE_WAIT_SECONDS):
                raise FustyError("no nudge arrived", "The project's own settings may switch that check off.")
            yield Step("At the next prompt, the hook prints:", sandbox.prompt())
            yield Step("At the prompt after that, it prints:", sandbox.prompt() or "(nothing)\n")
        finally:
            control.stop(sandbox.locations)


class _Sandbox:
    """A throwaway home, and a copy of a project to run fusty in."""

    def __init__(self, scratch: Path, *, source: Path) -> None:
        home = scratch / "home"
        home.mkdir()
        self.locations = Locations({"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"})
        self._project = scratch / "app"
        _copy(source, self._project)

    def provide_learnings(self) -> _Learnings:
        """Return the project's learnings, after giving it the example's if it has none."""
        if learnings := self._find_learnings():
            return learnings
        folder = self._project / ".context"
        _copy(shipped(_EXAMPLE) / ".context", folder)
        return self._find_learnings() or _Learnings(folder, count=0)

    def _find_learnings(self) -> _Learnings | None:
        for root in json.loads(self._fusty("check", "--format", "json"))["roots"]:
            if "learnings" in root["counts"]:
                return _Learnings(Path(root["path"]), count=root["counts"]["learnings"])
        return None

    def start_daemon(self, *, limit: int) -> None:
        """Watch the project with this limit on its learnings."""
        quoted_project = json.dumps(str(self._project))
        self._fusty("config", "set", f"projects.{quoted_project}.limits.learnings", str(limit))
        self._fusty("start")

    def has_nudge(self, count: int) -> bool:
        """Whether a nudge is queued that has counted at least this many learnings."""
        for path in Queue(self.locations).queued(Scope(self._project)):
            nudge = record_in(path)
            if nudge and any(line.size >= count and "LEARNINGS" in line.text for line in nudge.lines):
                return True
        return False

    def prompt(self) -> str:
        """Run the hook as an agent would before a prompt, and return what it prints."""
        return self._run(self.locations.shim, "plain", "prompt")

    def _fusty(self, *arguments: str) -> str:
        return self._run(*launch.command(*arguments))

    def _run(self, *command: str | Path) -> str:
        environment = self.locations.environ
        done = subprocess.run(command, cwd=self._project, env=environment, input="", capture_output=True, text=True)
        if done.returncode > 1:  # `check` exits with 1 when it has findings
            raise FustyError(f"the demo could not go on: {done.stderr.strip()}")
        return done.stdout


def _add_lessons(path: Path, count: int) -> None:
    with open(path, "a", encoding="utf-8") as file:
        for number in range(1, count + 1):
            file.write(f"\n## [{datetime.now():%Y-%m-%d}] Demo lesson {number}\n\nClean up after a demo.\n")


def _copy(source: Path, target: Path) -> None:
    """Copy a folder without its links, so that nothing written in the copy can reach the original."""
    shutil.copytree(source, target, ignore=_names_to_skip, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder, _, _ in os.walk(target):
        os.chmod(folder, 0o700)


def _names_to_skip(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name in _NOT_COPIED or not _is_file_or_folder(os.path.join(folder, name))]


def _is_file_or_folder(path: str) -> bool:
    """Whether it is an ordinary one, as opposed to a link, a pipe or a device."""
    return not os.path.islink(path) and (os.path.isfile(path) or os.path.isdir(path))
