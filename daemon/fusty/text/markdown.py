"""The outline of a Markdown text. Only this module and `commonmark` know the parser."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from fusty.model import Link
from fusty.text.patterns import lazy

_ATX = lazy(r" {0,3}(#{1,6})(?:[ \t]+(.*?))?[ \t]*$")
_LONGEST_HEADING = 1000
_URL = lazy(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_BRACKET = re.compile(rb"\[")
_BULLET = lazy(r"(?:[-*+]|\d{1,9}[.)])\s")

# The parser's names for the elements that go into an outline, besides text.
_BRIEF_KINDS = frozenset({"Code", "Link", "Image", "InlineHtml", "Heading", "CodeBlock", "HtmlBlock"})
_ALL_KINDS = _BRIEF_KINDS | {"Item"}

# Plain tuples, because a scan makes a great many.
Span = tuple[int, int]  # a first and a last line
Snippet = tuple[str, int]  # some text, and the line on which it starts
_Element = tuple[str, Any, dict[str, int]]  # its kind, what the parser says of it, and its "start" and "end" in bytes


class Heading(Struct, frozen=True, gc=False):
    """A heading, with its title as written."""

    level: int
    title: str
    line: int
    # An underlined heading is often an accident: a paragraph with a `---` rule right below it.
    underlined: bool = False


class Outline(Struct):
    """What a Markdown text holds, and where. Line numbers are the file's own, and spans include both ends."""

    headings: list[Heading] = []
    links: list[Link] = []
    code: list[Span] = []
    comments: list[Span] = []
    items: list[Span] = []  # list items that are not nested in another
    inline_code: list[Snippet] = []  # inline code
    prose: list[Snippet] = []  # text that may hold a path or an import
    comment_texts: list[Snippet] = []  # the text of comments, whole-line or inline

    def title(self) -> str:
        """Return the first top-level heading, or an empty string."""
        return next((heading.title for heading in self.headings if heading.level == 1), "")

    def literal_lines(self) -> set[int]:
        """Return the lines in code blocks and comments, where nothing means what it seems to."""
        lines: set[int] = set()
        for first, last in self.code + self.comments:
            lines.update(range(first, last + 1))
        return lines


def atx_heading(text: str, line: int) -> Heading | None:
    """Return the heading that one line is, if it is written with `#`."""
    match = _ATX.match(text[:_LONGEST_HEADING].rstrip())
    if not match:
        return None
    title = match[2] or ""
    unclosed = title.rstrip("#")
    if unclosed.endswith((" ", "\t")):  # `## Title ##` is closed, and `## C#` is not
        title = unclosed.rstrip()
    return Heading(level=len(match[1]), title=title, line=line)


def outline(text: str, first_line: int = 1, *, brief: bool = False) -> Outline:
    """Return the outline of a text that starts on `first_line` of its file.

    A `brief` one, for a file that is a single entry, leaves out the list items and all headings but titles.
    """
    result = Outline()
    data = text.encode()
    line = first_line
    counted_to = 0
    in_maths = _brackets_in_maths(text)
    for kind, value, place in _elements(text, brief=brief):
        start = place["start"]
        if start >= counted_to:
            line += data.count(b"\n", counted_to, start)
        else:
            line -= data.count(b"\n", start, counted_to)
        counted_to = start

        if kind == "Code":
            result.inline_code.append((value, line))
        elif kind == "Text":
            if not result.code or line > result.code[-1][1]:  # not in the latest code block
                result.prose.append((value, line))
        elif kind == "Link" or kind == "Image":
            if start not in in_maths:
                _add_link(result, value, line)
        elif kind == "InlineHtml":
            if value.startswith("<!--"):
                result.comment_texts.append((value, line))
        else:
            _add_block(result, kind, data, place, line)
    return result


def _elements(text: str, *, brief: bool) -> Iterator[_Element]:
    """Yield the elements that belong in an outline.

    An event is a bare name, `{kind: value}`, `{"Start": kind}`, `{"Start": {kind: value}}` or `{"End": ...}`.
    Nearly all of a scan's time is spent in this loop, so it calls no helper, and the commonest events leave it first.
    """
    wanted = _BRIEF_KINDS if brief else _ALL_KINDS
    for event, place in _events(text):
        if "Text" in event:
            value = event["Text"]
            if "/" in value or "@" in value:
                yield "Text", value, place
            continue
        if "End" in event or type(event) is str:
            continue
        element = event.get("Start", event)
        if type(element) is str:
            if element in wanted:
                yield element, None, place
            continue
        ((kind, value),) = element.items()
        is_subheading = kind == "Heading" and value["level"] != "H1"
        if kind in wanted and not (brief and is_subheading):
            yield kind, value, place


def _brackets_in_maths(text: str) -> set[int]:
    """Return the byte offsets of the brackets in formulas, where `[[1,2],[3,4]]` is a matrix and no link.

    This takes a parse of its own, since one that knows maths would also hide the paths between two shell variables.
    """
    first_dollar = text.find("$")
    if first_dollar < 0 or text.find("[[", first_dollar, text.rfind("$")) < 0:
        return set()
    data = text.encode()
    offsets: set[int] = set()
    for event, place in _events(text, with_maths=True):
        if "InlineMath" in event or "DisplayMath" in event:
            offsets.update(match.start() for match in _BRACKET.finditer(data, place["start"], place["end"]))
    return offsets


