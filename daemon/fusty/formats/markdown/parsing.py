"""Parsing Markdown files that are one entry each, as strictly as the tool that reads them does."""

import re
from posixpath import basename

from msgspec.structs import replace

from fusty.formats.shared import notes
from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.status_lines import status_lines
from fusty.model import Document, malformed
from fusty.text import frontmatter
from fusty.text.markdown import outline
from fusty.text.patterns import lazy

_JOURNAL = lazy(r"20\d\d(?:[-_][01]\d|[01]\d[0-3]\d)|(?:session|completion)[-_]summary", re.IGNORECASE)
_RETIRED_KEYS = ("decay_days", "importance")


def _general(path: str, text: str, kind: str = "", *, strict: bool = True, current: bool = False) -> Document:
    front = frontmatter.split(text)
    fields, found = front.fields, outline(front.body, front.body_line, brief=True)
    kind = fields.word("type") or fields.word("doc_type") or kind
    typed = FieldReader(path, fields)
    document = notes.note(
        text,
        front,
        found,
        typed,
        name=fields.text("id"),
        kind=kind or ("journal" if notes.DATED_FILE.match(basename(path)) else ""),
        status=notes.status_of(fields),
        strict=strict,
        current=current,
    )
    return document if strict else replace(document, status_lines=status_lines(text, found))


def plain_note(path: str, text: str) -> Document:
    # A template engine's tags are not YAML, and not the person's mistake.
    return _general(path, text, strict="<%" not in text[:2000] and "{{" not in text[:2000])


def memory(path: str, text: str) -> Document:
    """A file that an agent wrote for itself. No tool parses its front matter strictly."""
    return replace(_general(path, text, strict=False), role="memory")


def page(path: str, text: str) -> Document:
    """A section that was split from an instruction file. Its links were written for where it stood."""
    return replace(_general(path, text, strict=False, current=True), links=())


def top_level_memory(path: str, text: str) -> Document:
    document = _general(path, text, strict=False, current="/" not in path and not _JOURNAL.search(path))
    if path.lower() == "progress.md":  # it tells of past work, in the paths of the time
        document = replace(document, mentions=())
    return replace(document, role="scratch" if path.lower() == "activecontext.md" else "memory")


def devt_note(path: str, text: str) -> Document:
    """devt reads a subset of YAML of its own, and real files depend on its leniency."""
    document, fields = _general(path, text, strict=False), frontmatter.split(text).fields
    retired = tuple(
        malformed(path, fields.lines[key], f"devt no longer reads `{key}`, so it does nothing", "Remove it.")
        for key in _RETIRED_KEYS
        if key in fields.values
    )
    return replace(document, problems=retired + document.problems)


def archived(path: str, text: str) -> Document:
    document = _general(path, text, strict=False)
    (entry,) = document.entries
    entry = replace(entry, lifecycle="superseded" if entry.superseded_by else "archived")
    return Document(path=path, role="note", entries=(entry,), is_archive=True)
