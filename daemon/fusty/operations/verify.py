"""`fusty verify`: recording that entries still hold."""

from collections.abc import Sequence
from datetime import date

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.formats.entry_ref import EntryRef
from fusty.operations import entry_edits
from fusty.operations.named_entries import change_title
from fusty.text.words import plural


def guidance_for(items: Sequence[EntryRef]) -> list[str]:
    """Return the lines that say what the entries' roots ask of each of their types, to verify them against."""
    roots_by_type = {item.entry.type: item.parsed for item in items}
    return [line for entry_type, parsed in roots_by_type.items() for line in parsed.guidance(entry_type)]


def evidence_for(catalogue: Catalogue, item: EntryRef) -> list[str]:
    """Return the lines that say how the paths that an entry's file names have changed since it last held."""
    snapshot = catalogue.snapshot_of(item)
    age = snapshot.age_of(item.document)
    changes = snapshot.changes_since(item.document, age)
    if not changes.commits:
        return []
    lines = [f"  - {path}: {plural(commits, 'commit')}" for path, commits in changes.by_path.items()]
    return [f"What {item.entry.path} names has changed since {age.evidence}:", *lines]


def draft_verifying(items: Sequence[EntryRef], today: date) -> Draft:
    """Return a draft that stamps the day on each entry, or renews it if it is a lesson."""
    draft = Draft(change_title("Verify", items))
    for item in items:
        entry_edits.verify(draft, item, today)
    return draft
