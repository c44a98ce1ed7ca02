import pytest

from fusty.text.link_targets import retargeted


def one_up(path):
    return f"../{path}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](a.md) and [b](b.md#part)", "[a](../a.md) and [b](../b.md#part)"),
        ('[![chart](c.png "Load")](a.md)', '[![chart](../c.png "Load")](../a.md)'),
        ("[a](<my notes.md>) [b](my%20notes.md)", "[a](<../my%20notes.md>) [b](../my%20notes.md)"),
        ('<img src="a.png">', '<img src="../a.png">'),
        ("<p><a href='a.md#b'>a</a></p>", "<p><a href='../a.md#b'>a</a></p>"),
        ("[a](a(1).md)", "[a](../a%281%29.md)"),
        ('See [a].\n\n[a]: a.md "Title"', 'See [a].\n\n[a]: ../a.md "Title"'),
    ],
)
def test_every_way_of_writing_a_relative_link_is_changed(text, expected):
    assert retargeted(text, one_up) == expected


@pytest.mark.parametrize(
    "text",
    [
        "[a](https://example.com/a.md) [b](/b.md) [c](~/c.md) [d](#part) [e](mailto:x@example.com)",
        "`[a](a.md)` <!-- [b](b.md) -->",
        "```\n[a](a.md)\n```",
        '`<img src="a.png">` <!-- <img src="a.png"> --> <a href="#part">',
        "[^1]: a.md",
    ],
)
def test_what_is_no_relative_link_stays(text):
    assert retargeted(text, one_up) == text
