"""Parsing a log, which has an entry per heading or, failing headings, per bullet."""

import re

from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.sections import Section, UniqueKeys, sections
from fusty.model import Document, Entry, lifecycle_from
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, item_text, outline, unstyled
from fusty.text.patterns import lazy

_DATE = lazy(r"\d{4}[-/]\d\d[-/]\d\d")
_NUMBERED = lazy(r"\W{0,2}(?:[A-Za-z]{1,10}[-_ #]{0,2})?\d+\b")
_CALLED_AN_ENTRY = lazy(r"\W{0,2}(?:lesson|learning|decision)\b", re.IGNORECASE)
_NOT_AN_ENTRY = lazy(
    r"(?:table of contents|contents|index|overview|purpose|about|format|template|how to use|usage|topics|themes"
    r"|group: .*)(?: this (?:file|log|document))?$|.*\b(?:YYYY|XXX|NNN)\b",
    re.IGNORECASE,
)
_SUPERSEDED = lazy(r"\W{0,6}(?:status\W{0,6})?superseded(?: by\b\W*(.*))?[\s*~.]*$", re.IGNORECASE)


class LogDocument(Document, frozen=True, kw_only=True, gc=False):
    level: int = 0  # of its entries' headings; 0 for bullets


def parse(path: str, text: str) -> LogDocument:
    return _parse(path, text, archived=False, titled=False)


def parse_topic(path: str, text: str) -> LogDocument:
    return _parse(path, text, archived=False, titled=True)


def parse_archive(path: str, text: str) -> LogDocument:
    return _parse(path, text, archived=True, titled=True)


def _parse(path: str, text: str, *, archived: bool, titled: bool) -> LogDocument:
    front, lines = frontmatter.split(text), text.split("\n")
    found = outline(front.body, front.body_line)
    headings = [heading for heading in found.headings if not heading.underlined]
    candidates = [heading for heading in headings[titled:] if not _NOT_AN_ENTRY.match(unstyled(heading.title))]
    level = _entry_level(candidates)
    if level:
        heads = [heading for heading in candidates if heading.level == level]
        spans = sections(heads, lines, stops=[h.line for h in headings if h.level <= level])
    else:
        spans = _bullets(found, headings, lines)
    groups = [heading for heading in headings if heading.title.startswith("Group: ")] if archived else []
    entries = []
    for section in spans:
        superseded = next(
            filter(None, (_SUPERSEDED.match(line[:300]) for line in lines[section.line : section.end])), None
        )
        group = next((group.title[7:] for group in reversed(groups) if group.line < section.line), "")
        dated = _DATE.search(section.title)
        entries.append(
            Entry(
                path=path,
                line=section.line,
                end=section.end,
                title=re.sub(r"^\[?\d{4}-\d\d-\d\d[\d-]*\]?[\s:—–-]*(?=\S)", "", unstyled(section.title)),
                type="decision" if "decision" in path.lower() else "learning",
                key=section.key,
                shape=section.shape,
                created=date_or_none(dated[0]) if dated else None,
                lifecycle=lifecycle_from(superseded=bool(superseded or group), archived=archived),
                superseded_by=(superseded[1] or "").strip("*~. ") if superseded else group,
            )
        )
    return LogDocument(
        path=path,
        role="entries",
        entries=tuple(entries),
        links=() if archived else tuple(found.links),
        ignores=ignores(found),
        is_archive=archived,
        level=level,
    )


def _bullets(found: Outline, headings: list[Heading], lines: list[str]) -> list[Section]:
    keys = UniqueKeys()
    pointers = next((heading.line for heading in headings if heading.title == "Topics"), len(lines) + 1)
    items = [span for span in found.items if span[0] < pointers or "-topics/" not in lines[span[0] - 1]]
    titles = ((item_text(lines[first - 1]), first, last) for first, last in items)
    return [Section(0, title, first, last, keys.key_for(title), "") for title, first, last in titles]


def _entry_level(headings: list[Heading]) -> int:
    """The level at which entries stand: below any title or categories, above any repeated field names."""
    by_level: dict[int, list[str]] = {}
    for heading in headings:
        by_level.setdefault(heading.level, []).append(heading.title.lower())
    if len(by_level.get(1, ())) == 1:
        del by_level[1]
    levels = sorted(by_level)
    for level in levels:
        titles = by_level[level]
        labelled = sum(bool(_DATE.search(title) or _NUMBERED.match(title)) for title in titles)
        only_dates = all(_DATE.fullmatch(title.strip("[]")) for title in titles)
        below = by_level.get(level + 1, [])
        if len(below) <= len(titles) or len(set(below)) < 0.7 * len(below):
            return level
        # A dated heading may be a working session, with its lessons below it.
        holds_entries = only_dates or sum(bool(_CALLED_AN_ENTRY.match(title)) for title in below) * 2 > len(below)
        if labelled * 2 > len(titles) and not holds_entries:
            return level
    return 0
