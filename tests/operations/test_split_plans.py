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
