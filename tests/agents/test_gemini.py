"""What Gemini CLI loads: first compared with the real one, and then what a comparison cannot show."""

import json
import random

import pytest

from fusty.agents import AGENTS
from fusty.agents.context import Flaw
from fusty.system.locations import Locations
from support.contexts import at_start, context_of, entries, import_chain, random_imports, sent_files
from support.real_agents import Layout, compare, long_lines, seeds
from support.world import write

USER = "~/.gemini/settings.json"
PROJECT = ".gemini/settings.json"
MEMORY = "~/.gemini/tmp/app/memory"


def context(**settings):
    return json.dumps({"context": settings})


def test_its_names_imports_and_memory_are_those_of_the_real_gemini(world):
    imports = (
        "<!-- @comment.md -->\n\nSee @stop.md. (@bracket.md) ` @code.md `\n\n```\n@fenced.md\n```\n\n"
        "    @indented.md\n\n@~/home.md @../above.md @linked.md @_under.md @deep1.md @short1.md @short4.md"
    )
    sent = {
        "GEMINI.md": imports,
        **dict.fromkeys(["AGENTS.md", "comment.md", "indented.md", "~/.gemini/AGENTS.md", "~/.gemini/part.md"], ""),
        "~/.gemini/GEMINI.md": "@part.md @../home.md",
        f"{MEMORY}/MEMORY.md": long_lines(400),
        **import_chain("deep", 5),
        **import_chain("short", 7),
    }
    names = ["stop.md", "bracket.md", "code.md", "fenced.md", "~/home.md", "~/src/above.md", "_under.md", "deep6.md"]
    names += ["TEAM.md", "~/src/GEMINI.md", "a/GEMINI.md", ".gemini/GEMINI.md", f"{MEMORY}/GEMINI.md"]
    settings = {USER: context(fileName="TEAM.md"), PROJECT: f"// ours\n{context(fileName=['AGENTS.md'])}"}
    layout = Layout(sent | dict.fromkeys(names, ""), settings, links={"linked.md": "~/src/above.md"})
    assert sent_files(compare(world, "gemini", layout)) == list(sent)


def test_a_start_in_a_subfolder_is_that_of_the_real_gemini(world):
    sent = {
        "GEMINI.md": "@deep1.md",
        **import_chain("deep", 7),
        **dict.fromkeys(
            ["~/src/GEMINI.md", "a/GEMINI.md", "~/lib/GEMINI.md", "~/.gemini/tmp/mine/memory/GEMINI.md"], ""
        ),
    }
    settings = {
        USER: context(memoryBoundaryMarkers=[".top"], includeDirectories=["~/lib"], importFormat="flat"),
        PROJECT: context(fileName="AGENTS.md"),
        "~/.gemini/projects.json": json.dumps({"projects": {"$PROJECT": "app", "$PROJECT/a": "mine"}}),
        "~/src/.top": "",
    }
    layout = Layout(sent | dict.fromkeys(["AGENTS.md", "~/GEMINI.md", f"{MEMORY}/MEMORY.md"], ""), settings, start="a")
    assert sent_files(compare(world, "gemini", layout)) == list(sent)


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_a_random_layout_loads_as_in_the_real_gemini(world, seed):
    chance = random.Random(seed)
    files = random_imports(chance, ["~/.gemini/", "~/src/", "", "a/", "a/b/"], ["GEMINI.md", "AGENTS.md"])
    files[f"{MEMORY}/MEMORY.md"] = ""
    settings = {chance.choice([USER, PROJECT, f"a/{PROJECT}"]): context(fileName="AGENTS.md")}
    compare(world, "gemini", Layout(files, settings, start=chance.choice([".", "a"]), git=chance.random() < 0.8))


def test_its_variable_stands_for_the_home_folder(world):
    world.env["GEMINI_CLI_HOME"] = str(world.home / "other")
    layout = Layout(dict.fromkeys(["~/.gemini/GEMINI.md", "~/other/.gemini/GEMINI.md", "GEMINI.md"], ""))
    assert at_start(world, "gemini", layout) == ["~/other/.gemini/GEMINI.md", "GEMINI.md"]


def test_the_systems_settings_override_the_projects(world):
    world.env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"] = str(world.home / "system.json")
    settings = {PROJECT: context(fileName="AGENTS.md"), "~/system.json": context(fileName="TEAM.md")}
    assert at_start(world, "gemini", Layout({"AGENTS.md": "", "TEAM.md": ""}, settings)) == ["TEAM.md"]


