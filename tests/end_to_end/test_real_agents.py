"""The real agents' command lines, against a mock model. Each is run twice, since a run takes seconds."""

import json
import shutil

import pytest

from fusty.agents import AGENTS
from support import samples
from support.real_agents import run_agent

LINE = "│ LEARNINGS.md has 31 entries (recommended: ≤30)."
TESTED = [name for name, agent in AGENTS.items() if agent.hook and agent.hook.is_tested]


def prompt(world, agent, project):
    """Send one prompt, see that it is answered, and return each request that the model got as text."""
    result = run_agent(world, agent, project, "--env", "FUSTY_HOOK=always")
    assert result["exit_code"] == 0, result["stderr"]
    assert "MOCK-REPLY" in result["stdout"], result["stderr"]
    return [json.dumps(request["body"], ensure_ascii=False) for request in result["requests"]]


@pytest.mark.parametrize("agent", TESTED)
def test_the_model_gets_the_nudge_once_and_still_answers_when_fusty_is_gone(world, agent):
    project = world.watch(samples.ctx(31))
    world.run("hook", "install", agent)

    requests = prompt(world, agent, project)

    # The nudge names only the other skill, so this finds the request that lists them, and not one for a title.
    main_request = next(request for request in requests if "fusty-audit" in request)
    assert main_request.count(LINE) == 1
    assert not world.hook(project)
    (diagnosis,) = (result for result in world.json("doctor")["results"] if result["name"] == f"hook: {agent}")
    assert "last fired" in diagnosis["detail"]

    shutil.rmtree(world.state)

    assert not any(LINE in request for request in prompt(world, agent, project))
