"""Moving bullets and table rows together with what gives them meaning: their category and their table's header."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.formats.editor import Editor
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.headings import intended_headings
from fusty.formats.shared.items import ITEMS_MARK, NO_CATEGORY
from fusty.formats.shared.section_edits import archive_header, cut_for, end_of_entries, origin_of, restore_section
from fusty.model import Entry, Shape
from fusty.text import frontmatter
from fusty.text.markdown import Span, last_filled, outline
from fusty.text.source import Source
from fusty.text.tables import Table, cells, tables


class _Page(Struct, frozen=True):
    """The headings, lists and tables of a file that is being edited."""

    lines: list[str]
    categories: list[tuple[str, Span]]  # each heading's title, with its lines down to the next heading
    items: list[Span]
    tables: list[Table]

    @classmethod
    def of(cls, source: Source) -> "_Page":
        text = source.text
        front = frontmatter.split(text)
        lines = text.split("\n")
        found = outline(front.body, front.body_line)
        headings = intended_headings(found, lines)
        ends = [heading.line - 1 for heading in headings[1:]] + [len(source.lines)]
        categories = [(heading.title, (heading.line, end)) for heading, end in zip(headings, ends, strict=False)]
        return cls(lines=lines, categories=categories, items=found.items, tables=tables(lines, found))

    def category(self, title: str) -> Span | None:
        return next((span for found, span in self.categories if found == title), None)


class _Returning(Struct, frozen=True):
    """An item that is being restored."""

    lines: tuple[str, ...]
    header: tuple[str, ...]  # of its table
    category: str


class _Place(NamedTuple):
    """The line above which an item goes."""

    line: int
    is_apart: bool  # no list or table ends there, so it starts one


def needs_context(entry: Entry) -> bool:
    """Whether an entry would lose its meaning or its place if its own lines were all that moved."""
    return entry.shape is Shape.ROW or (entry.shape is Shape.BULLET and bool(entry.parent))


def archive_item(editor: Editor, draft: Draft, item: EntryRef, archive: str, replaced_by: str) -> None:
    """Move an item to the end of the archive at this path in its root, which holds nothing but items."""
    header = _table_header(draft, item)
    block = cut_for(editor, draft, item, draft.within(item.root, archive)).insert(1, header)
    if replaced_by and item.document.role != "entries":
        draft.notes.append("A bullet has nowhere to record what replaced it, so it is simply archived.")
        replaced_by = ""
    append_item(draft, draft.within(item.root, archive), item.entry, block, replaced_by)


def append_item(draft: Draft, archive: Path, entry: Entry, block: Source, replaced_by: str = "") -> None:
    """Add an item's lines to an archive of items, below the name of its category."""
    block = block.insert_block(1, f"### {entry.parent or NO_CATEGORY}")
    if replaced_by:
        block = block.insert_block(1, f"## Group: {replaced_by}")
    draft.append(archive, block, f"{archive_header(entry.path)}\n\n{ITEMS_MARK}")


def restore_item_or_section(editor: Editor, draft: Draft, item: EntryRef) -> None:
    """Put an archived bullet, row or section back in the file that it came from."""
    origin = origin_of(draft, item, usual=item.root.file)
    if needs_context(item.entry):
        _restore_item(editor, draft, item, origin)
    else:
        restore_section(editor, draft, item, origin)


def _restore_item(editor: Editor, draft: Draft, item: EntryRef, origin: str) -> None:
    """Move an archived item back to the end of its table or its category, making either anew if it is gone."""
    home = draft.within(item.root, origin)
    header = _table_header(draft, item)
    block = cut_for(editor, draft, item, home)
    if not draft.exists(home):
        draft.create(home, replace(block, lines=()).encode())
    # The archive of a merge heads its originals with what replaced them, which is no category of theirs.
    category = "" if item.entry.parent.startswith("Group: ") else item.entry.parent
    draft.rewrite_together(home, _with_items, _Returning(block.lines, header, category))


def move_to_side_file(editor: Editor, draft: Draft, members: Sequence[EntryRef], side: Path, header: str) -> None:
    """Move entries of one file to a new side file, with the headings and table headers that they stand under."""
    header = f"{header}\n\n{ITEMS_MARK}"
    for (category, table_header), alike in groupby(members, key=partial(_context, draft)):
        blocks = [editor.cut(draft, item) for item in alike]
        block = replace(blocks[0], lines=()).insert(1, [line for each in blocks for line in each.lines])
        block = block.insert(1, table_header)
        draft.append(side, block.insert_block(1, f"## {category}") if category else block, header)
    drop_emptied_categories(draft, members)


