"""`shadowed-instructions`."""

import pytest

from support.scanned import hits

SHARED = {"AGENTS.md": "Use tabs.\n"}


@pytest.mark.parametrize("own", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
def test_any_of_claude_codes_own_files_hides_the_shared_one(world, own):
    (hit,) = hits(world, "shadowed-instructions", SHARED | {own: "Be brief.\n"})
    assert hit.path == "AGENTS.md"
    assert hit.message == f"Claude Code ignores AGENTS.md, because {own} exists and does not import it."


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({}, id="alone"),
        pytest.param({"CLAUDE.md": "@AGENTS.md\n"}, id="imported"),
        pytest.param({"CLAUDE.md": "@more.md\n", "more.md": "@AGENTS.md\n"}, id="imported by an import"),
        pytest.param({"CLAUDE.md": "Use tabs.\n"}, id="copied"),
    ],
)
def test_a_shared_file_whose_text_is_loaded_is_not_hidden(world, files):
    assert hits(world, "shadowed-instructions", SHARED | files) == []


def test_it_is_no_concern_of_someone_who_uses_another_agent(world):
    world.settings('agents = ["codex"]')
    assert hits(world, "shadowed-instructions", SHARED | {"CLAUDE.md": "Be brief.\n"}) == []
