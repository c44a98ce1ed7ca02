"""Moving notes, ideas and backlog entries to ARIA's archive, and back."""

import os
from datetime import date, datetime
from pathlib import Path
from posixpath import basename

from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats.aria import archive_records, layout
from fusty.formats.aria.layout import BacklogKind, Pointer
from fusty.formats.aria.root import AriaRoot
from fusty.formats.entry_ref import EntryRef
from fusty.model import Root
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.source import Source
from fusty.text.words import shorten

_ORIGIN_KEY = "archived-from"
_REASON_WIDTH = 120
_ALL_REASONS_WIDTH = 2000


def put_away(draft: Draft, item: EntryRef, now: datetime, pointer: Pointer, outcome: str) -> None:
    """Archive an entry with its outcome: under the pointer's key for a file, and as the reason for a backlog entry."""
    if not item.entry.is_file:
        clear_backlog_entry(draft, item, now, outcome)
        return
    today = now.date()
    file, _ = draft.open(item.root, item.document)
    archived = draft.unused_path(draft.within(item.root, f"{archive_records.audit_folder(today)}/{file.name}"))
    draft.move(file, archived)
    draft.rewrite(archived, lambda source: set_field(source, pointer, scalar(outcome)))
    if item.entry.type == "idea":
        assert isinstance(item.parsed, AriaRoot)
        archive_records.add_to_manifest(draft, item.parsed, archived.name, pointer, outcome, today)
    else:
        draft.rewrite(archived, lambda source: set_field(source, _ORIGIN_KEY, scalar(item.entry.path)))


def clear_backlog_entry(draft: Draft, item: EntryRef, now: datetime, reason: str) -> None:
    """Move an entry to the file of those that were cleared from its backlog at this time."""
    kind = basename(item.entry.path).partition("-")[0]
    file = draft.within(item.root, f"archive/{layout.CLEARED_PREFIX}{kind}-{now:%Y-%m-%d-%H%M%S}.md")
    header = f"---\narchived_at: {now:%Y-%m-%dT%H:%M:%S}\nsource_backlog: {item.entry.path}\n---"
    draft.append(file, draft.cut(item.root, item.document, item.entry), header)
    created = item.entry.created or now.date()
    draft.rewrite(file, lambda source: _with_one_more_entry(source, created, reason))


def _with_one_more_entry(source: Source, created: date, reason: str) -> Source:
    """Return a file of cleared entries whose front matter takes in another: its date, its reason and the count."""
    fields = frontmatter.split(source.text).fields
    latest = max(fields.text("cleared_through_date"), str(created))
    reasons = [*fields.text("reason").split("; "), shorten(reason, _REASON_WIDTH)]
    distinct_reasons = "; ".join(dict.fromkeys(text for text in reasons if text))
    count = int(fields.text("entry_count") or 0) + 1
    source = set_field(source, "cleared_through_date", scalar(latest))
    source = set_field(source, "reason", scalar(shorten(distinct_reasons, _ALL_REASONS_WIDTH)))
    return set_field(source, "entry_count", str(count))


def add_to_backlog(draft: Draft, root: Root, kind: BacklogKind, entry: str | Source) -> None:
    """Add an entry at the end of a backlog. A missing backlog is not made, since ARIA has a template for it."""
    file = draft.within(root, layout.BACKLOGS[kind])
    if not draft.exists(file):
        raise FustyError("this backlog is missing", "Run ARIA's /setup, which repairs the folder.", path=file)
    draft.append(file, entry)


def restore(draft: Draft, item: EntryRef) -> None:
    """Move an archived entry back to where it came from."""
    file, source = draft.open(item.root, item.document)
    if item.entry.is_file:
        restored = draft.unused_path(draft.within(item.root, _origin_of(item, source)))
        draft.move(file, restored)
        draft.rewrite(restored, lambda moved: frontmatter.without(moved, *Pointer, _ORIGIN_KEY))
    else:
        kind = _backlog_of(file)
        add_to_backlog(draft, item.root, kind, draft.cut(item.root, item.document, item.entry))


def _origin_of(item: EntryRef, source: Source) -> str:
    """Return the path that an archived file says it had, if a note may be there, or else the usual one for its type."""
    origin = os.path.normpath(frontmatter.split(source.text).fields.text("archived_from"))
    if layout.is_in_note_folder(origin) and origin.endswith(".md"):
        return origin
    folder = layout.IDEAS if item.entry.type == "idea" else "references"
    return f"{folder}/{item.file.name}"


def _backlog_of(cleared_file: Path) -> BacklogKind:
    for kind in layout.BACKLOGS:
        if kind == layout.cleared_from(cleared_file.name):
            return kind
    raise FustyError("its name does not say which backlog it came from", "Copy it back by hand.", path=cleared_file)
