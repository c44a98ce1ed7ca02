"""Architecture decision records, as adr-tools, MADR and Log4brains write them."""

import os
import re
from posixpath import basename, dirname

from msgspec.structs import replace

from fusty.formats.shared import notes
from fusty.formats.shared.field_reader import FieldReader
from fusty.model import Document, Link
from fusty.reading.reader import Reader, whole_text
from fusty.text import frontmatter
from fusty.text.fields import unquote
from fusty.text.markdown import Outline, outline, unstyled
from fusty.text.patterns import lazy

FOLDER = lazy(r"adrs?|(?:architectur(?:e|al)[-_])?decisions?(?:[-_](?:records|log))?", re.IGNORECASE)
FILE = lazy(r"(?:[a-z]{2,5}[-_]?)?(\d{1,8})(?![\d.]\d)[-_ .]", re.IGNORECASE)
_STATUS_LINE = lazy(r"[-*|>\s]{0,6}status[*\s]{0,4}[:|][*\s]{0,4}(.*)", re.IGNORECASE)
_STATUSES = lazy(r"supers?[cs]eded|deprecated|rejected|accepted|proposed|draft")
PLACEHOLDER = lazy(r"(?:^|[-_.])template(?:\.md$|s/)|^index\.md$|^toc\.md$|^_", re.IGNORECASE)


def configured_folders(reader: Reader) -> list[str]:
    """Where adr-tools and Log4brains were told to keep their records."""
    adr_tools = reader.parse(".adr-dir", whole_text) or ""
    log4brains = reader.parse(".log4brains.yml", whole_text) or ""
    named = [adr_tools.strip(), *map(unquote, re.findall(r"adrFolder:(.*)", log4brains))]
    return [folder for folder in named if folder and folder.isprintable()]


def parse(path: str, text: str) -> Document:
    """The status is in a section (adr-tools), in front matter (MADR) or in a bullet (MADR, Log4brains)."""
    front = frontmatter.split(text)
    fields, found = front.fields, outline(front.body, front.body_line)
    said, line = (fields.text("status"), fields.lines.get("status", 1))
    if not said:
        said, line = _status_in_body(text.split("\n"), found)
    word = _STATUSES.search(unstyled(said).lower())
    status = re.sub("^super.*", "superseded", word[0]) if word else ""
    document = notes.note(text, front, found, FieldReader(path, fields), name=_name(path), kind="adr", status=status)
    (entry,) = document.entries
    if status != "superseded" or entry.superseded_by:
        return document
    links = [link for link in document.links if link.line == line]
    if not links and "](" in said:
        links = [notes.reference(said, line)]
    if not links and (number := re.search(r"\bADR[- ]?(\d{1,5})\b", said, re.IGNORECASE)):
        links = [Link("id", _name(os.path.join(dirname(path), f"{number[1]}-.md")), line)]
    return replace(
        document,
        entries=(replace(entry, superseded_by=links[0].target if links else ""),),
        links=(
            *(link for link in document.links if link.line != line),
            *(replace(link, relation=notes.REPLACED_BY) for link in links),
        ),
    )


def _status_in_body(lines: list[str], found: Outline) -> tuple[str, int]:
    heading = next((h for h in found.headings if unstyled(h.title).lower().rstrip(":") == "status"), None)
    if heading is None:
        matches = ((_STATUS_LINE.match(line), number) for number, line in enumerate(lines[:40], 1))
        return next(((match[1], number) for match, number in matches if match), ("", 1))
    end = next((h.line for h in found.headings if h.line > heading.line), len(lines) + 1)
    said = [(lines[at - 1], at) for at in range(heading.line + 1, end) if lines[at - 1].strip(" -=")]
    # adr-tools leaves "Accepted" in place and adds "Superseded by" below it.
    superseded = (pair for pair in said if re.match(r"\W*supers?[cs]eded by", pair[0], re.IGNORECASE))
    return next(superseded, said[0] if said else ("", 1))


def numbered_id(source: str, text: str) -> str:
    """Return the id of the record that a bare number in this file stands for, or "" if the text is no number."""
    number = re.fullmatch(r"(?i:adr)?[- ]?(\d{1,5})", text)
    return os.path.join(dirname(source), f"ADR-{int(number[1]):04}") if number else ""


def _name(path: str) -> str:
    """Records are numbered within their folder. Dated ones, and translations, have no number to clash."""
    name = basename(path)
    match = FILE.match(name)
    if not match or notes.DATED_FILE.match(name) or re.search(r"[._][a-z]{2}(?:[-_][A-Za-z]{2,4})?\.md$", name):
        return ""
    prefix = name[: match.start(1)].rstrip("-_").upper() or "ADR"
    return os.path.join(dirname(path), f"{prefix}-{int(match[1]):04}")
