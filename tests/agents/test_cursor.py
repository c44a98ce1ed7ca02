"""What Cursor loads, by its documented rules."""

import pytest

from fusty.agents.context import Flaw, Loaded
from support.modelled import at_start, entries, flaws, header

ALWAYS = header("alwaysApply: true")


def test_a_rules_header_says_when_it_loads(world):
    rules = {
        "always.mdc": header("globs: *.ts", "alwaysApply: true"),
        "deep/always.mdc": ALWAYS,
        "described.mdc": header("description: Use when: releasing", "globs:", "alwaysApply: false"),
        "manual.mdc": header("description:", "globs:", "alwaysApply: false"),
        "bare.mdc": "Be brief.",
    }
    found = entries(world, "cursor", {f".cursor/rules/{name}": text for name, text in rules.items()})
    assert at_start(found) == [".cursor/rules/always.mdc", ".cursor/rules/deep/always.mdc"]
    assert flaws(found) == {".cursor/rules/bare.mdc": Flaw.MANUAL, ".cursor/rules/manual.mdc": Flaw.MANUAL}
    assert found[".cursor/rules/described.mdc"].loaded is Loaded.ON_DEMAND


@pytest.mark.parametrize(
    "written",
    [
        "*.{ts,tsx},src/**",
        '"*.{ts,tsx}, src/**"',
        '"*.{ts,tsx}", "src/**"',
        '["*.{ts,tsx}", "src/**"]',
        "[*.{ts,tsx}, src/**]",
        "\n  - *.{ts,tsx}\n  - src/**",
    ],
)
def test_globs_are_read_however_they_are_written(world, written):
    (rule,) = entries(world, "cursor", {".cursor/rules/a.mdc": header(f"globs: {written}")}).values()
    assert (rule.loaded, rule.globs, rule.globs_folder) == (Loaded.ON_DEMAND, ("*.{ts,tsx}", "src/**"), world.project())


def test_it_loads_both_agents_md_and_claude_md_and_a_nested_one_on_demand(world):
    files = {"AGENTS.md": "@a.md", "a.md": "a", "CLAUDE.md": "b", ".cursorrules": "c", "api/AGENTS.md": "d"}
    found = entries(world, "cursor", files)
    assert at_start(found) == [".cursorrules", "AGENTS.md", "CLAUDE.md"]
    assert found["api/AGENTS.md"].loaded is Loaded.ON_DEMAND


def test_a_rule_that_ends_in_md_is_misnamed_unless_it_has_another_use(world):
    rules = {
        "style.md": ALWAYS,
        "plain.md": "Use tabs.",
        "README.md": "Our rules.",
        "main.mdc": ALWAYS + "See [this](mdc:.cursor/rules/linked.md), **bold.md**, and all of `guides/`.",
        "main.md": ALWAYS,
        "linked.md": ALWAYS,
        "bold.md": "Use tabs.",
        "guides/a.md": "Use tabs.",
    }
    found = entries(world, "cursor", {f".cursor/rules/{name}": text for name, text in rules.items()})
    assert at_start(found) == [".cursor/rules/main.mdc"]
    assert flaws(found) == {".cursor/rules/plain.md": Flaw.MISNAMED, ".cursor/rules/style.md": Flaw.MISNAMED}
    assert found[".cursor/rules/style.md"].right_path == world.project() / ".cursor/rules/style.mdc"


def test_the_rules_of_a_subfolder_wait_for_work_there(world):
    rules = {"always.mdc": ALWAYS, "scoped.mdc": header("globs: src/**"), "plain.md": ALWAYS}
    found = entries(world, "cursor", {f"api/.cursor/rules/{name}": text for name, text in rules.items()})
    assert found["api/.cursor/rules/always.mdc"].loaded is Loaded.ON_DEMAND
    assert found["api/.cursor/rules/scoped.mdc"].globs_folder == world.project() / "api"
    assert flaws(found) == {"api/.cursor/rules/plain.md": Flaw.MISNAMED}
