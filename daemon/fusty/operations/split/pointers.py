"""The list of pointers that ends a log or an index, with one line for each of its side files."""

from fusty.formats.editor import Part
from fusty.operations.split.sections_move import fitted
from fusty.text.markdown import last_filled, outline
from fusty.text.patterns import lazy
from fusty.text.source import Source

_AS_SPLIT_WROTE_IT = lazy(r"(?P<start>- .*) \((?P<count>\d+) entries\)(?P<rest>.*)")
_LONGEST_TO_GAIN_TITLES = 600


def line_of_pointer(source: Source, link: str) -> int:
    """Return the line of the pointer that an earlier split left for a side file, or 0 if there is none."""
    lines = enumerate(source.lines, 1)
    return next((number for number, line in lines if f"]({link})" in line and _AS_SPLIT_WROTE_IT.match(line)), 0)


def with_pointer_extended(source: Source, number: int, part: Part) -> Source:
    """Return a file in which the pointer at a line also counts a part's entries, and lists them if it has room."""
    old = _AS_SPLIT_WROTE_IT.match(source.lines[number - 1].rstrip("\r\n"))
    assert old
    start = old["start"]
    if len(start) <= _LONGEST_TO_GAIN_TITLES:
        start += f"; {fitted(part.titles, source)}"
    count = int(old["count"]) + len(part.members)
    return source.splice(number, number, f"{start} ({count} entries){old['rest']}")


def with_pointer(source: Source, heading: str, pointer: str) -> Source:
    """Return a file with a pointer at the end of the list under a heading, which is made if need be."""
    # Pointers usually end the file, and parsing a long log again for each of them would be slow.
    above_the_list = (line.strip() for line in reversed(source.lines) if line.strip() and not line.startswith("- "))
    if next(above_the_list, "") == f"## {heading}" and source.lines[-1].startswith("- "):
        return source.insert(len(source.lines) + 1, pointer)
    text = source.text
    found, lines = outline(text), text.split("\n")
    own = next((h.line for h in found.headings if h.level == 2 and h.title.lower() == heading.lower()), 0)
    if not own:
        return source.append(f"## {heading}\n\n{pointer}")
    end = next((h.line for h in found.headings if h.line > own), len(source.lines) + 1)
    last = last_filled(lines, own, end - 1)
    return source.insert(last + 1, pointer) if last > own else source.insert_block(last + 1, pointer)
