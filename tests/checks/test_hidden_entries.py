"""`hidden-entries`."""

import json

import pytest

from support import samples
from support.scanned import hits

ENTRY = "## [2026-01-05-120000] Use tabs\n"


def hidden(world, decisions):
    return hits(world, "hidden-entries", samples.ctx() | {".context/DECISIONS.md": decisions})


def test_an_entry_in_a_comment_is_reported_at_its_heading(world):
    (hit,) = hidden(world, f"# Decisions\n\n<!--\n{ENTRY}-->\n")
    assert (hit.path, hit.line) == ("DECISIONS.md", 4)
    assert hit.message == '"Use tabs" is inside an HTML comment, where it is not counted.'


def test_an_entry_between_the_index_markers_is_said_to_be_in_danger(world):
    (hit,) = hidden(world, f"<!-- INDEX:START -->\n{ENTRY}<!-- INDEX:END -->\n")
    assert hit.message == '"Use tabs" is between the index markers, where rebuilding the index would destroy it.'


@pytest.mark.parametrize(
    "decisions",
    [
        pytest.param("<!--\n## [YYYY-MM-DD] Title\n-->\n", id="a template"),
        pytest.param(f"<!-- A remark. -->\n{ENTRY}<!-- Another. -->\n", id="between two comments"),
        pytest.param(f"```\n<!--\n{ENTRY}-->\n```\n", id="an example in code"),
    ],
)
def test_what_is_not_hidden(world, decisions):
    assert hidden(world, decisions) == []


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_a_plan_keeps_hidden_entries_in_order_however_it_lists_them(world, order):
    headings = [f"## [2026-01-0{day}-120000] Day {day}" for day in (4, 3, 2)]
    entries = "".join(f"{heading}\n\nText.\n\n" for heading in headings)
    project = world.project(samples.ctx() | {".context/DECISIONS.md": f"# Decisions\n\n<!--\n{entries}-->\n"})
    findings = world.findings(project, "hidden-entries")
    items = [{"action": "fix", "id": findings[index]["id"]} for index in order]
    world.run("apply", "-", "--yes", cwd=project, input=json.dumps({"items": items}))
    lines = (project / ".context/DECISIONS.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("## ")] == headings
    assert world.findings(project, "hidden-entries") == []
