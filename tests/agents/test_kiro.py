"""What Kiro loads, by its documented rules."""

from fusty.agents.context import Flaw, Loaded
from support.modelled import at_start, entries, flaws, header


def test_a_steering_files_inclusion_says_when_it_loads(world):
    steering = {
        "always.md": header("inclusion: always"),
        "auto.md": header("inclusion: auto", "name: api", "description: For the API."),
        "blank-first.md": "\n" + header("inclusion: manual"),
        "manual.md": header("inclusion: manual"),
        "match.md": header("inclusion: fileMatch", 'fileMatchPattern: ["**/*.ts", "api/**"]'),
        "no-pattern.md": header("inclusion: fileMatch"),
        "plain.md": "Be brief.",
    }
    found = entries(world, "kiro", {f".kiro/steering/{name}": text for name, text in steering.items()})
    assert at_start(found) == [f".kiro/steering/{name}.md" for name in ("always", "blank-first", "plain")]
    assert flaws(found) == {".kiro/steering/no-pattern.md": Flaw.INVALID_HEADER}
    assert found[".kiro/steering/match.md"].globs == ("**/*.ts", "api/**")
    assert found[".kiro/steering/manual.md"].loaded is Loaded.ON_DEMAND


def test_it_loads_user_wide_steering_and_agents_md_but_not_claude_md(world):
    files = {"~/.kiro/steering/me.md": "a", "AGENTS.md": "b", "CLAUDE.md": "c"}
    assert at_start(entries(world, "kiro", files)) == ["~/.kiro/steering/me.md", "AGENTS.md"]


def test_a_file_reference_loads_with_its_steering_file(world):
    files = {
        ".kiro/steering/api.md": "See #[[file:api/spec.yaml]] and #[[file:gone.md]].",
        ".kiro/steering/later.md": header("inclusion: manual") + "#[[file:other.md]]",
        "api/spec.yaml": "paths: {}",
        "other.md": "a",
    }
    assert at_start(entries(world, "kiro", files)) == [".kiro/steering/api.md", "api/spec.yaml"]
