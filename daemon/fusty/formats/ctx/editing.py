"""Editing a ctx folder as ctx itself would: dated archives, theme files, and index tables that stay true."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import zip_longest
from posixpath import basename

from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.formats.ctx import CONSTITUTION, TASKS, CtxRoot, index_table
from fusty.formats.ctx.parsing import CtxDocument
from fusty.formats.editor import Editor, EntryError, MergedEntry, Part, SideFile, SpentEntry
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared import merges, section_edits
from fusty.model import Entry, Shape, SpentRule
from fusty.reading.reader import Reader
from fusty.settings.schema import Limits
from fusty.text.markdown import item_text, outline
from fusty.text.source import Source, decode_text
from fusty.text.words import shorten

# The types of the entries that only `compact` makes.
_TASK = "task"
_EMPTY_SECTION = "empty"
_TASK_TITLE_WIDTH = 120


class CtxEditor(Editor):
    """Archives, restores, splits, merges and compacts the entries of a ctx folder."""

    keeps_rules_apart = True
    limits_sections = True

    def after_edit(self, source: Source) -> Source:
        return index_table.reindexed(source)

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        archive = section_edits.dated_archive(section_edits.flat_stem(item.entry.path), now.date(), replaced_by)
        section_edits.archive_section(self, draft, item, archive, replaced_by)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        origin = section_edits.origin_of(draft, item, usual=item.root.file or _main_file(item.entry))
        home = draft.within(item.root, origin)
        is_dated = bool(item.entry.name)
        if is_dated and draft.exists(home):
            draft.rewrite_together(home, index_table.with_entries, section_edits.cut_for(self, draft, item, home))
        else:
            section_edits.restore_section(self, draft, item, origin)

    def unhide(self, draft: Draft, item: EntryRef) -> None:
        draft.rewrite_together(item.file, index_table.with_entries, self.cut(draft, item))

    def reindex(self, draft: Draft, parsed: ParsedRoot, paths: Sequence[str], limits: Limits, today: date) -> None:
        for document in _files_of(parsed):
            if document.index and document.path in paths:
                path, _ = draft.open(parsed.root, document)
                draft.rewrite_last(path, self.after_edit)

    def can_split(self, item: EntryRef) -> bool:
        return basename(item.entry.path) != CONSTITUTION

    def holds_instructions(self, item: EntryRef) -> bool:
        return item.entry.type == "convention"

    def side_file(self, part: Part) -> SideFile:
        entry = part.members[0].entry
        return SideFile(
            folder=f"{entry.type}s", header=f"# {part.name}", pointer_file=_main_file(entry), pointer_heading="Themes"
        )

    def pointer(self, part: Part, stem: str, link: str) -> str:
        return f"- {stem} — {part.description} → [{stem}]({link})"

    def once_split(self, parsed: ParsedRoot) -> ParsedRoot:
        if not isinstance(parsed, CtxRoot):
            return parsed
        return replace(parsed, themed=frozenset(parsed.files), is_being_split=True)

    def merge_archive(self, item: EntryRef, today: date) -> str:
        if item.document.role != "entries":
            raise EntryError(item, "is no learning or decision, so it cannot be consolidated", "Edit it yourself.")
        return merges.archive_of_merges(f"{item.entry.type}s", today)

    def merge(self, draft: Draft, merged: MergedEntry, now: datetime) -> None:
        text = merges.section_text(f"## [{now:%Y-%m-%d-%H%M%S}] {merged.title} (consolidated)", merged)
        top = next(entry for entry in merged.members[0].document.entries if not entry.hidden)
        merges.put_in_place(self, draft, merged, text, top.line, now.date())

    def spent_entries(self, parsed: ParsedRoot, reader: Reader) -> Iterator[SpentEntry]:
        for document in _files_of(parsed):
            text = decode_text(reader.read(document.path) or b"")
            for task in _finished_tasks(document, text):
                yield SpentEntry(EntryRef(parsed, reader, document, task), "is finished", SpentRule.FINISHED_TASK)
            if document.path not in (TASKS, CONSTITUTION):
                for section in _empty_sections(document, text):
                    item = EntryRef(parsed, reader, document, section)
                    yield SpentEntry(item, "is an empty section", SpentRule.EMPTY_SECTION)

    def compact(self, draft: Draft, item: EntryRef, now: datetime) -> None:
        block = draft.cut(item.root, item.document, item.entry)
        if item.entry.type == _TASK:  # an empty section has nothing to keep
            archive = draft.within(item.root, f"archive/tasks-{now:%Y-%m-%d}.md")
            draft.append(archive, block, f"# Archived Tasks - {now:%Y-%m-%d}")


def _files_of(parsed: ParsedRoot) -> list[CtxDocument]:
    return list(parsed.files.values()) if isinstance(parsed, CtxRoot) else []


def _main_file(entry: Entry) -> str:
    """Return the file that holds entries of this one's type, such as LEARNINGS.md for a learning."""
    return f"{entry.type.upper()}S.md"


def _finished_tasks(document: CtxDocument, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    for first, last in document.finished:
        title = item_text(lines[first - 1]).removeprefix("[x] ")
        yield Entry(
            path=document.path,
            line=first,
            end=last,
            title=shorten(title, _TASK_TITLE_WIDTH),
            type=_TASK,
            shape=Shape.BULLET,
            key=f"{title}:{first}",
        )


def _empty_sections(document: CtxDocument, text: str) -> Iterator[Entry]:
    """Return the second-level headings that have neither text nor subsections below them."""
    lines = text.split("\n")
    headings = [heading for heading in outline(text).headings if not heading.underlined]
    for heading, following in zip_longest(headings, headings[1:]):
        has_subsection = following is not None and following.level > 2
        if heading.level != 2 or heading.line == document.themes_line or has_subsection:
            continue
        last = following.line - 1 if following else document.lines
        has_text = any(line.strip() for line in lines[heading.line : last])
        if not has_text and not _is_in_dated_entry(document, heading.line):
            yield Entry(
                path=document.path,
                line=heading.line,
                end=last,
                title=heading.title,
                type=_EMPTY_SECTION,
                shape=Shape.SECTION,
                key=f"{heading.title}:{heading.line}",
            )


def _is_in_dated_entry(document: CtxDocument, line: int) -> bool:
    """Whether a heading is a dated entry's own, whose title may be all there was to say, or lies inside one."""
    dated = (entry for entry in document.entries if entry.name)
    return any(entry.line == line or entry.line < line < entry.end for entry in dated)
