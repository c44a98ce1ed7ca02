import pytest

from fusty.model import Link
from fusty.text.markdown import Heading, atx_heading, item_text, last_filled, outline, unstyled


def test_headings_have_their_level_and_the_line_of_their_file():
    found = outline("# Größe 日本語\n\nTwo\nlines\n---\n\nTop\n===\n### Last\n", first_line=10)
    assert found.headings == [
        Heading(1, "Größe 日本語", 10),
        Heading(2, "Two lines", 12, underlined=True),
        Heading(1, "Top", 16, underlined=True),
        Heading(3, "Last", 18),
    ]


@pytest.mark.parametrize(
    "text", ["```\n## A\n```\n", "<!--\n## A\n-->\n", "<pre>\n## A\n</pre>\n", "> ## A\n", "- ## A\n"]
)
def test_a_heading_in_code_a_comment_a_quotation_or_an_item_is_none(text):
    assert outline(text).headings == []


def test_a_heading_right_below_an_html_tag_counts():
    assert outline("<details>\n## A\n</details>\n").headings == [Heading(2, "A", 2)]


@pytest.mark.parametrize(("line", "title"), [("## A ##", "A"), ("## C#", "C#"), ("   ##\tA ", "A"), ("##", "")])
def test_a_title_loses_its_closing_marks(line, title):
    assert atx_heading(line, 7) == Heading(2, title, 7)


@pytest.mark.parametrize("line", ["#tag", "    # code", "####### seven"])
def test_a_line_that_only_starts_like_a_heading_is_none(line):
    assert atx_heading(line, 1) is None


def test_only_the_outermost_items_are_listed_without_their_blank_lines():
    assert outline("- a\n  - nested\n  more\n\n- b\n\n> - quoted\n").items == [(1, 3), (5, 5)]


def test_a_brief_outline_has_titles_and_no_items():
    found = outline("# Title\n## Part\n- [a](a.md)\n", brief=True)
    assert (found.headings, found.items) == ([Heading(1, "Title", 1)], [])
    assert found.links == [Link("path", "a.md", 3)]


def test_links_lose_their_anchors_and_labels():
    found = outline("[a](a.md#top) ![b](b.png?raw=1)\n[[Note#part|label]] [c][ref]\n\n[ref]: c.md\n")
    assert found.links == [
        Link("path", "a.md", 1),
        Link("path", "b.png", 1),
        Link("wiki", "Note", 2),
        Link("path", "c.md", 2),
    ]


def test_links_to_the_web_or_within_the_file_are_left_out():
    assert outline("[a](https://example.com) [b](#top) <me@example.com> [[#part]] `[c](c.md)`\n").links == []


def test_code_comments_and_prose_are_told_apart():
    found = outline("See src/a.py\nand `b.py` <!-- inline -->\n\n```\nsrc/c.py\n```\n<!-- whole\nline -->\n")
    assert found.prose == [("See src/a.py", 1)]
    assert found.inline_code == [("b.py", 2)]
    assert found.comment_texts == [("<!-- inline -->", 2), ("<!-- whole\nline -->", 7)]
    assert found.literal_lines() == {4, 5, 6, 7, 8}


@pytest.mark.parametrize(("line", "text"), [("  - a ", "a"), ("12) a", "a"), ("-a", "-a")])
def test_an_item_loses_its_bullet(line, text):
    assert item_text(line) == text


def test_bold_and_code_marks_are_removed():
    assert unstyled(" **Use** `snake_case` ") == "Use snake_case"


def test_the_last_filled_line_stays_within_the_range_and_the_file():
    lines = ["a", "b", " ", ""]
    assert last_filled(lines, 1, 99) == 2
    assert last_filled(lines, 3, 4) == 3