def _events(text: str, *, with_maths: bool = False) -> Any:
    """Return the parser's events, each with its place in the text's UTF-8 bytes."""
    import pyromark

    options = pyromark.Options.ENABLE_FOOTNOTES
    if with_maths:
        options |= pyromark.Options.ENABLE_MATH
    try:
        return pyromark.events_with_range(text, options=options | pyromark.Options.ENABLE_WIKILINKS)
    except BaseException as error:
        # The wikilink extension panics on some nested brackets, and a Rust panic is no Exception.
        if type(error).__name__ != "PanicException":
            raise
        return pyromark.events_with_range(text, options=options)


def _add_block(result: Outline, kind: str, data: bytes, place: dict[str, int], line: int) -> None:
    """Add a code block, an HTML block, a list item or a heading."""
    if kind == "Item" and result.items and line <= result.items[-1][1]:
        return  # nested in the item before
    start = place["start"]
    block = data[start : place["end"]].rstrip()
    span = (line, line + block.count(b"\n"))
    if kind == "CodeBlock":
        result.code.append(span)
        return
    if kind == "HtmlBlock":
        _add_html(result, block.decode(), span)
        return
    line_start = data.rfind(b"\n", 0, start) + 1
    if data[line_start:start].strip():
        return  # inside a quotation, or on a list item's line
    if kind == "Item":
        result.items.append(span)
    elif heading := _heading(block.decode(), line):
        result.headings.append(heading)


def _heading(block: str, line: int) -> Heading | None:
    """Return the heading that is written either on one line or with an underline."""
    if "\n" not in block:
        return atx_heading(block, line)
    *title_lines, underline = block.split("\n")
    level = 1 if underline.endswith("=") else 2
    return Heading(level=level, title=" ".join(title_lines).strip(), line=line, underlined=True)


def _add_html(result: Outline, block: str, span: Span) -> None:
    """Add an HTML block as a comment or as code, or else add the headings in it."""
    first_line, _ = span
    opening = block.lstrip()[: len("<script")].lower()
    if opening.startswith("<!--"):
        result.comments.append(span)
        result.comment_texts.append((block, first_line))
    elif opening.startswith(("<pre", "<script", "<style")):
        result.code.append(span)
    else:
        # CommonMark lets `<details>` swallow the lines below it; a person still sees the headings there.
        for line, text in enumerate(block.split("\n"), first_line):
            if heading := atx_heading(text, line):
                result.headings.append(heading)


def _add_link(result: Outline, link: dict[str, Any], line: int) -> None:
    """Add a link or an image without its anchor, unless it leads to the web or to a place in the same file."""
    target: str = link["dest_url"].strip()
    if type(link["link_type"]) is dict:  # only a wikilink's type has details
        # In a table the pipe of `[[id|label]]` is escaped.
        target = re.split(r"[#^]", target.removesuffix("\\"))[0].strip()
        if target and "\n" not in target:
            result.links.append(Link("wiki", target, line))
    elif link["link_type"] != "Email" and not _URL.match(target):
        target = target.partition("#")[0].partition("?")[0]
        if target:
            result.links.append(Link("path", target, line))


def is_literal_at(line: str, column: int) -> bool:
    """Whether a character of one line, counted from 0, is inside a code span, a comment or an HTML tag.

    The character that opens one is not inside it.
    """
    return bisect_right(_literal_bounds(line), column) % 2 == 1


@lru_cache(maxsize=1)  # each link of a line asks about the same line
def _literal_bounds(line: str) -> list[int]:
    """Return the columns at which the insides of a line's code spans, comments and tags start and end, in turn."""
    if "`" not in line and "<" not in line:
        return []
    opening = "text "  # so that the line is a paragraph, however it is indented
    data = (opening + line).encode(errors="replace")
    bounds = []
    column = -len(opening)
    counted_to = 0
    for kind, _, place in _elements(data.decode(), brief=True):
        if kind in ("Code", "InlineHtml"):
            for offset in (place["start"] + 1, place["end"]):
                column += len(data[counted_to:offset].decode())
                counted_to = offset
                bounds.append(column)
    return bounds


def item_text(line: str) -> str:
    """Return a list item's first line without its bullet."""
    line = line.strip()
    bullet = _BULLET.match(line)
    return line[bullet.end() :].strip() if bullet else line


def without_markup(title: str) -> str:
    """Return a title without link targets, or any mark that would mean something where it is quoted."""
    return re.sub(r"\]\([^)]*\)|[\[\]<>`*@]", "", title)


def anchor_of(title: str) -> str:
    """Return what follows `#` in a link to a heading, as GitHub spells it."""
    text = re.sub(r"\]\([^)]*\)", "", title).lower()
    return re.sub(r"[^\w\- ]", "", text).replace(" ", "-")


def unstyled(text: str) -> str:
    """Return the text without the marks for bold and for code."""
    return text.replace("**", "").replace("__", "").replace("`", "").strip()


def last_filled(lines: list[str], first: int, last: int) -> int:
    """Return the last line from `first` to `last` that is not blank, or `first` if all are."""
    last = min(last, len(lines))
    while last > first and not lines[last - 1].strip():
        last -= 1
    return last
