import pytest

from fusty.text.fields import Fault, TooLargeError, load


def test_values_stay_the_text_that_was_written():
    fields = load("a: no\nb: 0010\nc: 2026-02-30\nd: null\ne: 'null'\n")
    assert fields.values == {"a": "no", "b": "0010", "c": "2026-02-30", "d": "", "e": "null"}


def test_keys_get_one_spelling_and_the_line_of_their_file():
    fields = load("Review-By: x\nLast verified:\n  Some-Key: [y]\n", first_line=5)
    assert fields.values == {"review_by": "x", "last_verified": {"some_key": ["y"]}}
    assert fields.lines == {"review_by": 5, "last_verified": 6}


def test_a_number_sign_in_a_title_is_no_comment():
    assert load("title: Use PR #12\nstatus: open #12\n").values == {"title": "Use PR #12", "status": "open"}


@pytest.mark.parametrize("value", ["[a, b, a]", "a, b", "a; 'b'", "'[a, b]'", "\n  - a\n  - [b]"])
def test_a_list_is_read_however_it_is_written(value):
    assert load(f"tags: {value}\n").list_of("tags") == ("a", "b")


def test_a_value_can_be_had_as_text_or_as_a_word():
    fields = load("status: In Progress\ntags: [a, b]\n")
    assert fields.word("status") == "in_progress"
    assert fields.text("tags") == "a, b"
    assert fields.text("absent") == ""


def test_invalid_yaml_is_read_by_line_and_blamed_on_its_line():
    fields = load("id: a\ntitle: Fix: the cache\ntags:\n  - 'x'\n", first_line=2)
    assert fields.values == {"id": "a", "title": "Fix: the cache", "tags": ["x"]}
    assert fields.error.line == 3


def test_an_unclosed_bracket_is_blamed_where_it_opens():
    assert load("id: a\ntags: [x,\n  y\n").error.line == 2


def test_a_repeated_key_is_a_fault():
    assert load("a: 1\na: 2\n").error == Fault(2, "the key `a` appears twice")


def test_yaml_with_no_keys_is_a_fault():
    assert load("- a\n").error == Fault(1, "the YAML is not a list of `key: value` lines")


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 20))


@pytest.mark.parametrize("text", [ALIASES, "a: " + "[" * 2000, "a: &a [*a]"], ids=["aliases", "brackets", "cycle"])
def test_yaml_that_would_explode_is_a_fault(text):
    assert load(text).error == Fault(1, "the YAML nests too deeply or its aliases expand too far")


def test_the_limit_on_size_is_in_bytes():
    assert load("a: " + "e" * 40_000).error is None
    with pytest.raises(TooLargeError, match="over 64 KiB"):
        load("a: " + "é" * 40_000)
