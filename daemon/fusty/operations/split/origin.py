"""An instruction file from which parts move, with what each of those moves needs to know about all of it."""

from collections import defaultdict
from functools import cached_property

from fusty.formats.entry_ref import EntryRef
from fusty.operations.split import links, referrers, staying
from fusty.operations.split.page import Kind, Page, Section
from fusty.operations.split.twins import Twin, twins_of
from fusty.text.markdown import Span
from fusty.text.source import Source


class Origin:
    """The file of an entry, read once however many parts leave it."""

    def __init__(self, item: EntryRef, source: Source) -> None:
        self._item = item
        self.source = source
        self.page = page = Page(source.text)
        self.definitions = links.definitions(page.text)
        self.definition_lines = set(self.definitions.values())
        self.bullet_starts = {block.first for block in page.blocks if block.kind is Kind.BULLET}
        self.own_ends = {section.own_end for section in page.sections}
        self.firm_lines = staying.firm_lines(page)
        self.import_lines = staying.import_lines(item)
        self.marked_lines = staying.marked_lines(page)
        tables = [(block.first, block.last) for block in page.blocks if block.kind is Kind.TABLE]
        self._whole_blocks: dict[int, list[Span]] = defaultdict(list)  # by each of their lines
        for first, last in (*page.outline.code, *page.outline.comments, *tables):
            for number in range(first, last + 1):
                self._whole_blocks[number].append((first, last))

    def block_cut_by(self, lines: set[int]) -> Span | None:
        """Return the first code block, comment or table of which these lines are only a part."""
        touched = {block for number in lines for block in self._whole_blocks.get(number, ())}
        cut = ((first, last) for first, last in touched if not lines.issuperset(range(first, last + 1)))
        return min(cut, default=None)

    @cached_property
    def twins(self) -> list[Twin]:
        """Its copies."""
        return list(twins_of(self.page, self._item))

    @cached_property
    def places_naming(self) -> dict[Section, list[str]]:
        """For each section that other files refer to, the FILE:LINE of each reference."""
        places: dict[Section, list[str]] = {}
        for reference in referrers.references(self.page, self._item):
            places.setdefault(reference.section, []).append(reference.place)
        return places
