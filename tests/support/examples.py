"""The examples in docs/checks.md, run by a real shell."""

import re
import subprocess
from itertools import takewhile
from pathlib import Path

from fusty.checks.registry import CHECKS
from fusty.report import manual
from support.world import FUSTY

_IDENTITY = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def make_reported(world, check):
    """Make the project that the first part of a check's example describes, and return its folder."""
    return _run(world, "git init -q .\n" + _start_of_group(check) + _parts(check)["reported"], world.project())


def make_fine(world, check, project):
    """Run the second part of a check's example in the project that the first part made."""
    _run(world, _parts(check)["fine"], project)


def _start_of_group(check):
    """Return the script under the heading of a check's group, with which each of that group's examples starts."""
    titles_above = takewhile(lambda title: title != check, manual.sections())
    *_, group = (title for title in titles_above if title not in CHECKS)
    script = re.search(r"```sh\n(.*?)```", manual.sections()[group], re.DOTALL)
    return script[1] if script else ""


def _parts(check):
    pattern = r"```sh\n(?P<reported># reported.*?\n)# fine\n(?P<fine>.*?)```"
    return re.search(pattern, manual.sections()[check], re.DOTALL)


def _run(world, script, folder):
    """Run a script, and return the folder in which it ended."""
    env = world.env | _IDENTITY | {"PATH": f"{Path(FUSTY).parent}:{world.env['PATH']}"}
    done = subprocess.run(["sh", "-ec", f"{script}pwd"], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.splitlines()[-1])
