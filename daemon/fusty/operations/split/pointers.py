"""The list of pointers that ends a log or an index, with one line for each of its side files."""

from collections.abc import Sequence
from typing import NamedTuple

from fusty.formats.editor import Part
from fusty.operations.split.sections_move import fitted
from fusty.text.markdown import last_filled, outline
from fusty.text.patterns import lazy
from fusty.text.source import Source

_AS_SPLIT_WROTE_IT = lazy(r"(?P<start>- .*) \((?P<count>\d+) entries\)(?P<rest>.*)")
_LINK = lazy(r"\]\(([^()]*+)\)")
_LONGEST_TO_GAIN_TITLES = 600


class Pointer(NamedTuple):
    """The line that leads to a part's side file."""

    part: Part
    link: str
    text: str


def line_of_pointer(source: Source, link: str) -> int:
    """Return the line of the pointer that an earlier split left for a side file, or 0 if there is none."""
    return _lines_of_pointers(source).get(link, 0)


def _lines_of_pointers(source: Source) -> dict[str, int]:
    """Return the line of each pointer that an earlier split left, by its link."""
    numbers: dict[str, int] = {}
    for number, line in enumerate(source.lines, 1):
        if " entries)" in line and _AS_SPLIT_WROTE_IT.match(line):
            for link in _LINK.findall(line):
                numbers.setdefault(link, number)
    return numbers


def with_pointers(source: Source, heading: str, pointers: Sequence[Pointer]) -> Source:
    """Return a file with the pointers in the list under a heading. One that it has for a side file is extended."""
    numbers = _lines_of_pointers(source)
    added: list[str] = []
    extendable: dict[str, int] = {}  # for a link, the index of its pointer among those that are added
    for part, link, text in pointers:
        if number := numbers.get(link):
            line = source.lines[number - 1].rstrip("\r\n")
            source = source.splice(number, number, _extended(line, part, fitted(part.titles, source)))
        elif link in extendable:
            added[extendable[link]] = _extended(added[extendable[link]], part, part.titles)
        else:
            if _AS_SPLIT_WROTE_IT.match(text):
                extendable[link] = len(added)
            added.append(text)
    return _with_lines(source, heading, fitted("\n".join(added), source)) if added else source


def _extended(line: str, part: Part, titles: str) -> str:
    """Return a pointer that also counts a part's entries, and lists their titles if it has room."""
    old = _AS_SPLIT_WROTE_IT.match(line)
    assert old
    start = old["start"]
    if len(start) <= _LONGEST_TO_GAIN_TITLES:
        start += f"; {titles}"
    count = int(old["count"]) + len(part.members)
    return f"{start} ({count} entries){old['rest']}"


def _with_lines(source: Source, heading: str, added: str) -> Source:
    """Return a file with lines at the end of the list under a heading, which is made if need be."""
    text = source.text
    found, lines = outline(text), text.split("\n")
    own = next((h.line for h in found.headings if h.level == 2 and h.title.lower() == heading.lower()), 0)
    if not own:
        return source.append(f"## {heading}\n\n{added}")
    end = next((h.line for h in found.headings if h.line > own), len(source.lines) + 1)
    last = last_filled(lines, own, end - 1)
    return source.insert(last + 1, added) if last > own else source.insert_block(last + 1, added)
