"""Reading the notes and rules that ARIA's audits have promoted."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from posixpath import dirname, normpath
from urllib.parse import unquote

from msgspec import Struct

from fusty.formats.aria import layout
from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.formats.shared.notes import lifecycle_of, replacement_link
from fusty.model import Document, Entry, Link, Shape
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Outline, outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

_UPDATED_IN_BODY = lazy(r"^[*>\s]{0,5}last updated:\**[ \t]*(.*)", re.IGNORECASE | re.MULTILINE)
_CHARACTERS_SEARCHED_FOR_DATE = 2000
_RULE_HEADING = lazy(r"(?:rule\s+)?(U?\d{1,4})\b", re.IGNORECASE)
_RULE_CITED = lazy(r"\bRule (U?\d{1,3})\b(?![.-]\d)")


class Citation(Struct, frozen=True, gc=False):
    """A mention of a numbered rule, such as "Rule 12" or "Rule U3"."""

    rule: str
    line: int


class Note(Document, frozen=True, kw_only=True, gc=False):
    """A note, an ADR, a journal or a file of rules."""

    rules: tuple[str, ...] = ()  # the numbers of those that it defines
    citations: tuple[Citation, ...] = ()
    hints: tuple[str, ...] = ()  # phrases under which the index lists it

    @property
    def entry(self) -> Entry:
        """Its one entry."""
        return self.entries[0]


def parse_note(path: str, text: str) -> Note:
    """Parse a note. Its folder gives its type, and its project if it has one."""
    front = frontmatter.split(text)
    fields = front.fields
    found = outline(front.body, front.body_line)
    typed = FieldReader(path, fields)
    parts = path.split("/")
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=found.title() or parts[-1].removesuffix(".md"),
        type=_type(parts),
        shape=Shape.FILE,
        tags=_with_project(fields.list_of("tags"), parts),
        lifecycle=lifecycle_of(fields),
        superseded_by=fields.text("superseded_by"),
        updated=typed.day("last_updated", "date") or _updated_in_body(front.body),
        verified=typed.day("last_verified"),
        doubtful=bool(typed.problems),
    )
    is_source = path.startswith(f"{layout.SOURCES}/")  # somebody else's text, kept whole
    is_timeless = is_source or entry.type in ("decision", "journal") or path.startswith("rules/")
    describes_present = bool(front.opening) and not is_timeless
    return Note(
        path=path,
        role="note",
        entries=(entry,),
        links=() if is_source else (*found.links, *replacement_link(fields)),
        mentions=mentions(text, found) if describes_present else (),
        problems=tuple(typed.problems),
        ignores=ignores(found),
        date_orders=typed.date_orders(),
        describes_present=describes_present,
        rules=_rules_defined(found),
        citations=() if is_source else _citations(text, found),
        hints=fields.list_of("semantic_hints"),
    )


class StrayLink(Struct, frozen=True, gc=False):
    """A link that climbs out of the folder, and the path in the folder that it was written for."""

    note: Note
    link: Link
    meant: str


def stray_links(notes: list[Note], may_look: Callable[[str], bool]) -> Iterator[StrayLink]:
    """Yield the links that lead where fusty may not look, and would name one of these notes if they climbed less.

    Text that moves up from a project's folder is left with such links.
    """
    paths = {note.path for note in notes}
    for note in notes:
        for link in note.links:
            if link.kind != "path" or not link.target.startswith("../../"):
                continue
            path = normpath(f"{dirname(note.path)}/{unquote(link.target)}")
            meant = path.lstrip("./")
            if path.startswith("../") and meant in paths and not may_look(path):
                yield StrayLink(note, link, meant)


def _type(path_parts: list[str]) -> str:
    if "decisions" in path_parts:
        return "decision"
    if path_parts[0] == "logs":
        return "journal"
    return "rule" if "rules" in path_parts else "note"


def _with_project(tags: tuple[str, ...], path_parts: list[str]) -> tuple[str, ...]:
    """Return the distinct tags of a note, which include the name of the project whose folder it is in."""
    if path_parts[0] == "projects" and len(path_parts) > 2:
        tags = (*tags, path_parts[1])
    return tuple(dict.fromkeys(tags))


def _updated_in_body(body: str) -> date | None:
    match = _UPDATED_IN_BODY.search(body[:_CHARACTERS_SEARCHED_FOR_DATE])
    return date_or_none(match[1]) if match else None


def _rules_defined(found: Outline) -> tuple[str, ...]:
    return tuple(match[1].upper() for heading in found.headings if (match := _RULE_HEADING.match(heading.title)))


def _citations(text: str, found: Outline) -> tuple[Citation, ...]:
    if "Rule " not in text:
        return ()
    literal = found.literal_lines()
    citations = []
    for number, line in enumerate(text.split("\n"), 1):
        if number not in literal:
            citations += [Citation(rule, number) for rule in _RULE_CITED.findall(line)]
    return tuple(citations)
