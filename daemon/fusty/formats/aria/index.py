"""Reading ARIA's index: its rows, and the files and tags that they name."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from msgspec import Struct

from fusty.formats.shared.ignores import ignores
from fusty.model import Document, Link
from fusty.text.dates import date_or_none
from fusty.text.markdown import Outline, outline

# The titles of the sections that fusty reads or rebuilds.
KNOWN_TAGS = "Known Tags"
TAG_INDEX = "Tag Index"
OTHER_TAGS = "Other Tags"
HINTS = "Semantic Hints Index"
STALE_FILES = "Stale Files"
UNTAGGED_FILES = "Untagged Files"
TAG_SECTIONS = (TAG_INDEX, OTHER_TAGS)
_FILE_SECTIONS = (*TAG_SECTIONS, "Entities", HINTS, UNTAGGED_FILES)

_CHARACTERS_SEARCHED_FOR_DATE = 2000
_LONGEST_ROW = 1000


class IndexRow(Struct, frozen=True, gc=False):
    """A line of the index, with the titles of the section and of any lower heading that it stands under."""

    section: str
    heading: str
    text: str
    line: int


class AriaIndex(Document, frozen=True, kw_only=True, gc=False):
    """The index's file."""

    rebuilt: date | None = None
    rows: tuple[IndexRow, ...] = ()


class ListedFile(Struct, frozen=True, gc=False):
    """A row of the index that names a file."""

    row: IndexRow
    path: str
    exists: bool


def parse_index(path: str, text: str) -> AriaIndex:
    """Parse the index."""
    found = outline(text)
    stamp = re.search(r"last rebuilt:\**[ \t]*(.*)", text[:_CHARACTERS_SEARCHED_FOR_DATE], re.IGNORECASE)
    return AriaIndex(
        path=path,
        role="other",
        links=tuple(Link("path", link.target, link.line) for link in found.links if link.kind == "path"),
        ignores=ignores(found),
        rebuilt=date_or_none(stamp[1]) if stamp else None,
        rows=tuple(_rows(text, found)),
    )


def _rows(text: str, found: Outline) -> Iterator[IndexRow]:
    headings = {heading.line: heading for heading in found.headings if not heading.underlined}
    literal = found.literal_lines()
    section = ""
    subsection = ""
    for number, line in enumerate(text.split("\n"), 1):
        heading = headings.get(number)
        if heading is None:
            if line.strip() and number not in literal:
                yield IndexRow(section, subsection, line.strip(), number)
        elif heading.level <= 2:
            section = heading.title
            subsection = ""
        else:
            subsection = heading.title


def listed_files(index: AriaIndex, exists: Callable[[str], bool]) -> Iterator[ListedFile]:
    """Return each row that names a file, with that file and whether it is there. A link is checked as a link."""
    for row in index.rows:
        if row.section not in _FILE_SECTIONS or not row.text.startswith("- ") or "](" in row.text:
            continue
        if paths := _possible_paths(row):
            found = next(filter(exists, reversed(paths)), None)
            yield ListedFile(row, path=found or paths[0], exists=found is not None)


def _possible_paths(row: IndexRow) -> list[str]:
    """Return the paths in the folder that a row may name, the shortest first.

    A dash parts the path from its description, but a file's name may hold one too.
    """
    text = row.text[:_LONGEST_ROW].removeprefix("- ").replace("`", "")
    if text.startswith(("~", "/")):
        return []
    return [text[: match.end()] for match in re.finditer(r"\.md(?= |$)", text)]


def known_tags(index: AriaIndex | None) -> set[str]:
    """Return the tags that the index lists as known, in lower case."""
    if index is None:
        return set()
    tags: set[str] = set()
    for row in index.rows:
        if row.section == KNOWN_TAGS:
            without_remarks = re.sub(r"\[[^\]]*\]", "", row.text)
            tags.update(name.strip(" -`").lower() for name in without_remarks.split(","))
    return tags - {""}
