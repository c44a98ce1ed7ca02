"""What Cline loads, compared with the real CLI."""

import random

import pytest

from fusty.agents.context import Flaw, Loaded
from support.modelled import at_start, entries, flaws, header
from support.real_agents import WHOLE, Layout, compare, seeds

LOADING_HEADERS = ["", header("paths:\n  - src/**"), header("paths: []"), "\n" + header("disabled: true")]
OTHER_HEADERS = [header("disabled: true"), header("enabled: false"), header("description: a: b")]


def sent(world, layout):
    real = compare(world, "cline", layout)
    return {path for path in real if real[path] == WHOLE}


def test_it_loads_the_rules_at_the_top_of_each_folder_and_the_last_with_each_name(world):
    loaded = {f".clinerules/yes{n}.md": text for n, text in enumerate(LOADING_HEADERS)}
    loaded |= dict.fromkeys([".clinerules/a.txt", ".clinerules/b.markdown", ".clinerules/C.MD"], "")
    loaded |= dict.fromkeys([".cline/rules/Twice.md", "~/.cline/rules/thrice.md", ".clinerules/AGENTS.md"], "")
    loaded |= {"AGENTS.md": "@a.md", "~/.agents/AGENTS.md": "", "~/Documents/Cline/Rules/mine.md": ""}
    others = {f".clinerules/no{n}.md": text for n, text in enumerate(OTHER_HEADERS)}
    names = ("twice.md", "thrice.md", "d.mdc", "sub/e.md", "workflows/w.md", "hooks/h.md", "skills/s/notes.md")
    others |= {f".clinerules/{name}": "" for name in names}
    others |= dict.fromkeys([".cline/rules/thrice.md", "a.md", "CLAUDE.md", "pkg/AGENTS.md"], "")
    others[".clinerules/named.md"] = header("name: Mine")
    assert sent(world, Layout(loaded | others)) == loaded.keys()


def test_its_rules_may_be_one_file_and_it_never_looks_above_its_folder(world):
    files = dict.fromkeys(["pkg/.clinerules", "pkg/AGENTS.md", ".clinerules", "AGENTS.md"], "")
    assert sent(world, Layout(files, start="pkg")) == {"pkg/.clinerules", "pkg/AGENTS.md"}


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_a_random_layout(world, seed):
    dice = random.Random(seed)
    folders = (
        ".clinerules/",
        ".clinerules/sub/",
        ".cline/rules/",
        "pkg/.clinerules/",
        "~/.cline/rules/",
        "~/Cline/Rules/",
    )
    paths = [folder + name for folder in folders for name in ("a.md", "b.txt", "c.md", "d.mdc", "e.markdown")]
    paths += ["AGENTS.md", "pkg/AGENTS.md", "~/.agents/AGENTS.md"]
    files = {path: dice.choice(LOADING_HEADERS + OTHER_HEADERS) for path in dice.sample(paths, 18)}
    sent(world, Layout(files, start=dice.choice([".", ".", "pkg"]), git=dice.random() < 0.7))


def test_it_says_why_a_rule_is_left_out_and_keeps_the_globs_that_the_editor_heeds(world):
    files = {
        ".clinerules/bad.md": header("description: a: b"),
        ".clinerules/same.md": "a",
        ".clinerules/scoped.md": header("paths: [src/**]"),
        "~/.cline/rules/same.md": "b",
    }
    found = entries(world, "cline", files)
    assert at_start(found) == ["~/.cline/rules/same.md", ".clinerules/scoped.md"]
    assert flaws(found) == {".clinerules/bad.md": Flaw.INVALID_HEADER}
    assert found[".clinerules/same.md"].hidden_by == world.home / ".cline/rules/same.md"
    assert found[".clinerules/scoped.md"].globs == ("src/**",)


def test_a_workflow_waits_to_be_run(world):
    found = entries(world, "cline", {"AGENTS.md": "a", ".clinerules/workflows/release.md": "b"})
    assert found[".clinerules/workflows/release.md"].loaded is Loaded.ON_DEMAND
