"""Parsing a log, which has an entry per heading or, failing headings, per bullet."""

import re
from collections.abc import Callable

from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.sections import BULLET_LEVEL, Parents, Section, UniqueKeys, sections
from fusty.model import Document, Entry, lifecycle_from
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, item_text, outline, unstyled
from fusty.text.patterns import lazy

_DATE = lazy(r"\d{4}[-/]\d\d[-/]\d\d")
_DATE_BEFORE_TITLE = lazy(r"^\[?\d{4}-\d\d-\d\d[\d-]*\]?[\s:—–-]*(?=\S)")
_NUMBERED = lazy(r"\W{0,2}(?:[A-Za-z]{1,10}[-_ #]{0,2})?\d+\b")
_CALLED_AN_ENTRY = lazy(r"\W{0,2}(?:lesson|learning|decision)\b", re.IGNORECASE)
_NOT_AN_ENTRY = lazy(
    r"(?:table of contents|contents|index|overview|purpose|about|format|template|how to use|usage|topics|themes"
    r"|group: .*)(?: this (?:file|log|document))?$|.*\b(?:YYYY|XXX|NNN)\b",
    re.IGNORECASE,
)
_SUPERSEDED = lazy(r"\W{0,6}(?:status\W{0,6})?superseded(?: by\b\W*(?P<by>.*))?[\s*~.]*$", re.IGNORECASE)
_LONGEST_STATUS_LINE = 300
_GROUP = "Group: "  # in an archive, starts the heading that says what replaced the entries below it
# With a smaller share of different titles, headings are field names, such as "Context", that each entry repeats.
_DISTINCT_SHARE = 0.7


class LogDocument(Document, frozen=True, kw_only=True, gc=False):
    """A log, or one of its side files or archives."""

    level: int = BULLET_LEVEL  # of its entries' headings


def parse_log(path: str, text: str) -> LogDocument:
    """Parse a log itself."""
    return _parse(path, text, archived=False, has_title=False)


def parse_topic(path: str, text: str) -> LogDocument:
    """Parse a side file that was split from a log."""
    return _parse(path, text, archived=False, has_title=True)


def parse_archive(path: str, text: str) -> LogDocument:
    """Parse one of a log's archives."""
    return _parse(path, text, archived=True, has_title=True)


def _parse(path: str, text: str, *, archived: bool, has_title: bool) -> LogDocument:
    """Parse any of a log's files. With `has_title`, its first heading is known to be no entry."""
    front = frontmatter.split(text)
    lines = text.split("\n")
    found = outline(front.body, front.body_line)
    headings = [heading for heading in found.headings if not heading.underlined]
    groups = [heading for heading in headings if heading.title.startswith(_GROUP)] if archived else []
    parents = Parents(headings, dividers=groups)
    candidates = _possible_entries(headings[1:] if has_title else headings)
    level = _entry_level(candidates)
    if level == BULLET_LEVEL:
        parts = _bullets(found, headings, lines, parents)
    else:
        starts = [heading for heading in candidates if heading.level == level]
        stops = [heading.line for heading in headings if heading.level <= level]
        parts = sections(starts, lines, stops=stops, parents=parents)
    return LogDocument(
        path=path,
        role="entries",
        entries=tuple(_entry(path, section, lines, archived=archived) for section in parts),
        links=() if archived else tuple(found.links),
        ignores=ignores(found),
        is_archive=archived,
        level=level,
    )


def _entry(path: str, section: Section, lines: list[str], *, archived: bool) -> Entry:
    replaced_by = _replacement(section, lines, archived=archived)
    written_date = _DATE.search(section.title)
    return Entry(
        path=path,
        line=section.line,
        end=section.end,
        title=_DATE_BEFORE_TITLE.sub("", unstyled(section.title)),
        type="decision" if "decision" in path.lower() else "learning",
        shape=section.shape,
        key=section.key,
        parent=section.parent,
        created=date_or_none(written_date[0]) if written_date else None,
        lifecycle=lifecycle_from(superseded=replaced_by is not None, archived=archived),
        superseded_by=replaced_by or "",
    )


def _replacement(section: Section, lines: list[str], *, archived: bool) -> str | None:
    """Return what replaced an entry: None if nothing did, and "" if it does not say what."""
    for line in section.body(lines):
        if superseded := _SUPERSEDED.match(line[:_LONGEST_STATUS_LINE]):
            return (superseded["by"] or "").strip("*~. ")
    if archived and section.parent.startswith(_GROUP):
        return section.parent.removeprefix(_GROUP)
    return None


def _bullets(found: Outline, headings: list[Heading], lines: list[str], parents: Parents) -> list[Section]:
    """Return a section for each bullet, but for those that point to side files."""
    topics_line = next((heading.line for heading in headings if heading.title == "Topics"), len(lines) + 1)
    keys = UniqueKeys()
    bullets = []
    for first, last in found.items:
        if first >= topics_line and "-topics/" in lines[first - 1]:
            continue
        title = item_text(lines[first - 1])
        parent = parents.title_above(first)
        bullets.append(
            Section(level=BULLET_LEVEL, title=title, line=first, end=last, key=keys.key_for(title), parent=parent)
        )
    return bullets


def _possible_entries(headings: list[Heading]) -> list[Heading]:
    """Return the headings that are not about the log itself, such as its contents or a template."""
    return [heading for heading in headings if not _NOT_AN_ENTRY.match(unstyled(heading.title))]


def _entry_level(headings: list[Heading]) -> int:
    """Return the level at which entries stand: below any title or categories, above any repeated field names."""
    titles_at: dict[int, list[str]] = {}
    for heading in headings:
        titles_at.setdefault(heading.level, []).append(heading.title.lower())
    if len(titles_at.get(1, ())) == 1:  # the file's title
        del titles_at[1]
    for level in sorted(titles_at):
        if not _are_categories(titles_at[level], below=titles_at.get(level + 1, [])):
            return level
    return BULLET_LEVEL


def _are_categories(titles: list[str], below: list[str]) -> bool:
    """Whether the headings of one level only sort the entries, which are the headings of the next."""
    are_field_names = len(set(below)) < _DISTINCT_SHARE * len(below)
    if len(below) <= len(titles) or are_field_names:
        return False
    if not _most(titles, _is_dated_or_numbered):
        return True
    # A dated heading may be a working session, with its lessons below it.
    are_bare_dates = all(_DATE.fullmatch(title.strip("[]")) for title in titles)
    return are_bare_dates or _most(below, _CALLED_AN_ENTRY.match)


def _is_dated_or_numbered(title: str) -> bool:
    return bool(_DATE.search(title) or _NUMBERED.match(title))


def _most(titles: list[str], passes: Callable[[str], object]) -> bool:
    """Whether more than half of the titles pass a test."""
    return sum(1 for title in titles if passes(title)) > len(titles) / 2
