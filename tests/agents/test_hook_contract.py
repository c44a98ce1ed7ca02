"""What every agent's hook must do. A new one is tested as soon as it is registered."""

import json
import re
import subprocess

import pytest

from fusty.agents import AGENTS
from fusty.agents.hooks import PluginHook
from fusty.errors import FustyError
from fusty.install.hooks import HookInstaller
from fusty.system.locations import Locations
from support import samples
from support.world import tree, write

COMMENTED = '// top\n{\n  "ui": {}, // mine\n  "hooks": {\n    /* none yet */\n  }\n}\n'


def each_agent(condition=lambda hook: True):
    agents = [agent for agent in AGENTS.values() if agent.hook and condition(agent.hook)]
    return pytest.mark.parametrize("agent", agents, ids=lambda agent: agent.name)


def runs_commands(hook):
    return not isinstance(hook, PluginHook)


@pytest.fixture
def installer(world, agent):
    return HookInstaller(agent.name, Locations(world.env))


def put(installer, content):
    write(installer.file.parent, {installer.file.name: content})


def files_in(folder):
    return {name: data for name, data in tree(folder).items() if data is not None}


@each_agent()
def test_installing_its_hook_again_changes_nothing_and_uninstalling_leaves_nothing(world, agent, installer):
    assert installer.install()
    installed = files_in(world.home)
    assert f"{agent.default_folder}/{agent.hook.settings_file}" in installed
    assert not installer.install()
    assert files_in(world.home) == installed
    assert installer.uninstall()
    assert files_in(world.home) == {}
    assert tree(world.home / agent.default_folder) == {}


@each_agent()
def test_a_hook_that_names_a_shim_elsewhere_is_brought_up_to_date(world, agent, installer):
    put(installer, "")
    HookInstaller(agent.name, Locations(world.env | {"XDG_STATE_HOME": str(world.folder / "elsewhere")})).install()
    assert not installer.is_installed()
    installer.install()
    assert "elsewhere/" not in installer.file.read_text()
    installer.uninstall()
    assert installer.file.read_text() == ""


@each_agent(runs_commands)
def test_each_command_that_it_is_given_delivers_a_nudge_once(world, agent, installer):
    installer.install()
    events = json.loads(installer.file.read_text())["hooks"]
    assert events.keys() == {agent.hook.start_event, agent.hook.prompt_event} - {""}
    for event, entries in events.items():
        project = world.watch(samples.ctx(31), event)
        (command,) = re.findall(r'"([^"]*hook\.sh[^"]*)"', json.dumps(entries))
        typed = '{"prompt":"hello","submitted_prompt":"hello"}'
        first, second = (
            subprocess.check_output(["sh", "-c", command], cwd=project, env=world.env, input=typed, text=True)
            for _ in range(2)
        )
        assert "LEARNINGS.md has 31 entries" in first
        assert second == ""


@pytest.mark.parametrize(
    "settings",
    [
        b"",
        b'{\r\n\t"theme" : "caf\\u00e9", "hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}',
        b'\xef\xbb\xbf{"name": "caf\xe9", "hooks": {"SessionStart": []}}',
        '{"name": "café"}'.encode("utf-16"),
    ],
    ids=["an empty file", "the person's own layout", "a BOM and a stray byte", "UTF-16"],
)
@each_agent(runs_commands)
def test_uninstalling_its_hook_gives_the_old_bytes_back(world, installer, settings):
    put(installer, settings)
    before = files_in(world.home)
    installer.install()
    assert installer.is_installed()
    installer.uninstall()
    assert files_in(world.home) == before


@each_agent(lambda hook: hook.allows_comments)
def test_comments_are_kept_and_so_are_those_written_later(installer):
    put(installer, COMMENTED)
    installer.install()
    assert re.findall(r"top|mine|none yet", installer.file.read_text()) == ["top", "mine", "none yet"]
    installer.uninstall()
    assert installer.file.read_text() == COMMENTED

    installer.install()
    put(installer, installer.file.read_text().replace("// mine", "// still mine"))
    installer.uninstall()
    assert re.findall(r"top|still mine|none yet|hook\.sh", installer.file.read_text()) == [
        "top",
        "still mine",
        "none yet",
    ]


@each_agent(lambda hook: not hook.allows_comments)
def test_a_file_that_it_cannot_add_to_is_named_and_left_alone(installer):
    put(installer, COMMENTED)
    with pytest.raises(FustyError) as refusal:
        installer.install()
    assert refusal.value.path == installer.file
    assert not installer.uninstall()
    assert installer.file.read_text() == COMMENTED
