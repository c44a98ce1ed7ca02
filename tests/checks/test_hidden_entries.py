"""`hidden-entries`."""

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
