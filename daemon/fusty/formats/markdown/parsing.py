"""Parsing Markdown files that are one entry each, as strictly as the tool that reads them does."""

import re
from posixpath import basename

from msgspec.structs import replace

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.notes import DATED_FILE, note_document, status_of
from fusty.formats.shared.status_lines import status_lines
from fusty.model import Document, lifecycle_from, malformed
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_JOURNAL = lazy(r"20\d\d(?:[-_][01]\d|[01]\d[0-3]\d)|(?:session|completion)[-_]summary", re.IGNORECASE)
DEVT_VERIFIED = lazy(r"(?m)^# last_verified: (\S+)")
_RETIRED_KEYS = ("decay_days", "importance")
_TEMPLATE_TAGS_WITHIN = 2000  # characters


def parse_note(path: str, text: str) -> Document:
    """Parse a note that a person keeps, in a vault or a plain folder."""
    # A template engine's tags are not YAML, and not the person's mistake.
    top = text[:_TEMPLATE_TAGS_WITHIN]
    is_template = "<%" in top or "{{" in top
    return _parse(path, text, strict=not is_template)


def parse_memory(path: str, text: str) -> Document:
    """Parse a file that an agent wrote for itself. No tool parses its front matter strictly."""
    return replace(_parse(path, text, strict=False), role="memory")


def parse_side_file(path: str, text: str) -> Document:
    """Parse a file that was split from an instruction file as one note."""
    return _parse(path, text, strict=False)


def parse_project_memory(path: str, text: str) -> Document:
    """Parse a memory that is kept in the project. Those at the top of their folder say how things are now."""
    describes_present = "/" not in path and not _JOURNAL.search(path)
    document = _parse(path, text, strict=False, describes_present=describes_present)
    if path.lower() == "progress.md":  # it tells of past work, in the paths of the time
        document = replace(document, mentions=())
    return replace(document, role="scratch" if path.lower() == "activecontext.md" else "memory")


def parse_devt_note(path: str, text: str) -> Document:
    """Parse one of devt's memories. It reads a subset of YAML of its own, and real files depend on its leniency."""
    document = _parse(path, text, strict=False)
    fields = frontmatter.split(text).fields
    retired = tuple(
        malformed(path, fields.lines[key], f"devt no longer reads `{key}`, so it does nothing", "Remove it.")
        for key in _RETIRED_KEYS
        if key in fields.values
    )
    (entry,) = document.entries
    if entry.status == "rejected":  # what `memory retract` writes
        entry = replace(entry, lifecycle="archived")
    if comment := DEVT_VERIFIED.search(text):
        entry = replace(entry, verified=date_or_none(comment[1]))
    return replace(document, entries=(entry,), problems=retired + document.problems)


def parse_archived_note(path: str, text: str) -> Document:
    """Parse a file that was moved to an archive folder. Its links, paths and faults no longer matter."""
    (entry,) = _parse(path, text, strict=False).entries
    entry = replace(entry, lifecycle=lifecycle_from(superseded=bool(entry.superseded_by), archived=True))
    return Document(path=path, role="note", entries=(entry,), is_archive=True)


def _parse(path: str, text: str, *, strict: bool, describes_present: bool = False) -> Document:
    """Parse any note. If it is not `strict`, bad YAML is no fault, and the lines that give a status are noted."""
    front = frontmatter.split(text)
    fields = front.fields
    found = outline(front.body, front.body_line, brief=True)
    entry_type = fields.word("type") or fields.word("doc_type")
    if not entry_type and DATED_FILE.match(basename(path)):
        entry_type = "journal"
    document = note_document(
        text,
        found,
        FieldReader(path, fields),
        name=fields.text("id"),
        entry_type=entry_type,
        status=status_of(fields),
        strict=strict,
        describes_present=describes_present,
    )
    return document if strict else replace(document, status_lines=status_lines(text, found))
