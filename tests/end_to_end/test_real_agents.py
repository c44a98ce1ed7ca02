"""The real agents' command lines, against a mock model."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import needs, samples


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_the_model_receives_the_nudge_and_knows_the_skill(world, agent):
    needs.programs(agent, "ip", "node")
    needs.root()
    project = world.watch(samples.ctx(31))
    world.run("hook", "install", agent)
    path = needs.ORIGINAL_ENVIRONMENT["PATH"]
    folder, node = (os.path.dirname(shutil.which(name, path=path)) for name in (agent, "node"))
    command = [
        sys.executable,
        needs.REPOSITORY / "tests/rigs/harness.py",
        agent,
        world.home,
        project,
        "--trust",
        "--bin",
        folder,
    ]
    command += ["--timeout", "240", "--env", "FUSTY_HOOK=always", "--env", f"PATH=/usr/bin:/bin:{node}"]
    command += ["--expect", "│ LEARNINGS.md has 31 entries (recommended: ≤30).", "--expect", "fusty-tidy"]
    done = subprocess.run(command, env=world.env, capture_output=True, text=True)
    result = json.loads(done.stdout)
    assert (result["missing"], result["exit_code"]) == ([], 0), result["stderr"]
    assert not world.hook(project)
    assert "last fired" in world.run("doctor", expect=1).stdout
