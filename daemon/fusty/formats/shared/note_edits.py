"""Archiving, restoring and verifying entries that are whole files, by changing their front matter."""

from datetime import date, datetime

from fusty.edits.draft import Draft
from fusty.formats.editor import Editor, EntryError
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.notes import REPLACED_BY
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.source import Source


class NoteEditor(Editor):
    """Edits entries that are whole files. An archived one stays where it is, and says so in its `lifecycle`."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        refuse_if_retired(item, replaced_by)
        path, _ = draft.open(item.root, item.document)
        lifecycle = "superseded" if replaced_by else "archived"
        draft.rewrite(path, lambda source: set_field(source, "lifecycle", lifecycle))
        if replaced_by:
            draft.rewrite(path, lambda source: set_field(source, REPLACED_BY, scalar(replaced_by)))

    def restore(self, draft: Draft, item: EntryRef) -> None:
        path, _ = draft.open(item.root, item.document)
        draft.rewrite(path, lambda source: _reactivated(source, item.entry.status))

    def can_verify(self, item: EntryRef) -> bool:
        return item.entry.is_file

    def verify(self, draft: Draft, item: EntryRef, today: date) -> None:
        if not self.can_verify(item):
            remedy = "Only lessons, and entries that are whole files, are verified."
            raise EntryError(item, "has no date to stamp", remedy)
        path, _ = draft.open(item.root, item.document)
        draft.rewrite(path, lambda source: set_field(source, "last_verified", str(today)))


def refuse_if_retired(item: EntryRef, replaced_by: str) -> None:
    """Refuse to archive a file that already says it is not active, unless that would add what replaced it."""
    if item.entry.is_file and item.entry.lifecycle != "active" and not replaced_by:
        raise EntryError(item, f"is already {item.entry.lifecycle}")


def _reactivated(source: Source, status: str) -> Source:
    source = frontmatter.without(source, "lifecycle", REPLACED_BY)
    # Left alone, such a status would still make it count as retired.
    if status in ("archived", "superseded"):
        return set_field(source, "lifecycle", "active")
    return source
