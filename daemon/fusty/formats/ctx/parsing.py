"""ctx's files, counted as a person would: date-only headers are entries, examples in code are not."""

import re

from msgspec import Struct

from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.formats.shared.sections import Parents, Section, bullet_heading, sections, unclosed_fence
from fusty.model import Document, Entry, HidingPlace, Lifecycle, lifecycle_from
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, Span, atx_heading, last_filled, outline
from fusty.text.patterns import lazy

_HEADER = lazy(
    r"(?:\[(?P<bracketed>\d{4}[-/.]\d\d[-/.]\d\d[^\]]*)\]|(?P<bare>\d{4}-\d\d-\d\d(?:-\d{6})?)\b)"
    r"[\s:—–-]*(?P<title>.*)"
)
_HEADER_LINE = lazy(r"## \[?\d{4}-")
_SUPERSEDED = lazy(r"\s*(?:~~superseded|(?:- )?\*\*status(?:\*\*:|:\*\*)\s*~*superseded)([^|]*)$", re.IGNORECASE)
_AROUND_REPLACEMENT = lazy(r"^\W*(?:by\b)?\s*|[~\s]+$")
_LONGEST_REPLACEMENT = 300
_INDEX_MARKER = lazy(r"\s*<!--\s*INDEX:(START|END)\s*-->")
_PENDING_TASK = lazy(r"\s*[-*+] \[ ?\]")
# What is left of an archive once its entries have been restored.
_ARCHIVE_FRAME = lazy(r"\s*$|# Archived |## Group: |Originals replaced by consolidated entries in ")
_THEMES = "themes"
_GROUP = "group:"
# In an archive, headings that start like this end an entry without being one.
_DIVIDERS = (_THEMES, _GROUP, "archived")


class CtxDocument(Document, frozen=True, kw_only=True, gc=False):
    """One of the files in a ctx folder."""

    themes_line: int = 0  # of the heading over the list of theme files; 0 if there is none
    index: Span | None = None  # the lines of the two markers
    finished: tuple[Span, ...] = ()  # tasks ready to archive


class _Commented(Struct):
    """The entries inside comments, and the lines at which they and the entry above them must end."""

    headings: list[Heading] = []
    stops: list[int] = []


def parse_entries(path: str, text: str) -> CtxDocument:
    """Parse a file of decisions or learnings, each under a dated heading."""
    found = outline(text)
    lines = text.split("\n")
    index = _index_markers(lines, found)
    return CtxDocument(
        path=path,
        role="entries",
        entries=_dated_entries(path, lines, found, index, archived=False),
        links=tuple(found.links),
        problems=tuple(unclosed_fence(path, lines, found, _HEADER_LINE)),
        ignores=ignores(found),
        themes_line=_themes_line(found),
        index=index,
    )


def parse_archive(path: str, text: str) -> CtxDocument:
    """Parse a file in `archive/`, which holds dated entries or else tasks or conventions."""
    found = outline(text)
    lines = text.split("\n")
    index = _index_markers(lines, found)
    dated = _dated_entries(path, lines, found, index, archived=True)
    if not dated:
        return CtxDocument(path=path, role="entries", entries=_undated_entries(path, lines, found), is_archive=True)
    return CtxDocument(
        path=path,
        role="entries",
        entries=dated,
        ignores=ignores(found),
        is_archive=True,
        themes_line=_themes_line(found),
        index=index,
    )


def parse_conventions(path: str, text: str) -> CtxDocument:
    """Parse a file of conventions or the constitution, in which each second-level section is an entry."""
    found = outline(text)
    themes_line = _themes_line(found)
    starts = [heading for heading in _second_level(found) if heading.line != themes_line]
    parts = sections(starts, text.split("\n"), stops=[themes_line], parents=Parents(found.headings))
    return CtxDocument(
        path=path,
        role="instructions",
        entries=tuple(_plain_entry(path, section, "convention", "active") for section in parts),
        links=tuple(found.links),
        mentions=mentions(text, found),
        ignores=ignores(found),
        describes_present=True,
        themes_line=themes_line,
    )


def parse_tasks(path: str, text: str) -> CtxDocument:
    """Parse the list of tasks. It has no entries: all that matters is which tasks are finished."""
    found = outline(text)
    finished = _finished_tasks(text.split("\n"), found)
    return CtxDocument(path=path, role="scratch", finished=finished, ignores=ignores(found))


def _second_level(found: Outline) -> list[Heading]:
    return [heading for heading in found.headings if heading.level == 2 and not heading.underlined]


def _themes_line(found: Outline) -> int:
    for heading in found.headings:
        if heading.level == 2 and heading.title.lower() == _THEMES:
            return heading.line
    return 0


def _index_markers(lines: list[str], found: Outline) -> Span | None:
    """Return the lines of the first start marker and the first end marker, if they come in that order."""
    markers: dict[str, int] = {}
    for first, _ in found.comments:
        if match := _INDEX_MARKER.match(lines[first - 1]):
            markers.setdefault(match[1], first)
    start = markers.get("START", 0)
    end = markers.get("END", 0)
    return (start, end) if 0 < start < end else None


