"""Parsing a log, which has an entry per heading, or else per bullet or table row."""

import re
from collections.abc import Callable
from functools import cached_property

from fusty.formats.log import categories, rows
from fusty.formats.log.categories import CALLED_AN_ENTRY, NUMBERED
from fusty.formats.shared import items
from fusty.formats.shared.former_entries import with_former_entries
from fusty.formats.shared.headings import hash_headings, intended_headings
from fusty.formats.shared.ignores import ignores
from fusty.formats.shared.items import DATE
from fusty.formats.shared.sections import BULLET_LEVEL, ROW_LEVEL, Parents, Section, sections
from fusty.model import Document, Entry, lifecycle_from
from fusty.text import frontmatter
from fusty.text.dates import date_or_none
from fusty.text.markdown import Heading, Outline, outline, unstyled
from fusty.text.patterns import lazy
from fusty.text.tables import Table, tables

_DATE_BEFORE_TITLE = lazy(r"^\[?\d{4}-\d\d-\d\d[\d-]*\]?[\s:—–-]*(?=\S)")
_STARTS_WITH_A_LINK = lazy(r"\W{0,6}(?:\d+[.)] )?\W{0,4}\[[^][]++\]\(")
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

    level: int = BULLET_LEVEL  # of the headings that are its entries or sort them
    pointer_lines: tuple[int, ...] = ()  # of the entries that start with a link, as those of an index do


def parse_log(path: str, text: str) -> LogDocument:
    """Parse a log itself."""
    return _parse(path, text, archived=False, has_title=False)


def parse_topic(path: str, text: str) -> LogDocument:
    """Parse a side file that was split from a log, or a topic file that it links to."""
    return _parse(path, text, archived=False, has_title=True)


def parse_archive(path: str, text: str) -> LogDocument:
    """Parse one of a log's archives."""
    return _parse(path, text, archived=True, has_title=True)


def _parse(path: str, text: str, *, archived: bool, has_title: bool) -> LogDocument:
    """Parse any of a log's files. With `has_title`, a first heading of level 1 is known to be no entry."""
    front = frontmatter.split(text)
    lines = text.split("\n")
    found = outline(front.body, front.body_line)
    headings = intended_headings(found, lines)
    page = _Page(lines, found, headings, archived=archived, has_title=has_title)
    parts = page.parts()
    document = LogDocument(
        path=path,
        role="entries",
        entries=tuple(page.entry(path, part) for part in parts),
        links=() if archived else tuple(found.links),
        ignores=ignores(found),
        is_archive=archived,
        level=page.level,
        pointer_lines=tuple(part.line for part in parts if _STARTS_WITH_A_LINK.match(lines[part.line - 1])),
    )
    with_hash = hash_headings(found)
    if with_hash != headings:
        page = _Page(lines, found, with_hash, archived=archived, has_title=has_title)
    if items.is_marked(found) or page.plain_parts == parts:
        return document
    return with_former_entries(document, [page.entry(path, part) for part in page.plain_parts])


