"""What every agent's hook must do. A new one is tested as soon as it is registered."""

import json
import subprocess

import pytest

from fusty.agents import AGENTS
from support import samples
from support.world import tree, write

each_agent_with_a_hook = pytest.mark.parametrize(
    "agent", [agent for agent in AGENTS.values() if agent.hook], ids=lambda agent: agent.name
)


def own_folder(world, agent):
    return world.home / agent.default_folder


def agents_files(world):
    """Return the bytes of each file in the home that is not fusty's own."""
    files = {name: data for name, data in tree(world.home).items() if data is not None}
    return {name: data for name, data in files.items() if not name.startswith((".local/", ".cache/"))}


@each_agent_with_a_hook
def test_installing_its_hook_again_changes_nothing(world, agent):
    world.run("hook", "install", agent.name)
    installed = agents_files(world)
    assert f"{agent.default_folder}/{agent.hook.settings_file}" in installed
    assert "nothing to change" in world.run("hook", "install", agent.name).stderr
    assert agents_files(world) == installed


@pytest.mark.parametrize("moment", ["start_event", "prompt_event"])
@each_agent_with_a_hook
def test_the_command_that_it_is_given_delivers_a_nudge_once(world, agent, moment):
    project = world.watch(samples.ctx(31))
    world.run("hook", "install", agent.name)
    world.run("stop", expect=None)  # so that a start does not bring up a daemon
    event = getattr(agent.hook, moment)
    settings = json.loads((own_folder(world, agent) / agent.hook.settings_file).read_text())
    (group,) = settings["hooks"][event]
    (hook,) = group["hooks"]

    def fire():
        command = ["sh", "-c", hook["command"]]
        return subprocess.check_output(command, cwd=project, env=world.env, input="{}", text=True)

    output = json.loads(fire())["hookSpecificOutput"]
    assert output["hookEventName"] == event
    assert "LEARNINGS.md has 31 entries" in output["additionalContext"]
    assert fire() == ""


@pytest.mark.parametrize(
    "settings",
    [None, b"", b'{\r\n\t"theme" : "caf\\u00e9", "hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}'],
    ids=["no file", "an empty file", "the person's own layout"],
)
@each_agent_with_a_hook
def test_uninstalling_its_hook_gives_the_old_bytes_back(world, agent, settings):
    if settings is not None:
        write(own_folder(world, agent), {agent.hook.settings_file: settings})
    before = agents_files(world)
    world.run("hook", "install", agent.name)
    assert agents_files(world) != before
    world.run("hook", "uninstall", agent.name)
    assert agents_files(world) == before