def drop_emptied_categories(draft: Draft, members: Sequence[EntryRef]) -> None:
    """Take out the headings under which these entries, which are leaving one file, were all that stood."""
    categories = {item.entry.parent for item in members}
    draft.rewrite_together(members[0].file, _without_emptied, categories)


def _context(draft: Draft, item: EntryRef) -> tuple[str, tuple[str, ...]]:
    """Return the category and the table header that must move with an entry."""
    category = item.entry.parent if needs_context(item.entry) else ""
    return category, _table_header(draft, item)


def _table_header(draft: Draft, item: EntryRef) -> tuple[str, ...]:
    """Return the two lines at the top of a row's table, and none for any other entry."""
    if item.entry.shape is not Shape.ROW:
        return ()
    _, source = draft.open(item.root, item.document)
    found = item.reader.derived_from(item.document, "tables", lambda: _Page.of(source).tables)
    table = next(table for table in found if item.entry.line in table.rows)
    return source.between(table.line, table.line + 1)


def _with_items(items: list[_Returning], source: Source) -> Source:
    """Return a file with each item at the end of its own table or list. A category that is gone is made anew."""
    alike: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for item in items:
        alike.setdefault((item.header, item.category), []).extend(item.lines)
    groups = [_Returning(tuple(lines), header, category) for (header, category), lines in alike.items()]
    page = _Page.of(source)
    places = {group: _place_for(group, page, source) for group in groups}
    placed = sorted((place, order, group) for order, (group, place) in enumerate(places.items()) if place)
    # From the bottom up, so that each place is still where it was found.
    for place, _, group in reversed(placed):
        source = _inserted(group, place, source)
    for group in groups:
        if not places[group]:
            source = _under_new_category(group, source)
    return source


def _place_for(item: _Returning, page: _Page, source: Source) -> _Place | None:
    """Return where an item belongs, or None if its category is gone."""
    span = page.category(item.category) if item.category else (1, end_of_entries(source) - 1)
    if span is None:
        return None
    first, last = span
    if item.header:
        columns = cells(replace(source, lines=item.header).text.partition("\n")[0])
        ends = [table.end for table in page.tables if table.columns == columns and first <= table.line <= last]
    else:
        ends = [end for line, end in page.items if first <= line <= last]
    if ends:
        return _Place(ends[-1] + 1, is_apart=False)
    return _Place(last_filled(page.lines, first, last) + 1, is_apart=True)


def _inserted(item: _Returning, place: _Place, source: Source) -> Source:
    if place.is_apart:
        return source.insert_block(place.line, [*item.header, *item.lines])
    return source.insert(place.line, item.lines)


def _under_new_category(item: _Returning, source: Source) -> Source:
    """Return a file with an item under its category, which is made unless that has just been done for another."""
    if place := _place_for(item, _Page.of(source), source):
        return _inserted(item, place, source)
    block = replace(source, lines=()).insert(1, [*item.header, *item.lines]).insert_block(1, f"## {item.category}")
    return source.insert_block(end_of_entries(source), block.lines)


def _without_emptied(rounds: list[set[str]], source: Source) -> Source:
    """Return a file without those of these headings that have nothing below them, since the agent still loads them.

    A heading stays in a round if a subheading follows it that no earlier round took out.
    """
    page = _Page.of(source)
    blank: dict[str, list[Span]] = {}
    for title, (first, last) in page.categories:
        if not any(line.strip() for line in page.lines[first:last]):
            blank.setdefault(title, []).append((first, last))
    gone: dict[int, int] = {}  # the last line of each category that is taken out, by its first
    for titles in rounds:
        spans = [span for title in titles for span in blank.get(title, ())]
        gone |= {first: last for first, last in spans if not _has_subheading(page.lines, first, last, gone)}
    return source.spliced((first, last, ()) for first, last in sorted(gone.items()))


def _has_subheading(lines: list[str], first: int, last: int, gone: dict[int, int]) -> bool:
    """Whether the next heading that is left after line `last` is of a deeper level than the one on line `first`."""
    while last + 1 in gone:
        last = gone[last + 1]
    hashes = lines[first - 1].split()[0]
    return last < len(lines) and lines[last].startswith(f"{hashes}#")
