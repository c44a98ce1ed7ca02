import pytest
import yaml

from fusty.text.frontmatter import body_line, scalar, set_field, split, without
from fusty.text.source import Source


def test_fields_and_body_keep_the_lines_of_their_file():
    text = "\n---\nid: a\n---\nBody\n"
    front = split(text)
    assert front.fields.values == {"id": "a"}
    assert (front.opening, front.fields.lines["id"], front.closing, front.body_line) == (2, 3, 4, 5)
    assert front.body == "Body\n"
    assert body_line(text) == 5


@pytest.mark.parametrize("text", ["", "# Title\n---\nid: a\n---\n", "---\nJust a rule above prose.\n---\n"])
def test_only_a_fence_with_keys_at_the_top_opens_front_matter(text):
    front = split(text)
    assert (front.fields.values, front.body, front.opening) == ({}, text, 0)
    assert body_line(text) == 1


@pytest.mark.parametrize("body", ["Body\n", "Body\n\n---\nMore\n"], ids=["no later rule", "a later rule"])
def test_a_fence_glued_to_a_value_ends_the_fields_with_a_fault(body):
    front = split(f"---\nid: a\nstatus: open---\n{body}")
    assert front.fields.values == {"id": "a", "status": "open"}
    assert front.fields.error == (3, "the closing --- of the front matter is not on a line of its own")
    assert (front.body, front.body_line) == (body, 4)


def test_front_matter_that_is_never_closed_ends_at_a_blank_line():
    front = split("---\nid: a\n\nNote: this is prose\n")
    assert front.fields.values == {"id": "a"}
    assert front.fields.error == (1, "the front matter is never closed with ---")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"Body\n", b"---\nstatus: done\n---\nBody\n"),
        (b"---\r\nid: a\r\n---\r\n", b"---\r\nid: a\r\nstatus: done\r\n---\r\n"),
        (b"---\nStatus: open  # why\r\n---\n", b"---\nStatus: done  # why\r\n---\n"),
        (b"---\nstatus:\n  - a\n- b\nid: caf\xe9\n---\n", b"---\nstatus: done\nid: caf\xe9\n---\n"),
    ],
    ids=["no front matter", "a new key", "its spelling and comment", "a list"],
)
def test_setting_a_key_changes_no_other_line(before, after):
    assert set_field(Source.of(before), "status", "done").encode() == after


def test_front_matter_that_is_not_closed_is_not_edited():
    with pytest.raises(ValueError, match="not closed"):
        set_field(Source.of(b"---\nid: a\n\nBody\n"), "status", "done")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"---\na: 1\nb: 2\n---\nBody\n", b"Body\n"),
        (b"---\na: 1\nc: 3\n---\nBody\n", b"---\nc: 3\n---\nBody\n"),
        (b"---\n---\nBody\n", b"---\n---\nBody\n"),
    ],
)
def test_the_fences_go_with_the_last_key(before, after):
    assert without(Source.of(before), "a", "b").encode() == after


@pytest.mark.parametrize("value", ["no", "Null", "0010", "a: b", "a #b", "[x]", 'say "hi"', "end ", "", "a\nb"])
def test_a_scalar_reads_back_as_the_same_string(value):
    assert yaml.safe_load(f"key: {scalar(value)}") == {"key": value}


@pytest.mark.parametrize("value", ["docs/café (old).md", "2026-03-24"])
def test_plain_words_and_dates_are_not_quoted(value):
    assert scalar(value) == value
