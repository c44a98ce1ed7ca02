"""Editing Pyrite's entries, through their front matter. A collection is plain YAML and has none."""

from datetime import datetime

from fusty.edits.draft import Draft
from fusty.formats.editor import EntryError
from fusty.formats.entry_ref import EntryRef
from fusty.formats.pyrite.parsing import COLLECTION
from fusty.formats.shared.note_edits import NoteEditor

_STILL_FOUND = (
    "Pyrite's own search still returns a superseded entry. It hides only those archived without `--superseded-by`."
)


class PyriteEditor(NoteEditor):
    """Archives, restores and verifies any entry but a collection."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        if _is_collection(item):
            raise EntryError(item, "cannot be archived", "It is a collection: archive its entries instead.")
        super().archive(draft, item, now, replaced_by)
        if replaced_by and _STILL_FOUND not in draft.notes:
            draft.notes.append(_STILL_FOUND)

    def restore(self, draft: Draft, item: EntryRef) -> None:
        if _is_collection(item):
            raise EntryError(item, "cannot be restored", "It is a collection: edit its YAML.")
        super().restore(draft, item)

    def can_verify(self, item: EntryRef) -> bool:
        return not _is_collection(item)


def _is_collection(item: EntryRef) -> bool:
    return item.entry.path.endswith(COLLECTION)
