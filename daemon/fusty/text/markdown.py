"""The outline of a Markdown text. The only module that knows the parser."""

import re
from typing import Any

from msgspec import Struct

from fusty.model import Link
from fusty.text.patterns import lazy

_ATX = lazy(r" {0,3}(#{1,6})(?:[ \t]+(.*?))?[ \t]*$")
_URL = lazy(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_BULLET = lazy(r"(?:[-*+]|\d{1,9}[.)])\s")

_BRIEF = frozenset({"Code", "Link", "Image", "InlineHtml", "Heading", "CodeBlock", "HtmlBlock"})
_EVERYTHING = _BRIEF | {"Item"}

Span = tuple[int, int]


class Heading(Struct, frozen=True, gc=False):
    level: int
    title: str
    line: int
    # An underlined heading is often an accident: a paragraph with a `---` rule right below it.
    underlined: bool = False


class Outline(Struct):
    """Line numbers are the file's own; spans include both ends."""

    headings: list[Heading] = []
    links: list[Link] = []
    code: list[Span] = []
    comments: list[Span] = []
    items: list[Span] = []  # list items that are not nested in another
    spans: list[tuple[str, int]] = []  # inline code
    prose: list[tuple[str, int]] = []  # text that may hold a path or an import
    remarks: list[tuple[str, int]] = []  # the text of comments, whole-line or inline

    def literal_lines(self) -> set[int]:
        """Lines in code blocks and comments, where nothing means what it seems to."""
        return {line for first, last in (*self.code, *self.comments) for line in range(first, last + 1)}


def atx_heading(text: str, line: int) -> Heading | None:
    if not (match := _ATX.match(text[:1000].rstrip())):
        return None
    title = match[2] or ""
    bare = title.rstrip("#")
    return Heading(len(match[1]), bare.rstrip() if bare.endswith((" ", "\t")) else title, line)


def outline(text: str, first_line: int = 1, *, brief: bool = False) -> Outline:
    """A `brief` one, for a file that is a single entry, leaves out the list items and all headings but titles."""
    result, wanted = Outline(), _BRIEF if brief else _EVERYTHING
    data = text.encode()
    offset, line = 0, first_line
    # Nearly all of a scan's time is spent in this loop, so the commonest events leave it first.
    for event, span in _events(text):
        if "Text" in event:
            value = event["Text"]
            if "/" not in value and "@" not in value:
                continue
            kind = "Text"
        elif "End" in event or type(event) is str:
            continue
        else:
            ((kind, value),) = event.items()
            if kind == "Start":
                if type(value) is not str:
                    ((kind, value),) = value.items()
                elif value == "HtmlBlock" or value == "Item":
                    kind = value
                else:
                    continue
            if kind not in wanted or (brief and kind == "Heading" and value["level"] != "H1"):
                continue
        start = span["start"]
        line += data.count(b"\n", offset, start) if start >= offset else -data.count(b"\n", start, offset)
        offset = start
        if kind == "Code":
            result.spans.append((value, line))
        elif kind == "Text":
            if not result.code or line > result.code[-1][1]:
                result.prose.append((value, line))
        elif kind == "Link" or kind == "Image":
            if link := _link(value, line):
                result.links.append(link)
        elif kind == "InlineHtml":
            if value.startswith("<!--"):
                result.remarks.append((value, line))
        elif kind in ("Item", "Heading", "CodeBlock", "HtmlBlock"):
            _add_block(result, kind, data, start, span["end"], line)
    return result


def _events(text: str) -> Any:
    import pyromark

    try:
        return pyromark.events_with_range(text, options=pyromark.Options.ENABLE_WIKILINKS)
    except BaseException as error:
        # The wikilink extension panics on some nested brackets, and a Rust panic is no Exception.
        if type(error).__name__ != "PanicException":
            raise
        return pyromark.events_with_range(text)


def _add_block(result: Outline, kind: str, data: bytes, start: int, end: int, line: int) -> None:
    if kind == "Item" and result.items and line <= result.items[-1][1]:
        return
    raw = data[start:end].rstrip()
    last = line + raw.count(b"\n")
    if kind == "CodeBlock":
        result.code.append((line, last))
    elif kind == "HtmlBlock":
        _add_html(result, raw.decode(), line)
    elif data[data.rfind(b"\n", 0, start) + 1 : start].strip():
        return  # inside a quotation, or on a list item's line
    elif kind == "Item":
        result.items.append((line, last))
    elif last == line:
        if heading := atx_heading(raw.decode(), line):
            result.headings.append(heading)
    else:
        title = " ".join(raw.decode().split("\n")[:-1]).strip()
        result.headings.append(Heading(1 if raw.endswith(b"=") else 2, title, line, underlined=True))


def _add_html(result: Outline, block: str, line: int) -> None:
    span = (line, line + block.count("\n"))
    opening = block.lstrip()[:7].lower()
    if opening.startswith("<!--"):
        result.comments.append(span)
        result.remarks.append((block, line))
    elif opening.startswith(("<pre", "<script", "<style")):
        result.code.append(span)
    else:
        # CommonMark lets `<details>` swallow the lines below it; a person still sees the headings there.
        lines = enumerate(block.split("\n"), line)
        result.headings.extend(heading for number, text in lines if (heading := atx_heading(text, number)))


def _link(value: dict[str, Any], line: int) -> Link | None:
    target: str = value["dest_url"].strip()
    if type(value["link_type"]) is dict:
        # In a table the pipe of `[[id|label]]` is escaped.
        target = re.split(r"[#^]", target.removesuffix("\\"))[0].strip()
        return Link("wiki", target, line) if target and "\n" not in target else None
    if value["link_type"] == "Email" or _URL.match(target):
        return None
    target = target.partition("#")[0].partition("?")[0]
    return Link("path", target, line) if target else None


def item_text(line: str) -> str:
    """A list item's first line without its bullet."""
    line = line.strip()
    return line[match.end() :].strip() if (match := _BULLET.match(line)) else line


def unstyled(text: str) -> str:
    return text.replace("**", "").replace("__", "").replace("`", "").strip()


def last_filled(lines: list[str], first: int, last: int) -> int:
    """The last line from `first` to `last` that is not blank."""
    last = min(last, len(lines))
    while last > first and not lines[last - 1].strip():
        last -= 1
    return last
