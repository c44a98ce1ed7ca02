"""ARIA's backlogs, ideas, notes, index and audit logs."""

import re
from datetime import date
from posixpath import basename

from msgspec import Struct

from fusty.formats import common
from fusty.formats.common import FieldReader, malformed
from fusty.formats.notes import lifecycle_of, replacement_link
from fusty.model import Document, Entry, Link, Problem
from fusty.text import frontmatter
from fusty.text.dates import BadDateError, date_or_none, parse_date
from fusty.text.markdown import Heading, Outline, outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

DATE_LINE = lazy(r"\s*(?:[-*+]\s+)?\**date\**\s*:\**\s*(.*)", re.IGNORECASE)
NEVER_AUDITED = "no audits yet"
_MARKER = lazy(r"\[[A-Z]{3}[A-Z-]*[ :\]—]")
_STARTS_WITH_DATE = lazy(r"\[?\d{4}[-/]\d\d[-/]\d\d")
_UPDATED_IN_BODY = lazy(r"^[*>\s]{0,5}last updated:\**[ \t]*(.*)", re.IGNORECASE | re.MULTILINE)
_RULE_HEADING = lazy(r"(?:rule\s+)?(U?\d{1,4})\b", re.IGNORECASE)
_RULE_CITED = lazy(r"\bRule (U?\d{1,3})\b(?![.-]\d)")
_POINTERS = ("bundled_into", "demoted_to", "reclassified_to", "superseded_by")


class Backlog(Document, frozen=True, kw_only=True, gc=False):
    separator: int = 0
    third_level: int = 0  # what ARIA's own audit counts


class Idea(Document, frozen=True, kw_only=True, gc=False):
    project: str = ""
    kind: str = ""


class Note(Document, frozen=True, kw_only=True, gc=False):
    rules: tuple[str, ...] = ()  # numbered rules that it defines
    cited: tuple[tuple[str, int], ...] = ()
    hints: tuple[str, ...] = ()


class IndexRow(Struct, frozen=True, gc=False):
    section: str
    heading: str
    text: str
    line: int


class Index(Document, frozen=True, kw_only=True, gc=False):
    rebuilt: date | None = None
    rows: tuple[IndexRow, ...] = ()


class AuditLog(Struct, frozen=True):
    dates: tuple[tuple[date, int], ...] = ()  # each with its line, the one that counts first
    problems: tuple[Problem, ...] = ()

    @property
    def last(self) -> date | None:
        return self.dates[0][0] if self.dates else None


def backlog(path: str, text: str) -> Backlog:
    front, lines = frontmatter.split(text), text.split("\n")
    found = outline(front.body, front.body_line)
    literal = found.literal_lines()
    rules = (n for n, line in enumerate(lines, 1) if n >= front.body_line and line.strip() == "---")
    separator = next((number for number in rules if number not in literal), 0)
    heads = [heading for heading in found.headings if 2 <= heading.level <= 4 and not heading.underlined]
    dated = [heading for heading in heads if _STARTS_WITH_DATE.match(heading.title)]
    problems = common.unclosed_fence(path, lines, found, re.compile(r"### \d{4}-"))
    if separator and lines[separator - 1] != "---":
        cause = "the --- separator has a space beside it, so ARIA's own hook counts nothing"
        problems.append(malformed(path, separator, cause, "Remove the space."))
    elif dated and separator > dated[0].line:
        cause = "an entry stands above the first --- separator, where it is not counted"
        problems.append(malformed(path, dated[0].line, cause, "Put a --- line above it."))
    elif not separator and not front.closing and any(heading.level == 3 for heading in heads):
        cause = "there is no --- separator, so ARIA's own hook counts nothing"
        problems.append(malformed(path, heads[0].line, cause, "Put a --- line above the first entry."))
    below = [heading for heading in heads if heading.line > separator]
    return Backlog(
        path=path,
        role="scratch",
        entries=_backlog_entries(path, lines, found, below, separated=bool(separator)),
        problems=tuple(problems),
        ignores=common.ignores(found),
        separator=separator,
        third_level=sum(heading.level == 3 for heading in below),
    )


def _backlog_entries(
    path: str, lines: list[str], found: Outline, heads: list[Heading], *, separated: bool
) -> tuple[Entry, ...]:
    comments = {line for first, last in found.comments for line in range(first, last + 1)}
    chosen, groups = [], []
    for head, end, _ in common.sections(heads, (), lines):
        dated = _STARTS_WITH_DATE.match(head.title)
        body = (lines[at] for at in range(head.line, end) if at + 1 not in comments)
        if head.level == 2 and not ((dated or separated) and any(line.strip(" \t-") for line in body)):
            groups.append(head.line)
        elif head.level < 4 or dated:
            chosen.append(head)
    stops = groups + [first for first, last in found.comments if "\n##" in "\n".join(lines[first - 1 : last])]
    entries = []
    for head, end, key in common.sections(chosen, stops, lines):
        cleared = head.level == 4 and _MARKER.search(head.title)
        parts = [part.strip() for part in head.title.split(" — ")]
        entries.append(
            Entry(
                path=path,
                line=head.line,
                end=end,
                title=parts[-1],
                type=basename(path).partition("-")[0].removesuffix("s"),
                key=key,
                tags=tuple(parts[1:-1]),
                status="cleared" if cleared else "demoted" if head.level == 4 else "",
                lifecycle="archived" if cleared else "active",
                created=date_or_none(head.title),
            )
        )
    return tuple(entries)


