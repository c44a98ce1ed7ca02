"""Editing Markdown notes: through their front matter, or by moving them where an agent would ignore that."""

import os
from datetime import datetime

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.formats.markdown.dialects import ADR, dialect_of
from fusty.formats.shared import file_moves
from fusty.formats.shared.note_edits import NoteEditor


class MarkdownEditor(NoteEditor):
    """Archives, restores and verifies notes, as their dialect needs."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        if folder := dialect_of(item.root).archive_folder:
            file_moves.move_to_archive(draft, item, folder, replaced_by)
        else:
            super().archive(draft, item, now, replaced_by)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        if item.document.is_archive:
            file_moves.move_back(draft, item, dialect_of(item.root).archive_folder)
        else:
            super().restore(draft, item)

    def reference_to(self, target: EntryRef, source: EntryRef) -> str:
        if dialect_of(target.root) is ADR:  # a record's id is fusty's own, and other tools would not know it
            return os.path.relpath(target.file, source.file.parent)
        return super().reference_to(target, source)
