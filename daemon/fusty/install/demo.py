"""`fusty demo`: the real daemon, git and shim in a throwaway home, through a rename and a wipe."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from fusty.agents import AGENTS
from fusty.agents.claude.memory import usual_folder
from fusty.checks.registry import CHECKS, Topic
from fusty.delivery.queue import Queue, record_in
from fusty.errors import FustyError
from fusty.install import control, launch
from fusty.model import Scope
from fusty.reading.reader import NEVER_KNOWLEDGE
from fusty.store.state import SpokenLine
from fusty.system.locations import Locations, resolved, shipped

_EXAMPLE = "examples/shop"
_AGENT = AGENTS["claude"]
_INSTRUCTIONS = "CLAUDE.md"
_OLD_NAME = "src/auth.py"
_NEW_NAME = "src/login.py"
# The daemon usually looks for renames every 15 seconds, which is long to sit and wait.
_SETTINGS = """\
desktop.enabled = false
daemon.tick_seconds = 0.5
"""
_GIT_IDENTITY = ("-c", "user.name=demo", "-c", "user.email=demo@example.com")
_PATIENCE_SECONDS = 60
_NOT_COPIED = (".git", ".venv", *NEVER_KNOWLEDGE)


class Step(NamedTuple):
    """One step of the demo, and what was typed and printed at it."""

    description: str
    shown: str


@contextlib.contextmanager
def story(folder: Path | None) -> Iterator[Iterator[Step]]:
    """Give the steps of the demo, each as it happens. With a folder, the example is added to a copy of it.

    The daemon is stopped and its home deleted when the block ends, however it ends.
    """
    if not shutil.which("git"):
        raise FustyError("the demo needs git", "Install it, and try again.")
    with tempfile.TemporaryDirectory(prefix="fusty-demo-") as scratch:
        sandbox = _Sandbox(resolved(scratch))
        sandbox.furnish(folder)
        try:
            sandbox.start_daemon()
            yield _steps(sandbox, f"a copy of {folder}" if folder else "a small repository")
        finally:
            control.stop(sandbox.locations)


def _steps(sandbox: "_Sandbox", watched: str) -> Iterator[Step]:
    claim = sandbox.show("grep", _OLD_NAME, _INSTRUCTIONS)
    yield Step(f"In a throwaway home, fusty watches {watched} and {_AGENT.title}'s memory of it.", claim)
    if already_wrong := sandbox.prompt():
        yield Step("Your first prompt says what is wrong already.", already_wrong)

    renaming = sandbox.show("git", "mv", _OLD_NAME, _NEW_NAME)
    sandbox.wait_for_nudge(lambda line: bool(line.just_broken))
    yield Step("You rename a file. At your next prompt:", f"{renaming}\n{sandbox.prompt()}")
    yield Step("You have fusty mend it.", sandbox.show("fusty", "fix", "--yes"))

    memories = _contents(sandbox.memory)
    for path in memories:
        path.unlink()
    sandbox.wait_for_nudge(lambda line: CHECKS[line.check].topic is Topic.LOSS)
    yield Step("The agent deletes its memory, which git never had. At your next prompt:", sandbox.prompt())
    restoring = sandbox.show("fusty", "restore", "--lost", "--yes", only_last_line=True)
    if _contents(sandbox.memory) != memories:
        raise FustyError("the memory did not come back as it was")
    yield Step(f"You ask for it back, and all {len(memories)} files return, byte for byte.", restoring)

    yield Step("With nothing new to say, fusty adds nothing to a prompt.", sandbox.prompt())


class _Sandbox:
    """A throwaway home, with a repository in it and an agent's memory of that."""

    def __init__(self, home: Path) -> None:
        path = os.environ.get("PATH", os.defpath)
        self.locations = Locations({"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"})
        self._project = home / "shop"
        self.memory = usual_folder(_AGENT.folder(self.locations), self._project)

    def furnish(self, folder: Path | None) -> None:
        """Commit the example, on top of a copy of the folder if there is one, and give the agent its memories."""
        example = shipped(_EXAMPLE)
        _copy(example / "memory", self.memory)
        if folder:
            _copy(folder, self._project)
        _copy(example / "project/src", self._project / "src")
        (self._project / _NEW_NAME).unlink(missing_ok=True)
        with open(self._project / _INSTRUCTIONS, "ab") as instructions:
            gap = b"\n" if instructions.tell() else b""
            instructions.write(gap + (example / "project" / _INSTRUCTIONS).read_bytes())
        self._run("git", "init")
        self._run("git", "add", "--all")
        self._run("git", "add", "--force", _INSTRUCTIONS, _OLD_NAME)  # the folder may have git ignore them
        self._run("git", *_GIT_IDENTITY, "commit", "--message", "Open the shop")

    def start_daemon(self) -> None:
        """Watch the project, which reads it once, and start the daemon."""
        self.locations.config.mkdir(parents=True)
        self.locations.settings_file.write_text(_SETTINGS, encoding="utf-8")
        self._run("fusty", "add", ".")
        control.start(self.locations)

    def wait_for_nudge(self, is_wanted: Callable[[SpokenLine], bool]) -> None:
        """Wait until the daemon has queued a nudge with such a line."""

        def is_queued() -> bool:
            nudges = map(record_in, Queue(self.locations).queued(Scope(self._project)))
            return any(is_wanted(line) for nudge in nudges if nudge for line in nudge.lines)

        if not control.wait_for(is_queued, _PATIENCE_SECONDS):
            raise FustyError("no nudge arrived", "The project's own settings may switch that check off.")

    def prompt(self) -> str:
        """Run the hook as the agent does before a prompt. Return the line that it shows, and the box that it relays."""
        printed = self._run(str(self.locations.shim), _AGENT.name, "prompt")
        if not printed:
            return ""
        reply = json.loads(printed)
        _, _, box = reply["hookSpecificOutput"]["additionalContext"].partition("\n\n")
        return f"{reply['systemMessage']}\n{box}\n"

    def show(self, *command: str, only_last_line: bool = False) -> str:
        """Run a command, and return it with its output as a terminal would show them."""
        *earlier, last = self._run(*command).splitlines(keepends=True) or [""]
        if only_last_line and earlier:
            earlier = ["…\n"]
        return "".join((f"$ {shlex.join(command)}\n", *earlier, last))

    def _run(self, program: str, *arguments: str) -> str:
        done = subprocess.run(
            launch.command(*arguments) if program == "fusty" else [program, *arguments],
            cwd=self._project,
            env=self.locations.environ,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise FustyError(f"the demo could not go on: {done.stdout.strip()}")
        return done.stdout


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.iterdir()}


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
