"""ARIA's index: its rows, and the files and tags that they name."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from msgspec import Struct

from fusty.formats.shared.ignores import ignores
from fusty.model import Document, Link
from fusty.text.dates import date_or_none
from fusty.text.markdown import outline

TAG_SECTIONS = ("Tag Index", "Other Tags")
_FILE_SECTIONS = (*TAG_SECTIONS, "Entities", "Semantic Hints Index", "Untagged Files")


class IndexRow(Struct, frozen=True, gc=False):
    section: str
    heading: str
    text: str
    line: int


class AriaIndex(Document, frozen=True, kw_only=True, gc=False):
    rebuilt: date | None = None
    rows: tuple[IndexRow, ...] = ()


class ListedFile(Struct, frozen=True, gc=False):
    """A row of the index that names a file."""

    row: IndexRow
    path: str
    exists: bool


def parse_index(path: str, text: str) -> AriaIndex:
    found, lines = outline(text), text.split("\n")
    headings, literal = {h.line: h for h in found.headings if not h.underlined}, found.literal_lines()
    section, heading, rows = "", "", []
    for number, line in enumerate(lines, 1):
        if head := headings.get(number):
            section, heading = (section, head.title) if head.level > 2 else (head.title, "")
        elif line.strip() and number not in literal:
            rows.append(IndexRow(section, heading, line.strip(), number))
    stamp = re.search(r"last rebuilt:\**[ \t]*(.*)", text[:2000], re.IGNORECASE)
    return AriaIndex(
        path=path,
        role="other",
        links=tuple(Link("path", link.target, link.line) for link in found.links if link.kind == "path"),
        ignores=ignores(found),
        rebuilt=date_or_none(stamp[1]) if stamp else None,
        rows=tuple(rows),
    )


def listed_files(index: AriaIndex, exists: Callable[[str], bool]) -> Iterator[ListedFile]:
    """Each row that names a file, with that file and whether it is there."""
    for row in index.rows:
        if row.section not in _FILE_SECTIONS or not row.text.startswith("- ") or "](" in row.text:
            continue
        # A dash parts the path from its description, but a file's name may hold one too.
        text = row.text[2:1000].replace("`", "")
        prefixes = [text[: match.end()] for match in re.finditer(r"\.md(?= |$)", text)]
        if prefixes and not text.startswith(("~", "/")):
            found = next(filter(exists, reversed(prefixes)), None)
            yield ListedFile(row, path=found or prefixes[0], exists=found is not None)


def known_tags(index: AriaIndex | None) -> set[str]:
    rows = (row.text for row in (index.rows if index else ()) if row.section == "Known Tags")
    names = (name.strip(" -`") for row in rows for name in re.sub(r"\[[^\]]*\]", "", row).split(","))
    return {name.lower() for name in names if name}
