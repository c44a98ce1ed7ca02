"""The real daemon and the real shim, in a throwaway home, on a copy of a project."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from fusty.delivery.queue import Queue, record_in
from fusty.errors import FustyError
from fusty.install import control, launch
from fusty.model import Scope
from fusty.reading.reader import NEVER_KNOWLEDGE
from fusty.system.locations import Locations, resolved, shipped


def run(folder: Path | None) -> Iterator[tuple[str, str]]:
    """Each step, with what it printed."""
    example = shipped("examples/app")
    with tempfile.TemporaryDirectory(prefix="fusty-demo-") as scratch:
        home, project = resolved(scratch) / "home", resolved(scratch) / "app"
        home.mkdir()
        _copy(folder or example, project)
        locations = Locations({"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"})

        def call(*command: str | Path) -> str:
            done = subprocess.run(command, cwd=project, env=locations.environ, input="", capture_output=True, text=True)
            if done.returncode > 1:
                raise FustyError(f"the demo could not go on: {done.stderr.strip()}")
            return done.stdout

        def learnings() -> tuple[Path, int] | None:
            roots = json.loads(call(*launch.command("check", "--format", "json")))["roots"]
            return next(
                ((Path(r["path"]), r["counts"]["learnings"]) for r in roots if "learnings" in r["counts"]), None
            )

        if not (found := learnings()):
            _copy(example / ".context", project / ".context")
        root, count = found or learnings() or (project / ".context", 0)
        try:
            limit = f"projects.{json.dumps(str(project))}.limits.learnings"
            call(*launch.command("config", "set", limit, str(max(min(count, 30), 1))))
            call(*launch.command("start"))
            yield (f"The daemon is watching a copy of {folder or 'a small example'}, with {count} learnings.", "")
            with open(root / "LEARNINGS.md", "a", encoding="utf-8") as file:
                for number in range(added := 1 if count else 2):
                    file.write(f"\n## [{datetime.now():%Y-%m-%d}] Demo lesson {number + 1}\n\nClean up after a demo.\n")
            yield f"An agent adds {'one more' if added == 1 else 'two'} to LEARNINGS.md.", ""

            def queued() -> bool:
                nudges = filter(None, map(record_in, Queue(locations).queued(Scope(project))))
                return any(line.size >= count + added and "LEARNINGS" in line.text for n in nudges for line in n.lines)

            if not control.wait_for(queued, 60):
                raise FustyError("no nudge arrived", "The project's own settings may switch that check off.")
            yield "At the next prompt, the hook prints:", call(locations.shim, "plain", "prompt")
            yield ("At the prompt after that, it prints:", call(locations.shim, "plain", "prompt") or "(nothing)\n")
        finally:
            control.stop(locations)


def _copy(source: Path, target: Path) -> None:
    """Links are left out, so that nothing written here can reach the original."""

    def unwanted(folder: str, names: list[str]) -> list[str]:
        paths = {name: os.path.join(folder, name) for name in names}
        special = (
            name
            for name, path in paths.items()
            if os.path.islink(path) or not (os.path.isfile(path) or os.path.isdir(path))
        )
        return [*special, *(name for name in names if name in (".git", ".venv", *NEVER_KNOWLEDGE))]

    shutil.copytree(source, target, ignore=unwanted, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder, _, _ in os.walk(target):
        os.chmod(folder, 0o700)
