import pytest

from fusty.formats.shared.sections import Parents, sections
from fusty.text.markdown import outline


def parent_of_last_line(text, level):
    return Parents(outline(text).headings).title_above(text.count("\n") + 1, level)


@pytest.mark.parametrize(
    ("text", "parent"),
    [
        ("### Entry", ""),
        ("# Title\n### Entry", ""),
        ("# Title\n## Build\n### Sibling\n#### Detail\n### Entry", "Build"),
        ("## Build\n## Deploy\n### Entry", "Deploy"),
        ("# Build\n## Tools\n# Deploy\n### Entry", "Deploy"),
        ("## Build\nA paragraph above a rule\n---\n### Entry", "Build"),
    ],
)
def test_a_section_stands_under_the_nearest_heading_of_a_lower_level_that_is_not_the_title(text, parent):
    assert parent_of_last_line(text, level=3) == parent


def test_a_bullet_stands_under_the_nearest_heading_of_any_level():
    assert parent_of_last_line("# Title\n## Build\n#### Detail\n- entry", level=0) == "Detail"


def test_a_divider_heads_entries_of_its_own_level():
    headings = outline("## Before\n## Group: one\n## After\n").headings
    parents = Parents(headings, dividers=[headings[1]])
    assert [parents.title_above(line, level=2) for line in (1, 3)] == ["", "Group: one"]


def test_a_section_ends_at_its_last_text_before_the_next_or_a_stop_and_a_repeated_title_is_numbered():
    text = "## A\none\n\n## A\ntwo\n\nstop\n"
    found = sections(outline(text).headings, text.split("\n"), stops=[7])
    assert [(section.key, section.line, section.end) for section in found] == [("A", 1, 2), ("A #2", 4, 5)]
