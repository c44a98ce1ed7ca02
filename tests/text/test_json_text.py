import pytest

from fusty.text.json_text import JsonText


def parsed(text):
    return JsonText(text, allow_comments=True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a": 1}', '{"a": 1, "new": [1]}'),
        ('{"a": "}, // no comment" /* } */}', '{"a": "}, // no comment", /* } */ "new": [1]}'),
        ('{\n\t"a": 1 // one\n}\n', '{\n\t"a": 1, // one\n\t"new": [\n\t\t1\n\t]\n}\n'),
        ('{\r\n "a": 1\r\n}', '{\r\n "a": 1,\r\n "new": [\r\n  1\r\n ]\r\n}'),
        ("{\n  a: 'it\\'s',\n}", "{\n  a: 'it\\'s',\n  \"new\": [\n    1\n  ]\n}"),
        ("{}", '{\n  "new": [\n    1\n  ]\n}'),
        ("// only this", '// only this\n{\n  "new": [\n    1\n  ]\n}\n'),
    ],
)
def test_a_new_key_follows_the_layout_and_can_be_taken_out_again(before, after):
    added = parsed(before).with_default(("new",), [1])
    assert added.text == after
    removed = added.removed(("new",))
    assert (removed.values, removed.comments) == (parsed(before).values, parsed(before).comments)


@pytest.mark.parametrize(
    ("before", "index", "after"),
    [
        ("[\n 1,\n 2,\n 3\n]", 0, "[\n 2,\n 3\n]"),
        ("[\n 1,\n 2,\n 3\n]", 1, "[\n 1,\n 3\n]"),
        ("[\n 1, // one\n 2\n]", 1, "[\n 1 // one\n]"),
        ("[1, // one\n2]", 1, "[1 // one\n]"),
        ("[1, [ // inside\n2]]", 1, "[1 // inside\n]"),
    ],
)
def test_a_removal_takes_one_comma_and_no_comment(before, index, after):
    assert parsed(f'{{"a": {before}}}').removed(("a", index)).text == f'{{"a": {after}}}'


@pytest.mark.parametrize("text", ["[]", '{"a": 1, "a": 2}', '{"a": ', "{} {}", "/* open", "/"])
def test_what_is_not_one_object_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        parsed(text)


def test_a_fault_is_given_by_its_line():
    with pytest.raises(ValueError, match="line 3 column 2"):
        parsed('{\n "é": 1 // no comma\n "b": 2}')
