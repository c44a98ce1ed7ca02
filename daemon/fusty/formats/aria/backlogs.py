"""Reading ARIA's backlogs: a preamble, a `---` separator, and then a `### DATE — PROJECT — TITLE` for each entry."""

import re
from posixpath import basename

from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.sections import Parents, Section, sections, unclosed_fence
from fusty.model import Document, Entry, Problem, Shape, malformed
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, outline
from fusty.text.patterns import lazy

_GROUP_LEVEL = 2
_ENTRY_LEVEL = 3
_DEMOTED_LEVEL = 4  # clearing an entry in place demotes its heading to this, and marks it
_CLEARED_MARK = lazy(r"\[[A-Z]{3}[A-Z-]*[ :\]—]")
_BETWEEN_NAMES = lazy(r",| [+&/] ")
_STARTS_WITH_DATE = lazy(r"\[?\d{4}[-/]\d\d[-/]\d\d")


class Backlog(Document, frozen=True, kw_only=True, gc=False):
    """A backlog's file."""

    third_level: int = 0  # its `###` headings, which are what ARIA's own audit counts


def parse_backlog(path: str, text: str) -> Backlog:
    """Parse a backlog, with a problem for whatever makes ARIA's own hook miscount it."""
    front = frontmatter.split(text)
    lines = text.split("\n")
    found = outline(front.body, front.body_line)
    separator = _separator_line(lines, found, front.body_line)
    headings = [h for h in found.headings if _GROUP_LEVEL <= h.level <= _DEMOTED_LEVEL and not h.underlined]
    problems = unclosed_fence(path, lines, found, re.compile(r"### \d{4}-"))
    if problem := _separator_problem(path, lines, separator, headings, has_front_matter=bool(front.closing)):
        problems.append(problem)
    below = [heading for heading in headings if heading.line > separator]
    entry_sections = _entry_sections(lines, found, below, has_separator=bool(separator))
    return Backlog(
        path=path,
        role="scratch",
        entries=tuple(_entry(path, section) for section in entry_sections),
        problems=tuple(problems),
        ignores=ignores(found),
        third_level=sum(heading.level == _ENTRY_LEVEL for heading in below),
    )


def _separator_line(lines: list[str], found: Outline, body_line: int) -> int:
    """Return the line of the first `---` outside front matter, code and comments, or 0 if there is none."""
    literal = found.literal_lines()
    for number, line in enumerate(lines[body_line - 1 :], body_line):
        if line.strip() == "---" and number not in literal:
            return number
    return 0


def _separator_problem(
    path: str, lines: list[str], separator: int, headings: list[Heading], *, has_front_matter: bool
) -> Problem | None:
    """Return what is wrong with the separator, if anything is. To ARIA's hook, front matter does as well as one."""
    if not separator:
        if has_front_matter or all(heading.level != _ENTRY_LEVEL for heading in headings):
            return None
        cause = "there is no --- separator, so ARIA's own hook counts nothing"
        return malformed(path, headings[0].line, cause, "Put a --- line above the first entry.")
    if lines[separator - 1] != "---":
        cause = "the --- separator has a space beside it, so ARIA's own hook counts nothing"
        return malformed(path, separator, cause, "Remove the space.")
    for heading in headings:
        if heading.line < separator and _STARTS_WITH_DATE.match(heading.title):
            cause = "an entry stands above the first --- separator, where it is not counted"
            return malformed(path, heading.line, cause, "Put a --- line above it.")
    return None


def _entry_sections(lines: list[str], found: Outline, headings: list[Heading], *, has_separator: bool) -> list[Section]:
    """Return the sections that are entries. An undated `####` is a part of the entry above it."""
    comment_lines = {line for first, last in found.comments for line in range(first, last + 1)}
    starts = []
    stops = _commented_out_entries(lines, found)
    for heading, section in zip(headings, sections(headings, lines), strict=True):
        is_dated = bool(_STARTS_WITH_DATE.match(heading.title))
        if heading.level == _GROUP_LEVEL:
            # With no text of its own, or where it may still be in the preamble, it only groups entries.
            if (is_dated or has_separator) and _has_text(section, lines, comment_lines):
                starts.append(heading)
            else:
                stops.append(heading.line)
        elif heading.level == _ENTRY_LEVEL or is_dated:
            starts.append(heading)
    # A demoted entry does not stand under the entry above it.
    parents = Parents(heading for heading in found.headings if heading.level <= _GROUP_LEVEL)
    return sections(starts, lines, stops=stops, parents=parents)


def _commented_out_entries(lines: list[str], found: Outline) -> list[int]:
    """Return the first line of each comment that holds a heading, and so is no part of the entry above it."""
    return [first for first, last in found.comments if any(line.startswith("##") for line in lines[first:last])]


def _has_text(section: Section, lines: list[str], comment_lines: set[int]) -> bool:
    """Whether a section has anything below its heading but comments and rules."""
    numbered = enumerate(section.body(lines), section.line + 1)
    return any(line.strip(" \t-") for number, line in numbered if number not in comment_lines)


def names_in(slot: str) -> tuple[str, ...]:
    """Return the names in a middle slot of an entry's heading, which may list several projects."""
    names = (name.strip(" []") for name in _BETWEEN_NAMES.split(slot))
    return tuple(filter(None, names))


def _entry(path: str, section: Section) -> Entry:
    status = ""
    if section.level == _DEMOTED_LEVEL:
        status = "cleared" if _CLEARED_MARK.search(section.title) else "demoted"
    parts = [part.strip() for part in section.title.split(" — ")]
    return Entry(
        path=path,
        line=section.line,
        end=section.end,
        title=parts[-1],
        type=basename(path).partition("-")[0].removesuffix("s"),
        key=section.key,
        shape=Shape.SECTION,
        parent=section.parent,
        tags=tuple(name for part in parts[1:-1] for name in names_in(part)),
        status=status,
        lifecycle="archived" if status == "cleared" else "active",
        created=date_or_none(section.title),
    )
