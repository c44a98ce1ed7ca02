"""`shadowed-instructions`."""

import pytest

from fusty.model import Level
from support.scanned import fields, hits, scan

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


@pytest.mark.parametrize(
    ("own", "level"),
    [("Be brief.\n", Level.NOTICE), ("We indent with tabs, always.\n", Level.INFO)],
    ids=["unsaid", "said in other words"],
)
def test_it_nudges_only_for_what_nothing_loaded_says(world, own, level):
    assert fields(scan(world, SHARED | {"CLAUDE.md": own}).findings, "level") == [level]


def test_a_few_lines_that_point_to_the_hidden_file_make_the_import_safe(world):
    (finding,) = scan(world, SHARED | {"CLAUDE.md": "See AGENTS.md.\n"}).findings
    assert fields(finding.fixes, "name", "safe") == [("load", True)]


def test_a_near_copy_is_not_offered_an_import_that_would_load_it_twice(world):
    text = "Use tabs.\nBe brief.\nPin versions.\n"
    (finding,) = scan(world, {"AGENTS.md": text, "CLAUDE.md": f"{text}Plan first.\n"}).findings
    assert (finding.level, finding.fixes) == (Level.INFO, ())


@pytest.mark.parametrize("own", ["Read AGENTS.md on demand.\n", "Be brief.\n\nDo NOT load AGENTS.md.\n"])
def test_a_file_that_is_left_out_on_purpose_is_only_listed_and_has_no_safe_fix(world, own):
    (finding,) = scan(world, SHARED | {"CLAUDE.md": own}).findings
    assert (finding.level, fields(finding.fixes, "safe")) == (Level.INFO, [False])


def test_what_a_scoped_rule_says_is_not_unsaid(world):
    rule = '---\npaths: "**/*.go"\n---\nUse tabs.\n'
    files = SHARED | {"CLAUDE.md": "Be brief.\n", ".claude/rules/go.md": rule}
    assert fields(scan(world, files).findings, "level") == [Level.INFO]


def test_the_import_says_how_much_it_adds_to_every_start(world):
    project = world.project({"AGENTS.md": "Use tabs.\n" * 200 + "End.", "CLAUDE.md": "Be brief."})
    (finding,) = world.findings(project, "shadowed-instructions")
    said = world.run("fix", finding["id"], "--yes", cwd=project).stderr
    assert "AGENTS.md adds 2,004 characters to the 9 that Claude Code loads at every start.\n" in said


def test_the_import_says_that_a_file_with_imports_adds_more_than_itself(world):
    project = world.project({"AGENTS.md": "Use tabs.\n@more.md\n", "more.md": "Pin.\n", "CLAUDE.md": "Be brief.\n"})
    (finding,) = world.findings(project, "shadowed-instructions")
    (note,) = world.json("fix", finding["id"], "--dry-run", cwd=project)["notes"]
    assert note.endswith("and what it imports adds more.")
