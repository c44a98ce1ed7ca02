"""Dividing a file into its entries: where each ends, its key, and the heading that it stands under."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from msgspec import Struct

from fusty.model import Problem, Shape, malformed
from fusty.text.markdown import Heading, Outline, item_text, last_filled

BULLET_LEVEL = 0  # the level of a `Heading` that stands for a bullet
ROW_LEVEL = -1  # the level of a `Section` that is a table's row
_FENCES = ("```", "~~~")


class Section(Struct, frozen=True, gc=False):
    """The lines from a heading or a bullet to the end of what belongs to it."""

    level: int
    title: str
    line: int
    end: int
    key: str
    parent: str
    name: str = ""  # the id that a row has in a cell of its own

    @property
    def shape(self) -> Shape:
        """The shape of the entry that it makes."""
        if self.level == ROW_LEVEL:
            return Shape.ROW
        return Shape.BULLET if self.level == BULLET_LEVEL else Shape.SECTION

    def body(self, lines: list[str]) -> list[str]:
        """Return those of its file's lines that belong to it, without the first."""
        return lines[self.line : self.end]


class UniqueKeys:
    """Makes the keys of one file's entries from their titles, so that an edit elsewhere changes none."""

    def __init__(self) -> None:
        self._times_seen: dict[str, int] = {}

    def key_for(self, title: str) -> str:
        """Return the title itself the first time, and then `title #2` and so on."""
        times = self._times_seen.get(title, 0) + 1
        self._times_seen[title] = times
        return title if times == 1 else f"{title} #{times}"


class Parents:
    """Says which of a file's headings an entry stands under.

    A divider, such as an archive's `## Group:`, heads all entries down to the next divider, whatever their level.
    """

    def __init__(self, headings: Iterable[Heading], dividers: Sequence[Heading] = ()) -> None:
        self._dividers = dividers
        self._headings = _without_file_title([heading for heading in headings if not heading.underlined])
        self._above_level: dict[int, list[Heading]] = {BULLET_LEVEL: self._headings}

    def title_above(self, line: int, level: int = BULLET_LEVEL) -> str:
        """Return the title of the parent of an entry on this line, or "" if it has none.

        That is the nearest heading of a lower level, and for an entry without a heading the nearest of any.
        """
        if level not in self._above_level:
            self._above_level[level] = [heading for heading in self._headings if heading.level < level]
        parent = _last_before(self._dividers, line) or _last_before(self._above_level[level], line)
        return parent.title if parent else ""


def _without_file_title(headings: list[Heading]) -> list[Heading]:
    """Return the headings without the first, if that is the only one of level 1."""
    if not headings:
        return []
    first, *others = headings
    is_title = first.level == 1 and all(heading.level > 1 for heading in others)
    return others if is_title else headings


def _last_before(headings: Sequence[Heading], line: int) -> Heading | None:
    if not headings:
        return None
    count = bisect_left(headings, line, key=lambda heading: heading.line)
    return headings[count - 1] if count else None


def bullet_heading(lines: list[str], line: int) -> Heading:
    """Return the bullet on this line as a heading, so that it can start a section."""
    return Heading(level=BULLET_LEVEL, title=item_text(lines[line - 1]), line=line)


def sections(
    starts: Iterable[Heading], lines: list[str], *, stops: Iterable[int] = (), parents: Parents | None = None
) -> list[Section]:
    """Return a section for each start, in order. It runs up to the next start, or to a line among `stops`."""
    starts = sorted(starts, key=lambda heading: heading.line)
    boundaries = sorted({*(heading.line for heading in starts), *stops, len(lines) + 1})
    keys = UniqueKeys()
    result = []
    for heading in starts:
        next_boundary = boundaries[bisect_right(boundaries, heading.line)]
        section = Section(
            level=heading.level,
            title=heading.title,
            line=heading.line,
            end=last_filled(lines, heading.line, next_boundary - 1),
            key=keys.key_for(heading.title),
            parent=parents.title_above(heading.line, heading.level) if parents else "",
        )
        result.append(section)
    return result


def unclosed_fence(path: str, lines: list[str], found: Outline, header: re.Pattern[str]) -> list[Problem]:
    """Return a problem if a fence that is never closed turns entries, known by their `header`, into code."""
    if not found.code:
        return []
    first, last = found.code[-1]
    is_fenced = lines[first - 1].startswith(_FENCES)
    is_closed = last > first and lines[last - 1].lstrip().startswith(_FENCES)
    if not is_fenced or is_closed or not any(header.match(line) for line in lines[first:last]):
        return []
    return [malformed(path, first, "a code fence is never closed, so it hides the entries below", "Close it.")]
