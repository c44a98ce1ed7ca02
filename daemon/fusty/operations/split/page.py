"""An instruction file as `split` sees it: sections within sections, made of passages that can be read alone."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec import Struct

from fusty.formats.shared.headings import intended_headings
from fusty.text import frontmatter
from fusty.text.markdown import Span, outline, without_markup
from fusty.text.patterns import lazy

_RULE = lazy(r" {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$")
_STEP = lazy(r"\s*\d+[.)]")
_LEADS_IN = lazy(r"(?:[:：][*_]*|^\*\*[^*]+\*\*)\s*$")
_LOOKS_BACK = lazy(r"(?i)\W*(?:this|these|that|those|it|they|then|otherwise|instead|also|or|but|so|both|why)\b")
# A longer list is too much to stand or fall as one with the line that leads it in.
_LONGEST_WHOLE_LIST = 4000


class Kind(Enum):
    """What a block is on the page."""

    TEXT = auto()
    BULLET = auto()
    STEP = auto()
    CODE = auto()
    TABLE = auto()


class Block(Struct, frozen=True):
    """A paragraph, a list item with all that is nested in it, a code block or a table."""

    kind: Kind
    first: int
    last: int


class Section(Struct, eq=False):
    """A heading and all below it. The file as a whole is one of level 0."""

    level: int
    title: str
    line: int
    body_line: int  # the first below its heading
    parent: "Section | None" = None
    own_end: int = 0  # its last line of text above any subsection
    end: int = 0
    children: list["Section"] = []
    passages: list[range] = []  # its own text, in pieces that each stay or move as one

    @property
    def lines(self) -> range:
        """All its lines, with its heading and its subsections."""
        return range(max(self.line, 1), self.end + 1)

    @property
    def own_lines(self) -> range:
        """Its lines between its heading and its subsections."""
        return range(self.body_line, self.own_end + 1)

    def with_descendants(self) -> Iterator["Section"]:
        """Yield it and every section within it, in the file's order."""
        yield self
        for child in self.children:
            yield from child.with_descendants()

    def ancestors(self) -> list["Section"]:
        """Return the sections that it lies in, the outermost first."""
        return [*self.parent.ancestors(), self.parent] if self.parent else []


