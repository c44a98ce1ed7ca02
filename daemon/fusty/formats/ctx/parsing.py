"""ctx's files, counted as a person would: date-only headers are entries, examples in code are not."""

import re
from typing import Literal

from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.mentions import mentions
from fusty.formats.shared.sections import sections, unclosed_fence
from fusty.model import Document, Entry, Shape, lifecycle_from
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, Span, atx_heading, item_text, last_filled, outline
from fusty.text.patterns import lazy

HEADER = lazy(r"(?:\[(\d{4}[-/.]\d\d[-/.]\d\d[^\]]*)\]|(\d{4}-\d\d-\d\d(?:-\d{6})?)\b)[\s:—–-]*(.*)")
_HEADER_LINE = lazy(r"## \[?\d{4}-")
_SUPERSEDED = lazy(r"\s*(?:~~superseded|(?:- )?\*\*status(?:\*\*:|:\*\*)\s*~*superseded)([^|]*)$", re.I)
_INDEX_MARKER = lazy(r"\s*<!--\s*INDEX:(START|END)\s*-->")
_DONE = lazy(r"- \[x\] ")
_PENDING = lazy(r"\s*[-*+] \[ ?\]")
# Headings that end an entry without being one.
_DIVIDERS = ("themes", "group:", "archived")


class CtxDocument(Document, frozen=True, kw_only=True, gc=False):
    themes_line: int = 0
    index: Span | None = None  # the lines of the two markers
    finished: tuple[Span, ...] = ()  # tasks ready to archive


def entries(path: str, text: str) -> CtxDocument:
    return _dated(path, text, outline(text), archived=False)


def archive(path: str, text: str) -> CtxDocument:
    found = outline(text)
    document = _dated(path, text, found, archived=True)
    if document.entries:
        return document
    lines = text.split("\n")
    if "tasks" in path and found.items:
        heads = [Heading(0, item_text(lines[first - 1]), first) for first, _ in found.items]
    else:
        heads = [heading for heading in found.headings if heading.level == 2] or [Heading(1, path, 1)]
    kind = "task" if "tasks" in path else "convention"
    archived = tuple(
        Entry(
            path=path,
            line=section.line,
            end=section.end,
            title=section.title,
            type=kind,
            key=section.key,
            shape=section.shape,
            lifecycle="archived",
        )
        for section in sections(heads, lines)
    )
    return CtxDocument(path=path, role="entries", entries=archived, is_archive=True)


def _dated(path: str, text: str, found: Outline, *, archived: bool) -> CtxDocument:
    lines = text.split("\n")
    seconds = [heading for heading in found.headings if heading.level == 2 and not heading.underlined]
    heads = [heading for heading in seconds if HEADER.match(heading.title)]
    dividers = [heading for heading in seconds if heading.title.lower().startswith(_DIVIDERS)]
    stops = [heading.line for heading in dividers if archived or heading.title.lower() == "themes"]
    index = _index(lines, found)
    stops += index or ()
    commented = _commented(lines, found, stops)
    hidden = {heading.line for heading in commented}
    kind = "decision" if path.lower().removeprefix("archive/").startswith("decision") else "learning"
    result = []
    for section in sections(heads + commented, lines, stops=stops):
        match = HEADER.match(section.title)
        assert match
        stamp = match[1] or match[2]
        divider = next((d.title for d in reversed(dividers) if d.line < section.line), "") if archived else ""
        replaced_by = _replacement(lines[section.line : section.end], divider)
        result.append(
            Entry(
                path=path,
                line=section.line,
                end=section.end,
                title=match[3] or stamp,
                type=kind,
                key=section.key,
                shape=section.shape,
                name=stamp,
                created=date_or_none(stamp),
                lifecycle=lifecycle_from(superseded=replaced_by is not None, archived=archived),
                superseded_by=replaced_by or "",
                hidden="comment" if section.line in hidden else _in_index(section.line, index),
            )
        )
    return CtxDocument(
        path=path,
        role="entries",
        entries=tuple(result),
        links=() if archived else tuple(found.links),
        problems=() if archived else tuple(unclosed_fence(path, lines, found, _HEADER_LINE)),
        ignores=ignores(found),
        is_archive=archived,
        themes_line=_themes_line(found),
        index=index,
    )


def _replacement(body: list[str], divider: str) -> str | None:
    """What replaced an entry: None if nothing did, and empty if it does not say what."""
    group = divider[6:].strip() if divider.lower().startswith("group:") else ""
    if superseded := next(filter(None, map(_SUPERSEDED.match, body)), None):
        return re.sub(r"^\W*(?:by\b)?\s*|[~\s]+$", "", superseded[1][:300]) or group
    return group or None


def _in_index(line: int, index: Span | None) -> Literal["", "index"]:
    return "index" if index and index[0] < line < index[1] else ""


def _commented(lines: list[str], found: Outline, stops: list[int]) -> list[Heading]:
    """Entries inside comments. Adds to `stops` the lines at which they, and the entry above, must end."""
    result = []
    for first, last in found.comments:
        inner = [h for n in range(first, last + 1) if (h := atx_heading(lines[n - 1], n)) and h.level == 2]
        dated = [h for h in inner if (match := HEADER.match(h.title)) and date_or_none(match[1] or match[2])]
        if dated:
            result += dated
            stops += [first, *(heading.line for heading in inner), *([last] if "-->" in lines[last - 1] else [])]
    return result


def _index(lines: list[str], found: Outline) -> Span | None:
    markers = {
        match[1]: first for first, _ in reversed(found.comments) if (match := _INDEX_MARKER.match(lines[first - 1]))
    }
    start, end = markers.get("START", 0), markers.get("END", 0)
    return (start, end) if 0 < start < end else None


def _themes_line(found: Outline) -> int:
    return next((h.line for h in found.headings if h.level == 2 and h.title.lower() == "themes"), 0)


def conventions(path: str, text: str) -> CtxDocument:
    found = outline(text)
    themes = _themes_line(found)
    heads = [h for h in found.headings if h.level == 2 and not h.underlined and h.line != themes]
    parts = tuple(
        Entry(
            path=path,
            line=section.line,
            end=section.end,
            title=section.title,
            type="convention",
            key=section.key,
            shape=Shape.SECTION,
        )
        for section in sections(heads, text.split("\n"), stops=[themes])
    )
    return CtxDocument(
        path=path,
        role="instructions",
        entries=parts,
        links=tuple(found.links),
        mentions=mentions(text, found),
        ignores=ignores(found),
        describes_present=True,
        themes_line=themes,
    )


def tasks(path: str, text: str) -> CtxDocument:
    """A task is ready to archive when it is ticked, unindented, and has no pending child."""
    found, lines = outline(text), text.split("\n")
    literal = found.literal_lines()
    seconds = {h.line: h.title.lower() for h in found.headings if h.level <= 2 and not h.underlined}
    finished, section = [], ""
    for number, line in enumerate(lines, 1):
        section = seconds.get(number, section)
        if not _DONE.match(line) or number in literal or section == "completed":
            continue
        last = number
        while last < len(lines) and (not lines[last].strip() or lines[last][0] in " \t"):
            last += 1
        if not any(_PENDING.match(lines[at]) and at + 1 not in literal for at in range(number, last)):
            finished.append((number, last_filled(lines, number, last)))
    return CtxDocument(path=path, role="scratch", finished=tuple(finished), ignores=ignores(found))
