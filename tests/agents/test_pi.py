"""What pi loads, compared with the real one."""

import random

import pytest

from fusty.agents.context import Flaw
from support.modelled import at_start, entries, flaws
from support.real_agents import WHOLE, Layout, compare, seeds

NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "agents.md", "GEMINI.md")
PROMPTS = ("SYSTEM.md", "APPEND_SYSTEM.md")


def sent(world, paths, **options):
    real = compare(world, "pi", Layout(dict.fromkeys(paths, "@a.md") | {"a.md": ""}, **options))
    return [path for path in real if real[path] == WHOLE]


def test_it_takes_one_file_from_each_folder_and_goes_above_the_repository(world):
    loaded = ["~/.pi/agent/CLAUDE.md", "~/src/CLAUDE.md", "AGENTS.md", "pkg/AGENTS.override.md"]
    loaded += ["pkg/.pi/APPEND_SYSTEM.md", "~/.pi/agent/SYSTEM.md"]
    others = ["CLAUDE.md", "pkg/AGENTS.md", "pkg/deep/AGENTS.md", ".pi/SYSTEM.md", "~/.pi/agent/APPEND_SYSTEM.md"]
    assert sent(world, loaded + others, start="pkg") == loaded


def test_a_worktree_inside_the_checkout_replaces_its_instructions(world):
    project = world.home / "src/app"
    project.mkdir(parents=True)
    world.commit(project, {".keep": ""})
    world.git(project, "worktree", "add", "-q", "trees/one")
    assert sent(world, ["AGENTS.md", "trees/one/AGENTS.md"], start="trees/one", git=False) == ["trees/one/AGENTS.md"]


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_a_random_layout(world, seed):
    dice = random.Random(seed)
    paths = [folder + name for folder in ("~/.pi/agent/", "~/", "~/src/", "", "pkg/", "pkg/in/") for name in NAMES]
    paths += [folder + name for folder in ("~/.pi/agent/", ".pi/", "pkg/.pi/") for name in PROMPTS]
    sent(world, dice.sample(paths, 16), start=dice.choice([".", "pkg", "pkg/in"]), git=dice.random() < 0.7)


def test_it_says_which_file_hides_another(world):
    found = entries(world, "pi", {"AGENTS.md": "a", "CLAUDE.md": "b"})
    assert found["CLAUDE.md"].hidden_by == world.project() / "AGENTS.md"


def test_a_name_in_lower_case_is_a_flaw(world):
    assert flaws(entries(world, "pi", {"agents.md": "a", "GEMINI.md": "b"})) == {"agents.md": Flaw.MISNAMED}


def test_its_variable_moves_its_user_wide_files(world):
    world.env["PI_CODING_AGENT_DIR"] = str(world.home / "moved")
    files = {"~/moved/AGENTS.md": "a", "~/.pi/agent/AGENTS.md": "b", "AGENTS.md": "c"}
    assert at_start(entries(world, "pi", files)) == ["~/moved/AGENTS.md", "AGENTS.md"]
