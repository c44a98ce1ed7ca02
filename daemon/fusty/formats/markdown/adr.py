"""Architecture decision records, as adr-tools, MADR and Log4brains write them."""

import os
import re
from posixpath import basename, dirname

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.notes import DATED_FILE, REPLACED_BY, note_document, reference
from fusty.model import Document, Link
from fusty.reading.reader import Reader, whole_text
from fusty.text import frontmatter
from fusty.text.fields import Fields, unquote
from fusty.text.markdown import Heading, Outline, outline, unstyled
from fusty.text.patterns import lazy

FOLDER = lazy(r"adrs?|(?:architectur(?:e|al)[-_])?decisions?(?:[-_](?:records|log))?", re.IGNORECASE)
FILE = lazy(r"(?:[a-z]{2,5}[-_]?)?(?P<number>\d{1,8})(?![\d.]\d)[-_ .]", re.IGNORECASE)
PLACEHOLDER = lazy(r"(?:^|[-_.])template(?:\.md$|s/)|^index\.md$|^toc\.md$|^_", re.IGNORECASE)
_TRANSLATION = lazy(r"[._][a-z]{2}(?:[-_][A-Za-z]{2,4})?\.md$")
_STATUS_LINE = lazy(r"[-*|>\s]{0,6}status[*\s]{0,4}[:|][*\s]{0,4}(.*)", re.IGNORECASE)
_STATUS_LINE_WITHIN = 40  # lines
_STATUS_WORD = lazy(r"(?P<superseded>supers?[cs]eded)|deprecated|rejected|accepted|proposed|draft")
_SUPERSEDED_BY = lazy(r"\W*supers?[cs]eded by", re.IGNORECASE)
_RECORD_NUMBER = lazy(r"\bADR[- ]?(\d{1,5})\b", re.IGNORECASE)


class _WrittenStatus(Struct, frozen=True):
    """A record's status in its own words, and the line on which it stands."""

    text: str = ""
    line: int = 1

    def word(self) -> str:
        """Return the first status that the words name, spelt in the usual way, or "" if they name none."""
        match = _STATUS_WORD.search(unstyled(self.text).lower())
        if not match:
            return ""
        return "superseded" if match["superseded"] else match[0]


def configured_folders(reader: Reader) -> list[str]:
    """Return where adr-tools and Log4brains were told to keep their records."""
    adr_tools = reader.parse(".adr-dir", whole_text) or ""
    log4brains = reader.parse(".log4brains.yml", whole_text) or ""
    named = [adr_tools.strip(), *map(unquote, re.findall(r"adrFolder:(.*)", log4brains))]
    return [folder for folder in named if folder and folder.isprintable()]


def parse_record(path: str, text: str) -> Document:
    """Parse one decision record."""
    front = frontmatter.split(text)
    found = outline(front.body, front.body_line)
    written = _written_status(front.fields, text, found)
    typed = FieldReader(path, front.fields)
    document = note_document(text, found, typed, name=_record_id(path), entry_type="adr", status=written.word())
    (entry,) = document.entries
    if entry.status != "superseded" or entry.superseded_by:
        return document
    replacements = [replace(link, relation=REPLACED_BY) for link in _replacements(document, written)]
    other_links = [link for link in document.links if link.line != written.line]
    entry = replace(entry, superseded_by=replacements[0].target if replacements else "")
    return replace(document, entries=(entry,), links=(*other_links, *replacements))


def _written_status(fields: Fields, text: str, found: Outline) -> _WrittenStatus:
    """Return the status from front matter (MADR), a section (adr-tools) or a bullet (MADR, Log4brains)."""
    if status := fields.text("status"):
        return _WrittenStatus(status, fields.lines["status"])
    lines = text.split("\n")
    for heading in found.headings:
        if unstyled(heading.title).lower().rstrip(":") == "status":
            return _status_below(heading, lines, found)
    for number, line in enumerate(lines[:_STATUS_LINE_WITHIN], 1):
        if match := _STATUS_LINE.match(line):
            return _WrittenStatus(match[1], number)
    return _WrittenStatus()


def _status_below(heading: Heading, lines: list[str], found: Outline) -> _WrittenStatus:
    """Return the line of a "Status" section that says how the record stands now."""
    end = next((other.line for other in found.headings if other.line > heading.line), len(lines) + 1)
    below = (_WrittenStatus(lines[number - 1], number) for number in range(heading.line + 1, end))
    filled = [status for status in below if status.text.strip(" -=")]
    # adr-tools leaves "Accepted" in place and adds "Superseded by" below it.
    for status in filled:
        if _SUPERSEDED_BY.match(status.text):
            return status
    return filled[0] if filled else _WrittenStatus()


def _replacements(document: Document, status: _WrittenStatus) -> list[Link]:
    """Return links to the records that a status names, whether it links to them or only gives a number."""
    if links := [link for link in document.links if link.line == status.line]:
        return links
    if "](" in status.text:
        return [reference(status.text, status.line)]
    if number := _RECORD_NUMBER.search(status.text):
        return [Link("id", numbered_id(document.path, number[1]), status.line)]
    return []


def numbered_id(source: str, text: str) -> str:
    """Return the id of the record that a bare number in this file stands for, or "" if the text is no number."""
    number = re.fullmatch(r"(?i:adr)?[- ]?(\d{1,5})", text)
    return os.path.join(dirname(source), f"ADR-{int(number[1]):04}") if number else ""


def _record_id(path: str) -> str:
    """Return a record's number within its folder. Dated ones, and translations, have no number to clash."""
    name = basename(path)
    match = FILE.match(name)
    if not match or DATED_FILE.match(name) or _TRANSLATION.search(name):
        return ""
    prefix = name[: match.start("number")].rstrip("-_").upper() or "ADR"
    return os.path.join(dirname(path), f"{prefix}-{int(match['number']):04}")
