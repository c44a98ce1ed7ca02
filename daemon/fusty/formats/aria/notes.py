"""ARIA's promoted notes and rules, and its archive."""

import re
from posixpath import basename

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.formats.shared.notes import lifecycle_of, replacement_link
from fusty.formats.shared.sections import sections
from fusty.model import Document, Entry, Shape
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Outline, outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

_UPDATED_IN_BODY = lazy(r"^[*>\s]{0,5}last updated:\**[ \t]*(.*)", re.IGNORECASE | re.MULTILINE)
_RULE_HEADING = lazy(r"(?:rule\s+)?(U?\d{1,4})\b", re.IGNORECASE)
_RULE_CITED = lazy(r"\bRule (U?\d{1,3})\b(?![.-]\d)")
_POINTERS = ("bundled_into", "demoted_to", "reclassified_to", "superseded_by")


class Note(Document, frozen=True, kw_only=True, gc=False):
    rules: tuple[str, ...] = ()  # numbered rules that it defines
    cited: tuple[tuple[str, int], ...] = ()
    hints: tuple[str, ...] = ()


def parse_note(path: str, text: str) -> Note:
    front = frontmatter.split(text)
    fields, found = front.fields, outline(front.body, front.body_line)
    typed, parts = FieldReader(path, fields), path.split("/")
    in_body = _UPDATED_IN_BODY.search(front.body[:2000])
    kind, project = _kind(parts), parts[1:2] if parts[0] == "projects" and parts[2:] else []
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=next((h.title for h in found.headings if h.level == 1), "") or parts[-1].removesuffix(".md"),
        type=kind,
        shape=Shape.FILE,
        tags=tuple(dict.fromkeys((*fields.list_of("tags"), *project))),
        lifecycle=lifecycle_of(fields),
        superseded_by=fields.text("superseded_by"),
        updated=typed.day("last_updated", "date") or (date_or_none(in_body[1]) if in_body else None),
        verified=typed.day("last_verified"),
        doubtful=bool(typed.problems),
    )
    current = (
        bool(front.opening)
        and kind not in ("decision", "journal")
        and not path.startswith(("rules/", "references/sources/"))
    )
    source = path.startswith("references/sources/")  # somebody else's text, kept whole
    return Note(
        path=path,
        role="note",
        entries=(entry,),
        links=() if source else (*found.links, *replacement_link(fields)),
        mentions=mentions(text, found) if current else (),
        problems=tuple(typed.problems),
        ignores=ignores(found),
        describes_present=current,
        rules=tuple(match[1].upper() for h in found.headings if (match := _RULE_HEADING.match(h.title))),
        cited=() if source else _cited(text, found),
        hints=fields.list_of("semantic_hints"),
    )


def _kind(parts: list[str]) -> str:
    if "decisions" in parts:
        return "decision"
    if parts[0] == "logs":
        return "journal"
    return "rule" if "rules" in parts else "note"


def _cited(text: str, found: Outline) -> tuple[tuple[str, int], ...]:
    if "Rule " not in text:
        return ()
    literal = found.literal_lines()
    lines = ((line, content) for line, content in enumerate(text.split("\n"), 1) if line not in literal)
    return tuple((number, line) for line, content in lines for number in _RULE_CITED.findall(content))


def parse_archived(path: str, text: str) -> Document:
    front, name = frontmatter.split(text), basename(path)
    if name in ("MANIFEST.md", "REMOVED.md"):
        return Document(path=path, role="other", is_archive=True)
    found = outline(front.body, front.body_line)
    if name.startswith("backlog-cleared-"):
        heads = [h for h in found.headings if not h.underlined and (h.level in (2, 3) or date_or_none(h.title))]
        entries = tuple(
            Entry(
                path=path,
                line=section.line,
                end=section.end,
                title=section.title.rpartition(" — ")[2],
                type=name.split("-")[2].removesuffix("s"),
                key=section.key,
                shape=section.shape,
                lifecycle="archived",
                created=date_or_none(section.title),
            )
            for section in sections(heads, text.split("\n"))
        )
        return Document(path=path, role="entries", entries=entries, is_archive=True)
    replaced_by = next(filter(None, map(front.fields.text, _POINTERS)), "")
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=front.fields.text("title") or next((h.title for h in found.headings), name.removesuffix(".md")),
        type="idea" if "project" in front.fields.values else "note",
        shape=Shape.FILE,
        name=name.removesuffix(".md"),
        tags=front.fields.list_of("tags"),
        lifecycle="superseded" if replaced_by else "archived",
        superseded_by=replaced_by,
    )
    return Document(path=path, role="note", entries=(entry,), is_archive=True)
