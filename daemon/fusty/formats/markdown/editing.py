"""Editing Markdown notes: through their front matter, or by moving them where an agent would ignore that."""

import os
from collections.abc import Callable
from datetime import date, datetime
from functools import partial

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.formats.markdown import devt_edits
from fusty.formats.markdown.dialects import ADR, DEVT, dialect_of
from fusty.formats.shared import file_moves
from fusty.formats.shared.note_edits import NoteEditor, refuse_if_retired
from fusty.text.source import Source


class MarkdownEditor(NoteEditor):
    """Archives, restores and verifies notes, as their dialect needs."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        if dialect_of(item.root) is DEVT:
            refuse_if_retired(item, replaced_by)
            _rewrite(draft, item, partial(devt_edits.retired, now=now, replaced_by=replaced_by))
        elif folder := dialect_of(item.root).archive_folder:
            file_moves.move_to_archive(draft, item, folder, replaced_by)
        else:
            super().archive(draft, item, now, replaced_by)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        if item.document.is_archive:
            file_moves.move_back(draft, item, dialect_of(item.root).archive_folder)
        elif dialect_of(item.root) is DEVT:
            _rewrite(draft, item, devt_edits.reactivated)
        else:
            super().restore(draft, item)

    def verify(self, draft: Draft, item: EntryRef, today: date) -> None:
        if dialect_of(item.root) is DEVT:
            _rewrite(draft, item, partial(devt_edits.verified, today=today))
        else:
            super().verify(draft, item, today)

    def reference_to(self, target: EntryRef, source: EntryRef) -> str:
        if dialect_of(target.root) is ADR:  # a record's id is fusty's own, and other tools would not know it
            return os.path.relpath(target.file, source.file.parent)
        return super().reference_to(target, source)


def _rewrite(draft: Draft, item: EntryRef, edit: Callable[[Source], Source]) -> None:
    path, _ = draft.open(item.root, item.document)
    draft.rewrite(path, edit)
