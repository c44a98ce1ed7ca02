"""`fusty archive`: putting entries out of the agent's sight, each in its format's own way."""

from collections.abc import Sequence
from datetime import datetime

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.operations import entry_edits
from fusty.operations.named_entries import change_title


def draft_archiving(items: Sequence[EntryRef], now: datetime, *, successor: EntryRef | None = None) -> Draft:
    """Return a draft that archives the entries, noting in each the entry that supersedes it if there is one."""
    draft = Draft(change_title("Archive", items))
    for item in items:
        reference = entry_edits.editor_of(successor).reference_to(successor, item) if successor else ""
        entry_edits.archive(draft, item, now, reference)
    return draft