class Page:
    """The structure of one file's text."""

    def __init__(self, text: str) -> None:
        front = frontmatter.split(text)
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")
        self.outline = outline(front.body, front.body_line)
        self.literal = self.outline.literal_lines()
        self.root = Section(level=0, title="", line=0, body_line=front.body_line)
        self.sections = self._read_headings()
        self.blocks: list[Block] = []
        self._item_ends = dict(self.outline.items)
        self._code_ends = dict(self.outline.code)
        starts = [section.line for section in self.sections[1:]]
        for section, next_line in zip(self.sections, [*starts, len(self.lines) + 1], strict=True):
            self._read_body(section, next_line)
        for section in reversed(self.sections):
            section.end = section.children[-1].end if section.children else section.own_end
        self._blocks_by_line = {block.first: block for block in self.blocks}

    def line(self, number: int) -> str:
        """Return a line, or "" for one that the file does not have."""
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    def text_of(self, numbers: Iterable[int]) -> str:
        """Return some lines as one text."""
        return "\n".join(map(self.line, numbers))

    def size(self, numbers: Iterable[int]) -> int:
        """Return how many characters some lines have."""
        return sum(len(self.line(number)) + 1 for number in numbers)

    def is_rule(self, number: int) -> bool:
        """Whether a line is `---` or the like."""
        return bool(_RULE.match(self.line(number))) and number not in self.literal

    def says_something(self, number: int) -> bool:
        """Whether a line is more than a blank or a rule."""
        return bool(self.line(number).strip()) and not self.is_rule(number)

    def is_whole_file(self, section: Section) -> bool:
        """Whether a section is the file itself, or all of it under its title."""
        return section is self.root or (section.level == 1 and self.root.children == [section])

    def around(self, first: int, last: int) -> Section:
        """Return the innermost section that takes in these lines."""
        section = self.section_from(first)
        while section.parent and section.end < last:
            section = section.parent
        return section

    def section_from(self, number: int) -> Section:
        """Return the last section that starts on or above a line."""
        return self.sections[bisect_right(self.sections, number, lo=1, key=lambda section: section.line) - 1]

    def sections_with(self, numbers: Iterable[int]) -> list[Section]:
        """Return the sections that have any of these lines, in the file's order."""
        innermost = {self.around(number, number) for number in numbers}
        holders = innermost.union(*(section.ancestors() for section in innermost))
        return sorted(holders, key=lambda section: section.line)

    def blocks_from(self, numbers: Iterable[int]) -> list[Block]:
        """Return the blocks that start on any of these lines."""
        return [self._blocks_by_line[number] for number in sorted(numbers) if number in self._blocks_by_line]

    def runs(self, numbers: Iterable[int]) -> list[Span]:
        """Return lines as stretches, each running on over the blanks and rules between them."""
        found: list[Span] = []
        for number in sorted(numbers):
            if found and not any(map(self.says_something, range(found[-1][1] + 1, number))):
                found[-1] = (found[-1][0], number)
            elif self.says_something(number):
                found.append((number, number))
        return [(first, self._last_text(first, last)) for first, last in found]

    def _last_text(self, first: int, last: int) -> int:
        return next((number for number in range(last, first, -1) if self.says_something(number)), first)

    def _read_headings(self) -> list[Section]:
        sections = [self.root]
        in_items = {number for first, last in self.outline.items for number in range(first + 1, last + 1)}
        for heading in intended_headings(self.outline, [*self.lines, ""]):
            if heading.line in in_items:
                continue
            before = sections[-1]
            parent = next(outer for outer in (before, *reversed(before.ancestors())) if outer.level < heading.level)
            height = 1 if self.line(heading.line).lstrip().startswith("#") else 2
            section = Section(heading.level, heading.title, heading.line, heading.line + height, parent)
            parent.children.append(section)
            sections.append(section)
        return sections

    def _read_body(self, section: Section, next_line: int) -> None:
        blocks = []
        number = section.body_line
        while number < next_line:
            if self.says_something(number):
                blocks.append(self._block_at(number, next_line))
                number = blocks[-1].last
            number += 1
        self.blocks += blocks
        section.own_end = blocks[-1].last if blocks else section.body_line - 1
        section.passages = self._passages(blocks)

    def _block_at(self, first: int, next_line: int) -> Block:
        if first in self._item_ends:
            kind = Kind.STEP if _STEP.match(self.line(first)) else Kind.BULLET
            return Block(kind, first, min(self._item_ends[first], next_line - 1))
        if first in self._code_ends:
            return Block(Kind.CODE, first, self._code_ends[first])
        last = first
        while last + 1 < next_line and self.line(last + 1).strip():
            if last + 1 in self._item_ends or last + 1 in self._code_ends:
                break
            last += 1
        is_table = first < last and self.line(last).lstrip().startswith("|")
        return Block(Kind.TABLE if is_table else Kind.TEXT, first, last)

    def _passages(self, blocks: list[Block]) -> list[range]:
        """Join the blocks that lean on each other: a list and its lead-in, numbered steps, code and its text."""
        groups: list[list[Block]] = []
        for block in blocks:
            if groups and self._belongs_to(groups[-1], block):
                groups[-1].append(block)
            else:
                groups.append([block])
        pieces = (piece for group in groups for piece in self._apart_if_long(group))
        return [range(piece[0].first, piece[-1].last + 1) for piece in pieces]

    def _belongs_to(self, group: list[Block], block: Block) -> bool:
        before = group[-1]
        if block.kind is Kind.CODE or (before.kind is Kind.TEXT and _LEADS_IN.search(self.line(before.last))):
            return True
        if block.kind is Kind.TEXT:
            return bool(_LOOKS_BACK.match(self.line(block.first)))
        if block.kind is Kind.STEP:
            return before.kind is Kind.TEXT or any(other.kind is Kind.STEP for other in group)
        if block.kind is Kind.BULLET and before.kind is Kind.BULLET:
            return group[0].kind is not Kind.BULLET
        return before.last + 1 == block.first

    def _apart_if_long(self, group: list[Block]) -> list[list[Block]]:
        is_list = all(block.kind is Kind.BULLET for block in group[1:])
        is_long = self.size(range(group[0].first, group[-1].last + 1)) > _LONGEST_WHOLE_LIST
        is_led_in = _LEADS_IN.search(self.line(group[0].last))
        return [[block] for block in group] if is_list and is_long and not is_led_in else [group]


def plain_title(title: str) -> str:
    """Return a heading without its markup, emoji and number, so that it is only words wherever it is put."""
    text = without_markup(title)
    return re.sub(r"^[^\w.\"'(]*(?:\d+(?:\.\d+)*[.)]\s+)?|[^\w.\"')）」』】?+#/]*$", "", text)
