"""`fusty restore`: bringing entries back from the archive. `restore_lost` brings text back from the backups."""

from collections.abc import Sequence

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.operations import entry_edits
from fusty.operations.named_entries import change_title


def draft_restoring(items: Sequence[EntryRef]) -> Draft:
    """Return a draft that makes the archived entries active again."""
    draft = Draft(change_title("Restore", items))
    for item in items:
        entry_edits.restore(draft, item)
    return draft
