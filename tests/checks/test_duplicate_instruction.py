"""`duplicate-instruction`."""

import pytest

from fusty.model import Level
from support.scanned import fields, hits, scan
from support.world import write

RULE = "Run the whole test suite before you commit any change.\n"


def test_each_repeat_points_to_the_first_place(world):
    found = hits(world, "duplicate-instruction", {"CLAUDE.md": f"{RULE}\n{RULE}", "CLAUDE.local.md": RULE})
    assert fields(found, "path", "line") == [("CLAUDE.md", 3), ("CLAUDE.local.md", 1)]
    assert set(fields(found, "message")) == {"This repeats CLAUDE.md:1."}


def test_a_repeat_that_two_agents_load_is_reported_once(world):
    assert fields(hits(world, "duplicate-instruction", {"AGENTS.md": f"{RULE}\n{RULE}"}), "line") == [3]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"CLAUDE.md": RULE, "GEMINI.md": f"# Gemini\n\n{RULE}"}, id="once for each of two agents"),
        pytest.param({"CLAUDE.md": RULE, "api/CLAUDE.md": RULE}, id="in a nested file"),
        pytest.param({"CLAUDE.md": "Be brief.\n\nBe brief.\n"}, id="a short line"),
        pytest.param({"CLAUDE.md": f"```\n{RULE}{RULE}```\n"}, id="code"),
    ],
)
def test_what_is_no_repeat(world, files):
    assert hits(world, "duplicate-instruction", files) == []


def rules(*numbers):
    return "".join(f"- Run test suite number {number} before you commit any change.\n" for number in numbers)


def test_two_files_that_are_mostly_the_same_are_one_notice_with_the_id_of_the_first_repeat(world):
    project = world.project({"CLAUDE.md": rules(1), "CLAUDE.local.md": rules(1, 2, 3, 5)})
    (line,) = scan(world, project).findings
    (file,) = scan(world, write(project, {"CLAUDE.md": rules(1, 2, 3, 4)})).findings
    assert (line.level, file.level, file.id) == (Level.INFO, Level.NOTICE, line.id)
    assert file.message == "CLAUDE.local.md is mostly the same as CLAUDE.md, and Claude Code loads both."

    world.run("fix", file.id, "--yes", cwd=project)
    assert (project / "CLAUDE.local.md").read_text() == rules(5)


def test_repeats_are_not_removed_from_a_file_that_is_all_that_another_agent_gets(world):
    files = {"CLAUDE.md": f"@AGENTS.md\n\n{rules(1, 2, 3)}", "AGENTS.md": rules(1, 2, 3)}
    project = world.project(files)
    (finding,) = scan(world, project).findings
    assert finding.path == "AGENTS.md"

    world.run("fix", finding.id, "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == "@AGENTS.md\n"
    assert (project / "AGENTS.md").read_text() == rules(1, 2, 3)
