"""`duplicate-instruction`."""

import pytest

from support.scanned import fields, hits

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
