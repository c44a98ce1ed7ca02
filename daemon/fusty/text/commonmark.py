"""The passages of a text in strict CommonMark, exactly as they are written. Agents look for imports in these."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from msgspec import Struct

_INLINE = frozenset({"Emphasis", "Strong", "Link", "Image"})
_NOT_PROSE = frozenset({"CodeBlock", "Image"})


class Place(Enum):
    """What kind of passage something is."""

    PLAIN = auto()  # a stretch of prose with no markup or escape in it
    ITEM = auto()  # a list item's paragraph, with its markup
    HTML = auto()  # a block of HTML at the top level
    NESTED_HTML = auto()  # one in a list or a quotation


class Passage(Struct, frozen=True, gc=False):
    """A part of a text, and the line on which it starts."""

    place: Place
    text: str
    line: int


class _Range(Struct, gc=False):
    """Where a passage lies in the text's bytes."""

    place: Place
    start: int
    end: int


def passages(text: str, first_line: int = 1) -> Iterator[Passage]:
    """Yield a text's passages in order. The prose of a list item comes twice: whole, and in its plain stretches."""
    data = text.encode()
    line = first_line
    counted_to = 0
    for found in _ranges(text):
        line += data.count(b"\n", counted_to, found.start)
        counted_to = found.start
        written = data[found.start : found.end].decode()
        # The parser starts a new stretch at an escaped character, just after its backslash.
        if data.endswith(b"\\", 0, found.start):
            written = written[1:] if found.place is Place.PLAIN else f"\\{written}"
        yield Passage(found.place, written, line)


def _ranges(text: str) -> list[_Range]:
    """Return where the passages lie, in the order in which they start."""
    import pyromark

    ranges: list[_Range] = []
    around: list[str] = []  # the open blocks and images
    item: _Range | None = None
    plain: _Range | None = None
    events: Any = pyromark.events_with_range(text)
    for event, where in events:
        start, end = where["start"], where["end"]
        action = _name(event)
        element = _name(event[action]) if action in ("Start", "End") else ""
        is_inline = element in _INLINE if element else action != "Rule"

        if not is_inline:
            item = None
        elif item:
            item.end = max(item.end, end)
        elif around[-1:] == ["Item"] or around[-2:] == ["Item", "Paragraph"]:
            item = _Range(Place.ITEM, start, end)
            ranges.append(item)

        if action == "Text" and not (around and around[-1] in _NOT_PROSE):
            if plain and plain.end == start:
                plain.end = end
            else:
                plain = _Range(Place.PLAIN, start, end)
                ranges.append(plain)
        elif element and (element == "Image" or not is_inline):
            if action == "End":
                around.pop()
                continue
            if element == "HtmlBlock":
                ranges.append(_Range(Place.NESTED_HTML if around else Place.HTML, start, end))
            around.append(element)
    return ranges


def _name(value: str | dict[str, Any]) -> str:
    """Return the name of one of the parser's values, which is bare or else the only key of its details."""
    return value if isinstance(value, str) else next(iter(value))