def _dated_entries(
    path: str, lines: list[str], found: Outline, index: Span | None, *, archived: bool
) -> tuple[Entry, ...]:
    """Return an entry for each dated heading, those that ctx does not see included."""
    commented = _commented_entries(lines, found)
    commented_lines = {heading.line for heading in commented.headings}
    entry_type = "decision" if path.lower().removeprefix("archive/").startswith("decision") else "learning"
    entries = []
    for section in _dated_sections(lines, found, commented, index, archived=archived):
        header = _HEADER.match(section.title)
        assert header
        stamp = _stamp(header)
        replaced_by = _replacement(section.body(lines), group=_group_name(section.parent) if archived else "")
        entry = Entry(
            path=path,
            line=section.line,
            end=section.end,
            title=header["title"] or stamp,
            type=entry_type,
            shape=section.shape,
            key=section.key,
            parent=section.parent,
            name=stamp,
            created=date_or_none(stamp),
            lifecycle=lifecycle_from(superseded=replaced_by is not None, archived=archived),
            superseded_by=replaced_by or "",
            hidden=_hiding_place(section.line, commented_lines, index),
        )
        entries.append(entry)
    return tuple(entries)


def _dated_sections(
    lines: list[str], found: Outline, commented: _Commented, index: Span | None, *, archived: bool
) -> list[Section]:
    """Return the section of each dated heading. An undated heading is part of the entry above it, unless it divides."""
    headings = _second_level(found)
    if archived:
        dividers = [heading for heading in headings if heading.title.lower().startswith(_DIVIDERS)]
        parents = Parents((), dividers)
    else:
        dividers = [heading for heading in headings if heading.title.lower() == _THEMES]
        parents = Parents(found.headings)
    starts = [heading for heading in headings if _HEADER.match(heading.title)]
    stops = [heading.line for heading in dividers] + commented.stops + list(index or ())
    return sections(starts + commented.headings, lines, stops=stops, parents=parents)


def _stamp(header: re.Match[str]) -> str:
    """Return a header's date, with its time if it has one."""
    return header["bracketed"] or header["bare"]


def _group_name(parent: str) -> str:
    """Return what replaced the entries under a `Group:` heading, or "" under any other."""
    return parent[len(_GROUP) :].strip() if parent.lower().startswith(_GROUP) else ""


def _replacement(body: list[str], group: str) -> str | None:
    """Return what replaced an entry: None if nothing did, and "" if it does not say what."""
    superseded = next(filter(None, map(_SUPERSEDED.match, body)), None)
    if not superseded:
        return group or None
    return _AROUND_REPLACEMENT.sub("", superseded[1][:_LONGEST_REPLACEMENT]) or group


def _hiding_place(line: int, commented_lines: set[int], index: Span | None) -> HidingPlace:
    if line in commented_lines:
        return "comment"
    if index:
        start, end = index
        if start < line < end:
            return "index"
    return ""


def _commented_entries(lines: list[str], found: Outline) -> _Commented:
    """Find the entries inside comments. A template's example there has no real date, and is none."""
    commented = _Commented()
    for first, last in found.comments:
        written = (atx_heading(lines[number - 1], number) for number in range(first, last + 1))
        headings = [heading for heading in written if heading and heading.level == 2]
        dated = [heading for heading in headings if _has_real_date(heading)]
        if not dated:
            continue
        commented.headings += dated
        commented.stops.append(first)
        commented.stops += [heading.line for heading in headings]
        if "-->" in lines[last - 1]:
            commented.stops.append(last)
    return commented


def _has_real_date(heading: Heading) -> bool:
    header = _HEADER.match(heading.title)
    return header is not None and date_or_none(_stamp(header)) is not None


def _undated_entries(path: str, lines: list[str], found: Outline) -> tuple[Entry, ...]:
    """Return an archive's tasks or conventions. With neither bullets nor sections, any text is one entry."""
    if all(_ARCHIVE_FRAME.match(line) for line in lines):
        return ()
    holds_tasks = "tasks" in path
    if holds_tasks and found.items:
        starts = [bullet_heading(lines, first) for first, _ in found.items]
    else:
        starts = [heading for heading in found.headings if heading.level == 2]
    starts = starts or [Heading(level=1, title=path, line=1)]
    entry_type = "task" if holds_tasks else "convention"
    parts = sections(starts, lines, parents=Parents(found.headings))
    return tuple(_plain_entry(path, section, entry_type, "archived") for section in parts)


def _plain_entry(path: str, section: Section, entry_type: str, lifecycle: Lifecycle) -> Entry:
    return Entry(
        path=path,
        line=section.line,
        end=section.end,
        title=section.title,
        type=entry_type,
        shape=section.shape,
        key=section.key,
        parent=section.parent,
        lifecycle=lifecycle,
    )


def _finished_tasks(lines: list[str], found: Outline) -> tuple[Span, ...]:
    """Return the tasks that are ready to archive: ticked, unindented, with no pending child, not under "Completed"."""
    literal = found.literal_lines()
    headings = (heading for heading in found.headings if heading.level <= 2 and not heading.underlined)
    titles = {heading.line: heading.title.lower() for heading in headings}
    finished = []
    title_above = ""
    for number, line in enumerate(lines, 1):
        title_above = titles.get(number, title_above)
        if not line.startswith("- [x] ") or number in literal or title_above == "completed":
            continue
        last = _end_of_task(lines, number)
        children = (lines[child - 1] for child in range(number + 1, last + 1) if child not in literal)
        if not any(map(_PENDING_TASK.match, children)):
            finished.append((number, last))
    return tuple(finished)


def _end_of_task(lines: list[str], first: int) -> int:
    """Return the last of the indented lines below a task, or its own if there are none."""
    last = first
    while last < len(lines) and (not lines[last].strip() or lines[last].startswith((" ", "\t"))):
        last += 1
    return last_filled(lines, first, last)
