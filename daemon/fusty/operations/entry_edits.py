"""Archiving, restoring and verifying one entry: what holds for every format, before its own editor takes over."""

from datetime import date, datetime

from fusty.edits.draft import Draft
from fusty.formats import format_of
from fusty.formats.editor import Editor, EntryError
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared import inbound_links
from fusty.operations.privacy import keep_private


def editor_of(item: EntryRef) -> Editor:
    """Return the editor of an entry's format."""
    return format_of(item.root).editor()


def archive(draft: Draft, item: EntryRef, now: datetime, replaced_by: str = "") -> None:
    """Archive an entry in its format's own way, noting what replaced it if anything did."""
    if item.document.is_archive:
        raise EntryError(item, f"is already {item.entry.lifecycle}")
    if item.entry.hidden:
        raise EntryError(item, "cannot be archived", "Move it out of hiding first: `fusty fix`.")
    on_one_line = " ".join(replaced_by.split())
    known = draft.file_count
    editor_of(item).archive(draft, item, now, on_one_line)
    inbound_links.follow_move(draft, item)
    for path in draft.paths_after(known):
        if draft.exists(path) and not path.exists():
            keep_private(draft, item, path)


def restore(draft: Draft, item: EntryRef) -> None:
    """Bring back an archived or superseded entry in its format's own way."""
    if item.entry.lifecycle == "active":
        raise EntryError(item, "is not archived")
    editor_of(item).restore(draft, item)
    inbound_links.follow_move(draft, item)


def verify(draft: Draft, item: EntryRef, today: date) -> None:
    """Record, in its format's own way, that an entry still holds."""
    editor_of(item).verify(draft, item, today)
