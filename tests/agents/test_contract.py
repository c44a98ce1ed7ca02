"""What every agent must do. A new one is tested as soon as it is registered."""

import pytest

from fusty.agents import AGENTS
from fusty.agents.base import Agent
from fusty.system.locations import Locations
from support.scanned import snapshots
from support.world import write

TEXT = "Be brief."
# Each agent has its own way to say that a rule always loads, and passes over the others'.
RULE = f"---\nalwaysApply: true\napplyTo: '**'\ninclusion: always\n---\n{TEXT}"


def in_project(agent):
    """Return the text for each file that an agent says it reads in a project."""
    rules = {f"{folder}/rule{agent.rule_suffixes[0]}": RULE for folder in agent.rule_folders}
    return dict.fromkeys((*agent.instruction_names, *agent.project_files), TEXT) | rules or {"AGENTS.md": TEXT}


def user_wide(agent):
    """Return the text for each file that an agent says it reads in its own folder."""
    return dict.fromkeys(agent.user_files, TEXT) | {
        f"{folder}/rule{agent.rule_suffixes[0]}": RULE for folder in agent.user_rule_folders
    }


def each_agent(condition=lambda agent: True):
    agents = [agent for agent in AGENTS.values() if condition(agent)]
    return pytest.mark.parametrize("agent", agents, ids=lambda agent: agent.name)


def each_path(paths_of):
    cases = [(agent, path) for agent in AGENTS.values() for path in paths_of(agent)]
    return pytest.mark.parametrize(("agent", "path"), cases, ids=[f"{agent.name} {path}" for agent, path in cases])


def load_of(world, agent, files):
    """Return what an agent loads at its start in a project with these files."""
    roots = [snapshot for snapshot in snapshots(world, files) if snapshot.root.path == world.project()]
    (load,) = (root.parsed.loading.load(agent.name) for root in roots)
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
    text = in_project(agent)[path]
    world.git(world.project(), "init", "-q")  # some files are only read in a repository
    assert load_of(world, agent, {path: text}).files in ({path: len(TEXT)}, {path: len(text)})


@each_path(user_wide)
def test_each_user_wide_file_that_it_declares_is_loaded_in_a_project(world, agent, path):
    text = user_wide(agent)[path]
    write(own_folder(world, agent), {path: text})
    # Not a twin of the user-wide file, which some agents would send in its place.
    name = (*agent.instruction_names, *agent.others_names)[0]
    assert load_of(world, agent, {name: "Use tabs."}).elsewhere in (len(TEXT), len(text))


@each_path(lambda agent: agent.instruction_names)
def test_its_instructions_in_a_subfolder_are_found_and_not_loaded_at_the_start(world, agent, path):
    files = {path: TEXT, f"api/{path}": TEXT}
    (snapshot,) = snapshots(world, files)
    assert {document.path for document in snapshot.parsed.documents} == files.keys()
    assert list(load_of(world, agent, files).files) == [path]


@each_agent(lambda agent: type(agent).memory_folder is not Agent.memory_folder)
def test_the_index_of_its_memory_is_loaded(world, agent):
    write(agent.memory_folder(Locations(world.env), world.project()), {"MEMORY.md": TEXT, "tabs.md": "Use tabs."})
    assert load_of(world, agent, first_file(agent)).elsewhere == len(TEXT)


@each_agent()
def test_its_folder_is_in_the_home_and_shows_that_it_is_in_use(world, agent):
    own_folder(world, agent).mkdir(parents=True)
    (snapshot,) = snapshots(world, first_file(agent))
    assert snapshot.agents == [agent.name]


@each_agent(lambda agent: agent.folder_variable)
def test_its_folder_follows_its_variable_unless_that_is_empty_or_relative(world, agent):
    def folder_with(value):
        return agent.folder(Locations(world.env | {agent.folder_variable: value}))

    assert folder_with(str(world.folder / "moved")).is_relative_to(world.folder / "moved")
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
    for found in snapshot.parsed.loading.cuts(agent.name):
        assert found.cut.first_lost_line <= len(files[found.path].splitlines())
        assert bool(found.cut.first_lost_line) == (found.cut.size > found.cut.limit)
