"""`fusty verify`: recording that entries still hold."""

from collections.abc import Sequence
from datetime import date

from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.operations import entry_edits
from fusty.operations.named_entries import change_title


def guidance_for(items: Sequence[EntryRef]) -> list[str]:
    """Return the lines that say what the entries' roots ask of each of their types, to verify them against."""
    roots_by_type = {item.entry.type: item.parsed for item in items}
    return [line for entry_type, parsed in roots_by_type.items() for line in parsed.guidance(entry_type)]


def draft_verifying(items: Sequence[EntryRef], today: date) -> Draft:
    """Return a draft that stamps the day on each entry, or renews it if it is a lesson."""
    draft = Draft(change_title("Verify", items))
    for item in items:
        entry_edits.verify(draft, item, today)
    return draft
