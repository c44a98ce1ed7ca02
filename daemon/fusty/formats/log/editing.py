"""Editing a log: its archives go in `archive/` and its side files in `NAME-topics/`, both beside it."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.formats.editor import Editor, EntryError, MergedEntry, Part, SideFile
from fusty.formats.entry_ref import EntryRef
from fusty.formats.log import stem, topic_folder
from fusty.formats.shared import item_edits, merges, section_edits
from fusty.model import Shape


class LogEditor(Editor):
    """Archives, restores, splits and merges the entries of a log."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        is_topic = item.entry.path != item.root.file
        own = section_edits.flat_stem(item.entry.path)
        # Only an archive whose name starts with the log's own is found again.
        name = stem(item.root)
        if is_topic:
            name = own if own.startswith(f"{name}-") else f"{name}-{own.lstrip('-')}"
        if item_edits.needs_context(item.entry):
            archive = section_edits.dated_archive(f"{name}-items", now.date(), replaced_by)
            item_edits.archive_item(self, draft, item, archive, replaced_by)
        else:
            archive = section_edits.dated_archive(name, now.date(), replaced_by)
            section_edits.archive_section(self, draft, item, archive, replaced_by)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        item_edits.restore_item_or_section(self, draft, item)

    def can_split(self, item: EntryRef) -> bool:
        return True

    def side_file(self, part: Part) -> SideFile:
        root = part.members[0].root
        return SideFile(folder=topic_folder(root), header=f"# {part.name}", pointer_file=root.file)

    def move_to_side_file(self, draft: Draft, members: Sequence[EntryRef], side: Path, header: str) -> None:
        if any(item_edits.needs_context(item.entry) for item in members):
            item_edits.move_to_side_file(self, draft, members, side, header)
        else:
            super().move_to_side_file(draft, members, side, header)
            first = members[0]
            has_categories = len({entry.parent for entry in first.document.entries}) > 1
            # A heading goes only if its words go on as the side file's title.
            if has_categories and all(header == f"# {item.entry.parent}" for item in members):
                item_edits.drop_emptied_categories(draft, members)

    def merge_archive(self, item: EntryRef, today: date) -> str:
        if item.entry.shape is Shape.ROW:
            raise EntryError(item, "is a table's row, and rows cannot be consolidated", "Edit the table yourself.")
        return merges.archive_of_merges(stem(item.root), today)

    def merge(self, draft: Draft, merged: MergedEntry, now: datetime) -> None:
        model = merges.newest(merged)
        merges.put_in_place(self, draft, merged, merges.text_like(model, merged), model.entry.line, now.date())
