"""What every agent must do. A new one is tested as soon as it is registered."""

import json
import subprocess

import pytest

from fusty.agents import AGENTS
from fusty.agents.base import Agent
from fusty.system.locations import Locations
from support import samples
from support.scanned import snapshots
from support.world import tree, write

TEXT = "Be brief."
# Each agent has its own way to say that a rule always loads, and passes over the others'.
RULE = f"---\nalwaysApply: true\napplyTo: '**'\ninclusion: always\n---\n{TEXT}"


def in_project(agent):
    """Return the text for each file that an agent says it reads in a project."""
    rules = {f"{folder}/rule.md": RULE for folder in agent.rule_folders}
    return dict.fromkeys((*agent.instruction_names, *agent.project_files), TEXT) | rules


def user_wide(agent):
    """Return the text for each file that an agent says it reads in its own folder."""
    return dict.fromkeys(agent.user_files, TEXT) | {f"{folder}/rule.md": RULE for folder in agent.user_rule_folders}


def each_agent(condition=lambda agent: True):
    agents = [agent for agent in AGENTS.values() if condition(agent)]
    return pytest.mark.parametrize("agent", agents, ids=lambda agent: agent.name)


def each_path(paths_of):
    cases = [(agent, path) for agent in AGENTS.values() for path in paths_of(agent)]
    return pytest.mark.parametrize(("agent", "path"), cases, ids=[f"{agent.name} {path}" for agent, path in cases])


def load_of(world, agent, files):
    """Return what an agent loads at its start in a project with these files."""
    roots = [snapshot for snapshot in snapshots(world, files) if snapshot.root.path == world.project()]
    (load,) = (load for root in roots for load in root.parsed.loading.loads if load.agent == agent.name)
    return load


def first_file(agent):
    path, text = next(iter(in_project(agent).items()))
    return {path: text}


def own_folder(world, agent):
    return world.home / agent.default_folder


@each_agent()
def test_it_has_its_own_title_and_folder_and_reads_something(agent):
    others = [other for other in AGENTS.values() if other is not agent]
    assert agent.title not in [other.title for other in others]
    assert agent.default_folder not in [other.default_folder for other in others]
    assert in_project(agent)


@each_path(in_project)
def test_each_file_that_it_declares_in_a_project_is_found_and_loaded(world, agent, path):
    assert load_of(world, agent, {path: in_project(agent)[path]}).files == {path: len(TEXT)}


@each_path(user_wide)
def test_each_user_wide_file_that_it_declares_is_loaded_in_a_project(world, agent, path):
    write(own_folder(world, agent), {path: user_wide(agent)[path]})
    assert load_of(world, agent, first_file(agent)).elsewhere == len(TEXT)


@each_path(lambda agent: agent.instruction_names)
def test_its_instructions_in_a_subfolder_are_found_and_not_loaded_at_the_start(world, agent, path):
    files = {path: TEXT, f"api/{path}": TEXT}
    (snapshot,) = snapshots(world, files)
    assert {document.path for document in snapshot.parsed.documents} == files.keys()
    assert list(load_of(world, agent, files).files) == [path]


@each_agent(lambda agent: agent.memory)
def test_the_index_of_its_memory_is_loaded(world, agent):
    write(agent.memory_folder(Locations(world.env), world.project()), {"MEMORY.md": TEXT, "tabs.md": "Use tabs."})
    assert load_of(world, agent, first_file(agent)).elsewhere == len(TEXT)


@each_agent()
def test_its_folder_is_in_the_home_and_shows_that_it_is_in_use(world, agent):
    own_folder(world, agent).mkdir(parents=True)
    (snapshot,) = snapshots(world, first_file(agent))
    assert [name for name in AGENTS if snapshot.uses_agent(name)] == [agent.name]


@each_agent(lambda agent: agent.folder_variable)
def test_its_folder_follows_its_variable_unless_that_is_empty_or_relative(world, agent):
    def folder_with(value):
        return agent.folder(Locations(world.env | {agent.folder_variable: value}))

    assert folder_with(str(world.folder / "moved")) == world.folder / "moved"
    assert folder_with("") == own_folder(world, agent)
    assert folder_with("moved") == own_folder(world, agent)


@each_agent()
def test_its_cuts_and_loads_name_real_files_and_lines(world, agent):
    long_text = "- A rule that takes up some room.\n" * 2000
    paths = [path for path in in_project(agent) if path not in agent.rule_folders]
    files = {path: f"{in_project(agent)[path]}\n\n@more.md @missing.md\n\n{long_text}" for path in paths}
    for folder in agent.memory.project_folders if agent.memory else ():
        files[f"{folder}/reviewer/MEMORY.md"] = long_text
    files["more.md"] = TEXT

    (snapshot,) = snapshots(world, files)

    assert load_of(world, agent, files).files.keys() <= files.keys()
    cuts = [cut for cut in snapshot.parsed.loading.cuts if cut.agent == agent.name]
    assert bool(cuts) == (type(agent).cuts is not Agent.cuts)
    for cut in cuts:
        assert cut.first_lost_line <= len(files[cut.path].splitlines())
        assert bool(cut.first_lost_line) == (cut.size > cut.limit)


each_agent_with_a_hook = each_agent(lambda agent: agent.hook)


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