class _Page:
    """One of a log's files, divided by a given list of its headings."""

    def __init__(
        self, lines: list[str], found: Outline, headings: list[Heading], *, archived: bool, has_title: bool
    ) -> None:
        self._lines = lines
        self._found = found
        self._headings = headings
        self._archived = archived
        groups = [heading for heading in headings if heading.title.startswith(_GROUP)] if archived else []
        self._groups = Parents((), dividers=groups)
        self._parents = Parents(headings, dividers=() if items.is_marked(found) else groups)
        skips_first = has_title and bool(headings) and headings[0].level == 1
        candidates = _possible_entries(headings[1:] if skips_first else headings)
        self.level = _entry_level(candidates)
        # A section for each heading of that level or, with none, for each bullet.
        self.plain_parts = self._sections(candidates) if self.level != BULLET_LEVEL else items.keyed(self._bullets())

    def parts(self) -> list[Section]:
        """Return the sections, bullets and rows that a person would count as its entries."""
        if items.is_marked(self._found):
            return self._marked_parts()
        if self._archived:  # what was archived as one entry stays one
            return self.plain_parts
        if self.level == BULLET_LEVEL:
            in_tables = self._rows(any_table=not self.plain_parts)
            return items.keyed(in_tables) if len(in_tables) > len(self.plain_parts) else self.plain_parts
        if not self._found.items and not self._tables:
            return self.plain_parts
        below = categories.entries_below(self.plain_parts, self._items(any_table=False))
        return self.plain_parts if below is None else items.keyed(below)

    def entry(self, path: str, part: Section) -> Entry:
        """Return the entry that a section, bullet or row makes."""
        if part.level == ROW_LEVEL:
            facts = rows.facts_of(self._lines[part.line - 1])
            created = facts.created
            replaced_by = facts.replaced_by
        else:
            written_date = DATE.search(part.title)
            created = date_or_none(written_date[0]) if written_date else None
            replaced_by = _replacement(part.body(self._lines))
        if replaced_by is None and (group := self._groups.title_above(part.line)):
            replaced_by = group.removeprefix(_GROUP)
        return Entry(
            path=path,
            line=part.line,
            end=part.end,
            title=_DATE_BEFORE_TITLE.sub("", unstyled(part.title)),
            type="decision" if "decision" in path.lower() else "learning",
            shape=part.shape,
            key=part.key,
            parent=part.parent,
            name=part.name,
            created=created,
            lifecycle=lifecycle_from(superseded=replaced_by is not None, archived=self._archived),
            superseded_by=replaced_by or "",
        )

    def _sections(self, candidates: list[Heading]) -> list[Section]:
        starts = [heading for heading in candidates if heading.level == self.level]
        stops = [heading.line for heading in self._headings if heading.level <= self.level]
        return sections(starts, self._lines, stops=stops, parents=self._parents)

    def _bullets(self) -> list[Section]:
        """Return the bullets, but for those that point to side files."""
        lines = self._lines
        topics_line = next((heading.line for heading in self._headings if heading.title == "Topics"), len(lines) + 1)
        found = items.bullets(self._found, lines, self._parents)
        return [bullet for bullet in found if bullet.line < topics_line or "-topics/" not in lines[bullet.line - 1]]

    def _rows(self, *, any_table: bool) -> list[Section]:
        wanted = [table for table in self._tables if any_table or rows.lists_entries(table, self._lines)]
        return [row for table in wanted for row in rows.rows_of(table, self._lines, self._parents)]

    @cached_property
    def _tables(self) -> list[Table]:
        return tables(self._lines, self._found)

    def _items(self, *, any_table: bool) -> items.Items:
        """Return the bullets and rows."""
        in_tables = self._rows(any_table=any_table)
        markup = items.comment_lines(self._found)
        for table in self._tables:
            if any_table or rows.lists_entries(table, self._lines):
                markup.update(range(table.line, table.end + 1))
        return items.Items(self._bullets() + in_tables, self._lines, self._headings, markup)

    def _marked_parts(self) -> list[Section]:
        """Return every item, and any section that is more than a heading over items."""
        listed = self._items(any_table=True)
        headed = [part for part in self.plain_parts if part.level != BULLET_LEVEL]
        whole = [part for part in headed if (body := listed.below(part)).prose and not body.is_list]
        inside = {item.line for part in whole for item in listed.below(part).items}
        return items.keyed(whole + [item for item in listed.all if item.line not in inside])


def _replacement(body: list[str]) -> str | None:
    """Return what replaced an entry: None if nothing did, and "" if it does not say what."""
    for line in body:
        if superseded := _SUPERSEDED.match(line[:_LONGEST_STATUS_LINE]):
            return (superseded["by"] or "").strip("*~. ")
    return None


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
    are_bare_dates = all(DATE.fullmatch(title.strip("[]")) for title in titles)
    return are_bare_dates or _most(below, CALLED_AN_ENTRY.match)


def _is_dated_or_numbered(title: str) -> bool:
    return bool(DATE.search(title) or NUMBERED.match(title))


def _most(titles: list[str], passes: Callable[[str], object]) -> bool:
    """Whether more than half of the titles pass a test."""
    return sum(1 for title in titles if passes(title)) > len(titles) / 2
