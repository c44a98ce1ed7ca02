"""ARIA's backlogs, and the ideas that wait beside them."""

import re
from posixpath import basename

from fusty.formats.shared.field_reader import FieldReader
from fusty.formats.shared.ignores import ignores, ignores_in_text
from fusty.formats.shared.sections import sections, unclosed_fence
from fusty.model import Document, Entry, Shape, malformed
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, outline
from fusty.text.patterns import lazy
from fusty.text.source import count_lines

_MARKER = lazy(r"\[[A-Z]{3}[A-Z-]*[ :\]—]")
_STARTS_WITH_DATE = lazy(r"\[?\d{4}[-/]\d\d[-/]\d\d")


class Backlog(Document, frozen=True, kw_only=True, gc=False):
    separator: int = 0
    third_level: int = 0  # what ARIA's own audit counts


class Idea(Document, frozen=True, kw_only=True, gc=False):
    project: str = ""
    kind: str = ""


def parse_backlog(path: str, text: str) -> Backlog:
    front, lines = frontmatter.split(text), text.split("\n")
    found = outline(front.body, front.body_line)
    literal = found.literal_lines()
    rules = (n for n, line in enumerate(lines, 1) if n >= front.body_line and line.strip() == "---")
    separator = next((number for number in rules if number not in literal), 0)
    heads = [heading for heading in found.headings if 2 <= heading.level <= 4 and not heading.underlined]
    dated = [heading for heading in heads if _STARTS_WITH_DATE.match(heading.title)]
    problems = unclosed_fence(path, lines, found, re.compile(r"### \d{4}-"))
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
        ignores=ignores(found),
        separator=separator,
        third_level=sum(heading.level == 3 for heading in below),
    )


def _backlog_entries(
    path: str, lines: list[str], found: Outline, heads: list[Heading], *, separated: bool
) -> tuple[Entry, ...]:
    comments = {line for first, last in found.comments for line in range(first, last + 1)}
    chosen, groups = [], []
    for section in sections(heads, lines):
        dated = _STARTS_WITH_DATE.match(section.title)
        body = (lines[at] for at in range(section.line, section.end) if at + 1 not in comments)
        if section.level == 2 and not ((dated or separated) and any(line.strip(" \t-") for line in body)):
            groups.append(section.line)
        elif section.level < 4 or dated:
            chosen.append(Heading(section.level, section.title, section.line))
    stops = groups + [first for first, last in found.comments if "\n##" in "\n".join(lines[first - 1 : last])]
    entries = []
    for section in sections(chosen, lines, stops=stops):
        status = ""
        if section.level == 4:
            status = "cleared" if _MARKER.search(section.title) else "demoted"
        parts = [part.strip() for part in section.title.split(" — ")]
        entries.append(
            Entry(
                path=path,
                line=section.line,
                end=section.end,
                title=parts[-1],
                type=basename(path).partition("-")[0].removesuffix("s"),
                key=section.key,
                shape=section.shape,
                tags=tuple(parts[1:-1]),
                status=status,
                lifecycle="archived" if status == "cleared" else "active",
                created=date_or_none(section.title),
            )
        )
    return tuple(entries)


def parse_idea(path: str, text: str) -> Idea:
    """Titles are unquoted and often hold a colon, so bad YAML is no fault here."""
    fields = frontmatter.split(text).fields
    typed, name = FieldReader(path, fields), basename(path).removesuffix(".md")
    entry = Entry(
        path=path,
        line=1,
        end=count_lines(text),
        title=fields.text("title") or re.sub(r"^\d{4}-\d\d-\d\d-", "", name),
        type="idea",
        shape=Shape.FILE,
        name=name,
        tags=fields.list_of("project"),
        created=typed.day("date") or date_or_none(name),
    )
    return Idea(
        path=path,
        role="scratch",
        entries=(entry,),
        problems=tuple(typed.problems),
        ignores=ignores_in_text(text),
        project=fields.text("project"),
        kind=fields.word("type"),
    )
