"""Editing an ARIA folder outside an audit. `archiving.py` and `reindexing.py` do the work, for audits too."""

from collections.abc import Sequence
from datetime import date, datetime

from fusty.edits.draft import Draft
from fusty.formats.aria import archiving
from fusty.formats.aria.layout import Pointer
from fusty.formats.aria.reindexing import reindex
from fusty.formats.aria.root import AriaRoot
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared.note_edits import NoteEditor, refuse_if_retired
from fusty.formats.shared.section_edits import superseded_in_place
from fusty.settings.schema import Limits


class AriaEditor(NoteEditor):
    """Archives and restores notes, ideas and backlog entries as ARIA does, and rebuilds its index."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        refuse_if_retired(item, replaced_by)
        if replaced_by:
            archiving.put_away(draft, item, now, Pointer.SUPERSEDED_BY, replaced_by)
        else:
            archiving.put_away(draft, item, now, Pointer.DISMISSAL_REASON, "archived")

    def restore(self, draft: Draft, item: EntryRef) -> None:
        if item.document.is_archive:
            archiving.restore(draft, item)
        elif item.entry.is_file:
            super().restore(draft, item)
        else:
            raise superseded_in_place(item)

    def reindex(self, draft: Draft, parsed: ParsedRoot, paths: Sequence[str], limits: Limits, today: date) -> None:
        if isinstance(parsed, AriaRoot):
            reindex(draft, parsed, limits, today)