def idea(path: str, text: str) -> Idea:
    """Titles are unquoted and often hold a colon, so bad YAML is no fault here."""
    fields = frontmatter.split(text).fields
    typed, name = FieldReader(path, fields), basename(path).removesuffix(".md")
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=fields.text("title") or re.sub(r"^\d{4}-\d\d-\d\d-", "", name),
        type="idea",
        key="",
        name=name,
        tags=fields.many("project"),
        created=typed.day("date") or date_or_none(name),
    )
    return Idea(
        path=path,
        role="scratch",
        entries=(entry,),
        problems=tuple(typed.problems),
        ignores=common.ignores(outline(text)) if "fusty:" in text else (),
        project=fields.text("project"),
        kind=fields.word("type"),
    )


def note(path: str, text: str) -> Note:
    front = frontmatter.split(text)
    fields, found = front.fields, outline(front.body, front.body_line)
    typed, parts = FieldReader(path, fields), path.split("/")
    in_body = _UPDATED_IN_BODY.search(front.body[:2000])
    historical = "decisions" in parts or parts[0] == "logs"
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=next((h.title for h in found.headings if h.level == 1), "") or parts[-1].removesuffix(".md"),
        type="decision"
        if "decisions" in parts
        else "journal"
        if historical
        else "rule"
        if "rules" in parts
        else "note",
        key="",
        tags=tuple(
            dict.fromkeys((*fields.many("tags"), *(parts[1:2] if parts[0] == "projects" and parts[2:] else ())))
        ),
        lifecycle=lifecycle_of(fields),
        superseded_by=fields.text("superseded_by"),
        updated=typed.day("last_updated", "date") or (date_or_none(in_body[1]) if in_body else None),
        verified=typed.day("last_verified"),
        doubtful=bool(typed.problems),
    )
    current = bool(front.opening) and not historical and not path.startswith(("rules/", "references/sources/"))
    source = path.startswith("references/sources/")  # somebody else's text, kept whole
    literal = found.literal_lines()
    cited = [
        (number, line)
        for line, content in (enumerate(text.split("\n"), 1) if "Rule " in text and not source else ())
        if line not in literal
        for number in _RULE_CITED.findall(content)
    ]
    return Note(
        path=path,
        role="note",
        entries=(entry,),
        links=() if source else (*found.links, *replacement_link(fields)),
        mentions=common.mentions(text, found) if current else (),
        problems=tuple(typed.problems),
        ignores=common.ignores(found),
        current=current,
        rules=tuple(match[1].upper() for h in found.headings if (match := _RULE_HEADING.match(h.title))),
        cited=tuple(cited),
        hints=fields.many("semantic_hints"),
    )


def archived(path: str, text: str) -> Document:
    front, name = frontmatter.split(text), basename(path)
    if name in ("MANIFEST.md", "REMOVED.md"):
        return Document(path=path, role="other", archive=True)
    found = outline(front.body, front.body_line)
    if name.startswith("backlog-cleared-"):
        heads = [h for h in found.headings if not h.underlined and (h.level in (2, 3) or date_or_none(h.title))]
        entries = tuple(
            Entry(
                path=path,
                line=head.line,
                end=end,
                title=head.title.rpartition(" — ")[2],
                type=name.split("-")[2].removesuffix("s"),
                key=key,
                lifecycle="archived",
                created=date_or_none(head.title),
            )
            for head, end, key in common.sections(heads, (), text.split("\n"))
        )
        return Document(path=path, role="entries", entries=entries, archive=True)
    replaced_by = next(filter(None, map(front.fields.text, _POINTERS)), "")
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=front.fields.text("title") or next((h.title for h in found.headings), name.removesuffix(".md")),
        type="idea" if "project" in front.fields.values else "note",
        key="",
        name=name.removesuffix(".md"),
        tags=front.fields.many("tags"),
        lifecycle="superseded" if replaced_by else "archived",
        superseded_by=replaced_by,
    )
    return Document(path=path, role="note", entries=(entry,), archive=True)


def index(path: str, text: str) -> Index:
    found, lines = outline(text), text.split("\n")
    headings, literal = {h.line: h for h in found.headings if not h.underlined}, found.literal_lines()
    section, heading, rows = "", "", []
    for number, line in enumerate(lines, 1):
        if head := headings.get(number):
            section, heading = (section, head.title) if head.level > 2 else (head.title, "")
        elif line.strip() and number not in literal:
            rows.append(IndexRow(section, heading, line.strip(), number))
    stamp = re.search(r"last rebuilt:\**[ \t]*(.*)", text[:2000], re.IGNORECASE)
    return Index(
        path=path,
        role="other",
        links=tuple(Link("path", link.target, link.line) for link in found.links if link.kind == "path"),
        ignores=common.ignores(found),
        rebuilt=date_or_none(stamp[1]) if stamp else None,
        rows=tuple(rows),
    )


def audit_log(path: str, text: str) -> AuditLog:
    """The newest date under Last Audit, in any spelling; failing that, the newest anywhere."""
    literal = outline(text).literal_lines()
    dates, problems, in_last = [], [], False
    for number, line in enumerate(text.split("\n"), 1):
        if number in literal:
            continue
        if line.startswith("## "):
            in_last = "last audit" in line.lower()
        elif (match := DATE_LINE.match(line[:300])) and NEVER_AUDITED not in line.lower():
            try:
                dates.append((in_last, parse_date(match[1]), number))
            except BadDateError as error:
                if in_last:
                    problems.append(malformed(path, number, f"the audit date {error}", "Write it as YYYY-MM-DD."))
    return AuditLog(tuple((day, line) for _, day, line in sorted(dates, reverse=True)), tuple(problems))
