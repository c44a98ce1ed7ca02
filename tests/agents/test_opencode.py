"""What OpenCode loads, compared with the real one."""

import json
import os
import random

import pytest

from fusty.agents.context import Loaded
from support.modelled import at_start, context_of, entries
from support.real_agents import WHOLE, Layout, compare, seeds


def listing(*patterns):
    return json.dumps({"instructions": patterns})


def sent(world, paths, **options):
    real = compare(world, "opencode", Layout(dict.fromkeys(paths, "@a.md") | {"a.md": ""}, **options))
    return [path for path in real if real[path] == WHOLE]


def test_agents_md_anywhere_on_the_way_up_hides_claude_md_and_settings_list_more(world):
    settings = {
        "opencode.jsonc": '// ours\n{"instructions": ["docs/*.md", "rules/**/*.{md,txt}", "*/STYLE.md",]}',
        "pkg/.opencode/opencode.json": listing("./one.md", "$PROJECT/abs/*.md"),
        "~/.config/opencode/opencode.json": listing("replaced.md"),
        "~/.config/opencode/opencode.jsonc": listing("~/notes/*.md", "mine.md"),
    }
    loaded = ["~/.claude/CLAUDE.md", "AGENTS.md", "docs/a.md", "docs/.b.md", "pkg/docs/a.md", "rules/a.txt"]
    loaded += ["rules/x/y/a.md", "web/STYLE.md", "one.md", "abs/a.md", "~/notes/a.md", "mine.md"]
    others = ["CLAUDE.md", "pkg/CLAUDE.md", "~/src/AGENTS.md", "pkg/in/AGENTS.md", "docs/x/a.md", "replaced.md"]
    others += ["abs/.b.md", "rules/a.rst"]
    assert sent(world, loaded + others, settings=settings, start="pkg") == loaded


def test_outside_git_it_goes_all_the_way_up_and_its_own_user_wide_file_comes_first(world):
    loaded = ["~/.config/opencode/AGENTS.md", "~/src/CLAUDE.md", "CLAUDE.md"]
    assert sent(world, [*loaded, "~/.claude/CLAUDE.md", "CONTEXT.md", "agents.md"], git=False) == loaded


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_a_random_layout(world, seed):
    dice = random.Random(seed)
    names = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md", "docs/a.md", "docs/x/b.md", "docs/c.txt")
    paths = [folder + name for folder in ("~/src/", "", "pkg/", "pkg/in/") for name in names]
    paths += ["~/.config/opencode/AGENTS.md", "~/.claude/CLAUDE.md"]
    places = ("opencode.json", "pkg/opencode.jsonc", ".opencode/opencode.json", "~/.config/opencode/config.json")
    patterns = ("docs/*.md", "docs/**/*.md", "docs/**", "docs/?.{md,txt}", "*/docs/a.md", "CLAUDE.md", "docs")
    settings = {place: listing(dice.choice(patterns)) for place in dice.sample(places, 2)}
    start = dice.choice([".", "pkg", "pkg/in"])
    sent(world, dice.sample(paths, 12), settings=settings, start=start, git=dice.random() < 0.7)


def test_each_folder_below_chooses_its_own_file_on_demand(world):
    found = entries(world, "opencode", dict.fromkeys(["a/AGENTS.md", "a/CLAUDE.md", "b/CLAUDE.md"], "x"))
    assert [path for path in found if found[path].loaded is Loaded.ON_DEMAND] == ["a/AGENTS.md", "b/CLAUDE.md"]
    assert found["a/CLAUDE.md"].hidden_by == world.project() / "a/AGENTS.md"


@pytest.mark.parametrize(
    ("variable", "folder"), [("XDG_CONFIG_HOME", "moved/opencode"), ("OPENCODE_CONFIG_DIR", "moved")]
)
def test_a_variable_moves_its_user_wide_files(world, variable, folder):
    world.env[variable] = str(world.home / "moved")
    files = {f"~/{folder}/AGENTS.md": "a", f"~/{folder}/opencode.json": listing("b.md"), "b.md": "b", "AGENTS.md": "c"}
    files["~/.config/opencode/AGENTS.md"] = "d"
    assert at_start(entries(world, "opencode", files)) == [f"~/{folder}/AGENTS.md", "AGENTS.md", "b.md"]


def test_settings_that_do_not_parse_are_named_and_the_defaults_hold(world):
    context = context_of(
        world, "opencode", {"opencode.json": '{"instructions": ["a.md"', "a.md": "a", "AGENTS.md": "b"}
    )
    assert [bad.path.name for bad in context.bad_settings] == ["opencode.json"]
    assert [file.path.name for file in context.files] == ["AGENTS.md"]


def test_only_settings_that_git_does_not_track_lead_outside_the_project(world):
    upward = os.path.relpath(world.home, world.project())
    patterns = ("~/private/a.md", f"{world.home}/private/b*", f"{upward}/private/c.md", f"*/../{upward}/private/d.md")
    private = [f"~/private/{name}.md" for name in "abcd"]
    files = dict.fromkeys(["AGENTS.md", *private], "x") | {"opencode.json": listing(*patterns)}
    world.commit(world.project(), {".keep": ""})
    assert at_start(entries(world, "opencode", files)) == ["AGENTS.md", *private]
    world.commit(world.project())
    assert list(entries(world, "opencode", {})) == ["AGENTS.md"]


def test_odd_entries_in_the_list_are_passed_over(world):
    odd = listing(1, None, "", "/", "..", "a\0b", "https://example.com/a.md", "{a,b}" * 150, "[", "x" * 5000)
    world.commit(world.project(), {"AGENTS.md": "a", "opencode.json": odd})
    assert list(entries(world, "opencode", {})) == ["AGENTS.md"]
