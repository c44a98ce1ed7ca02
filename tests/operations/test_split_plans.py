"""A plan's `split`: exact lines, `when` and `to`."""

import json

import pytest

from support.world import tree

GUIDE = "# A\n\n## Agreement\n\n- Keep commits small.\n- Scratch files go in /tmp.\n\n## Other\n\nText.\n"


def apply(world, project, *items, expect=0):
    plan = {"items": [{"action": "split", "title": "Scratch files", **item} for item in items]}
    return world.run("apply", "-", "--yes", cwd=project, input=json.dumps(plan), expect=expect)


def test_a_plan_moves_one_bullet_to_the_file_that_it_names_and_says_when_to_read_it(world):
    project = world.project({"CLAUDE.md": GUIDE})
    apply(world, project, {"entries": ["CLAUDE.md:6-6"], "when": "you need a scratch file", "to": "docs/tmp.md"})
    text = (project / "CLAUDE.md").read_text()
    assert "Keep commits small" in text
    assert "go in /tmp" not in text
    assert "[docs/tmp.md](docs/tmp.md)" in text
    assert "when you need a scratch file" in text
    assert "- Scratch files go in /tmp.\n" in (project / "docs/tmp.md").read_text()


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"entries": ["CLAUDE.md:6-60"]}, "it has no lines 6-60"),
        ({"entries": ["CLAUDE.md:6-5"]}, "it has no lines 6-5"),
        ({"entries": ["CLAUDE.md:2-2"]}, "lines 2-2 are blank"),
        ({"entries": ["CLAUDE.md:6-6"], "to": "../out.md"}, "lies outside"),
        ({"entries": ["CLAUDE.md:6-6"], "to": "CLAUDE.md"}, "cannot be the side file"),
        ({"entries": ["CLAUDE.md:6-6"], "to": "run.sh"}, "cannot be the side file"),
    ],
)
def test_lines_or_a_side_file_that_cannot_be_meant_refuse_the_plan(world, item, cause):
    before = tree(project := world.project({"CLAUDE.md": GUIDE}))
    assert cause in apply(world, project, item, expect=2).stderr
    assert tree(project) == before


def test_two_parts_can_share_a_file_that_is_there_already(world):
    project = world.project({"CLAUDE.md": GUIDE, "docs/tmp.md": "# Notes\n\n[up](../CLAUDE.md)\n"})
    to = {"to": "docs/tmp.md"}
    apply(world, project, {"entries": ["CLAUDE.md:6-6"], **to}, {"entries": ["Other"], "title": "Other", **to})
    assert (project / "docs/tmp.md").read_text() == (
        "# Notes\n\n[up](../CLAUDE.md)\n\n## Scratch files\n\n- Scratch files go in /tmp.\n\n## Other\n\nText.\n"
    )


def test_lines_that_cut_a_code_block_refuse_the_plan(world):
    project = world.project({"CLAUDE.md": f"{GUIDE}\n```\nmake\n```\n"})
    assert "Take all of lines 12-14" in apply(world, project, {"entries": ["CLAUDE.md:10-13"]}, expect=2).stderr


def test_a_plan_may_move_a_firm_rule_and_is_told_that_it_does(world):
    project = world.project({"CLAUDE.md": GUIDE.replace("Text.", "Never guess.")})
    assert "takes 1 line with a firm rule, from line 10" in apply(world, project, {"entries": ["Other"]}).stderr


def test_private_text_is_not_added_to_a_shared_file(world):
    project = world.project({"CLAUDE.local.md": GUIDE, "docs/tmp.md": "# Notes\n"})
    world.commit(project, {".gitignore": "CLAUDE.local.md\n"})
    refusal = apply(world, project, {"entries": ["Other"], "to": "docs/tmp.md"}, expect=2).stderr
    assert "private text would be shared" in refusal