@pytest.mark.parametrize(("level", "sent"), [("DO_NOT_TRUST", []), ("TRUST_FOLDER", ["GEMINI.md"])])
def test_the_longest_rule_on_trust_decides(world, level, sent):
    rules = {"$PROJECT": level, "/": "DO_NOT_TRUST", str(world.home): "TRUST_FOLDER"}
    assert (
        at_start(world, "gemini", Layout({"GEMINI.md": ""}, {"~/.gemini/trustedFolders.json": json.dumps(rules)}))
        == sent
    )


@pytest.mark.parametrize("agent", ["gemini", "qwen"])
@pytest.mark.parametrize("is_tracked", [True, False])
def test_only_untracked_settings_lead_outside_the_project(world, agent, is_tracked):
    names = ["../../private.md", "keys.json", "AGENTS.md"]
    settings = {
        f".{agent}/settings.json": context(
            fileName=names, includeDirectories=["~/lib"], loadFromIncludeDirectories=True
        ),
        ".gitignore": "" if is_tracked else "settings.json",
    }
    outside = {"~/private.md", f"~/.{agent}/keys.json", "~/lib/AGENTS.md"}
    found = entries(world, agent, Layout(dict.fromkeys(["AGENTS.md", *outside], ""), settings))
    assert found.keys() - {"AGENTS.md"} == (set() if is_tracked else outside)


@pytest.mark.parametrize("agent", ["gemini", "qwen"])
def test_settings_that_do_not_parse_are_reported_and_the_defaults_hold(world, agent):
    layout = Layout(
        {f"{agent.upper()}.md": "", "TEAM.md": ""}, {f".{agent}/settings.json": context(fileName="TEAM.md")[:-1]}
    )
    found = context_of(world, agent, layout)
    assert [bad.path.name for bad in found.bad_settings] == ["settings.json"]
    assert [file.path.name for file in found.at_start()] == [f"{agent.upper()}.md"]


def test_an_import_that_fails_says_why(world):
    files = {"GEMINI.md": "@~/home.md @../above.md @deep1.md", "~/home.md": "", "~/src/above.md": ""}
    found = entries(world, "gemini", Layout(files | import_chain("deep", 6)))
    assert "from ~" in found["~/home.md"].why
    assert "only files inside" in found["~/src/above.md"].why
    assert (found["deep6.md"].cut.size, found["deep6.md"].cut.limit) == (6, 5)


def test_files_below_load_on_demand_under_each_of_its_names(world):
    layout = Layout(
        dict.fromkeys(["a/GEMINI.md", "a/AGENTS.md", "a/CLAUDE.md"], ""), {USER: context(fileName="AGENTS.md")}
    )
    found = entries(world, "gemini", layout)
    assert {path: file.loaded for path, file in found.items()} == {
        "a/GEMINI.md": "on-demand",
        "a/AGENTS.md": "on-demand",
    }


@pytest.mark.parametrize(("path", "flaw"), [("Gemini.md", Flaw.MISNAMED), (".gemini/GEMINI.md", Flaw.MISPLACED)])
def test_a_file_that_was_meant_to_load_is_given_its_right_place(world, path, flaw):
    file = entries(world, "gemini", Layout({path: "", "CLAUDE.md": ""}))[path]
    assert (file.flaw, file.right_path) == (flaw, world.home / "src/app/GEMINI.md")


@pytest.mark.parametrize(
    ("state", "name"),
    [
        ({}, "my-app"),
        ({"projects.json": '{"projects": {"/work/My App": "first"}}'}, "first"),
        ({"projects.json": '{"projects": {"/old/My App": "my-app"}}'}, "my-app-1"),
        ({"tmp/my-app/.project_root": "/old/My App\n"}, "my-app-1"),
        ({"projects.json": '{"projects": {"/work/My App": "../.."}}'}, "my-app"),
        ({"projects.json": "[broken"}, "my-app"),
    ],
)
def test_its_memory_is_under_the_name_that_it_gave_or_would_give_the_project(world, state, name):
    own_folder = write(world.home / ".gemini", state)
    folder = AGENTS["gemini"].memory_folder(Locations(world.env), world.home / "/work/My App")
    assert folder == own_folder / "tmp" / name / "memory"
