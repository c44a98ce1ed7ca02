"""`broken-link`."""

import pytest

from support.samples import kb, note
from support.scanned import fields, hits, scan


def test_each_target_is_reported_once_for_each_file_at_its_first_link(world):
    files = {"CLAUDE.md": "# Guide\n\n[a](a.md) [b](b.md)\n\n[again](a.md#end)\n", "AGENTS.md": "[a](a.md)\n"}
    found = fields(hits(world, "broken-link", files), "path", "line", "key")
    assert sorted(found) == [("AGENTS.md", 1, "a.md"), ("CLAUDE.md", 3, "a.md"), ("CLAUDE.md", 3, "b.md")]


@pytest.mark.parametrize(
    "text",
    [
        "[here](here.txt)",
        "[a page](https://example.com/a.md)",
        "[below](#below)",
        "`[a](a.md)`",
        "```\n[a](a.md)\n```",
        "<!-- [a](a.md) -->",
        "[a placeholder]({name}.md)",
        "[what git ignores](build/a.md)",
    ],
)
def test_what_is_no_broken_link(world, text):
    project = world.project()
    world.commit(project, {"CLAUDE.md": f"{text}\n", "here.txt": "", ".gitignore": "build/\n"})
    assert hits(world, "broken-link", project) == []


def test_of_a_retired_entry_only_what_replaced_it_matters(world):
    files = kb(note("old", body="[[gone]]", lifecycle="archived", superseded_by="new"))
    assert fields(hits(world, "broken-link", files), "message") == [
        '`superseded_by` names "new", which does not exist.'
    ]


@pytest.mark.parametrize(
    ("files", "message", "fixes"),
    [
        ({"CLAUDE.md": "[the plan](plan.md)\n"}, 'It links to "plan.md"', ["unlink"]),
        (kb(note("guide", body="[[plan|the plan]]")), 'It links to "plan"', ["unlink"]),
        ({"CLAUDE.md": '[the plan](plan.md "A title")\n'}, 'It links to "plan.md"', ["unlink"]),
        ({"CLAUDE.md": "@docs/plan.md\n"}, 'It imports "docs/plan.md"', []),
    ],
)
def test_only_a_link_with_words_of_its_own_can_be_unlinked(world, files, message, fixes):
    (finding,) = scan(world, files).findings
    assert finding.message == f"{message}, which does not exist."
    assert fields(finding.fixes, "name") == fixes


@pytest.mark.parametrize("example", ["`[a](a.md)`", "`` ` [a](a.md) ``", "<!-- [a](a.md) -->", r"\[a](a.md)"])
def test_unlinking_leaves_an_example_on_the_same_line_alone(world, example):
    project = world.project({"CLAUDE.md": f"Voilà [a](a.md), written {example}, and [`b`](a.md).\n"})
    (finding,) = world.findings(project, "broken-link")
    world.run("fix", finding["id"], "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == f"Voilà a, written {example}, and `b`.\n"


def test_a_link_that_is_given_as_an_example_is_left_alone(world):
    files = {"CLAUDE.md": "- Example: [a rule](rules/yours.md)\n- See [the plan](plan.md).\n"}
    assert fields(hits(world, "broken-link", files), "line") == [2]


def test_an_import_of_nothing_is_reported_in_copilots_instructions_and_not_in_its_rules(world):
    files = {
        ".github/copilot-instructions.md": "Ask @workspace.\n@gone.md\n@../docs/style.md\n@docs/style.md\n",
        ".github/instructions/api.instructions.md": "@gone.md\n",
        "docs/style.md": "Use tabs.\n",
    }
    found = fields(hits(world, "broken-link", files), "path", "key")
    assert found == [(".github/copilot-instructions.md", "gone.md")]
