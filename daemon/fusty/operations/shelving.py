"""Archiving, restoring and verifying one entry, each in its format's own way."""

import os
import re
from datetime import date, datetime
from functools import partial
from posixpath import basename, dirname

from msgspec.structs import replace

from fusty.catalogue import EntryRef, entries_in
from fusty.edits.draft import Draft
from fusty.errors import FustyError
from fusty.formats import log, markdown, notes, playbook
from fusty.formats.agent import layout
from fusty.formats.ctx import index_table
from fusty.formats.playbook import Lesson
from fusty.operations.aria import archive as aria_archive
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar, set_field
from fusty.text.source import Source

_ORIGIN = re.compile(r"# Archived from (.+)")


def _refuse(item: EntryRef, cause: str, remedy: str = "") -> FustyError:
    return FustyError(f'"{item.entry.title}" {cause}', remedy, path=item.file)


def archive(draft: Draft, item: EntryRef, now: datetime, replaced_by: str = "") -> None:
    root, entry = item.root, item.entry
    replaced_by = " ".join(replaced_by.split())
    if item.document.is_archive or (
        entry.lifecycle != "active" and entry.is_file and not replaced_by and root.variant not in markdown.ARCHIVES
    ):
        raise _refuse(item, f"is already {entry.lifecycle}")
    if root.format == "codemap" or entry.path.endswith(".yaml") or entry.hidden:
        raise _refuse(
            item, "cannot be archived", "Move it out of hiding first: `fusty review`." if entry.hidden else ""
        )
    path, _ = draft.open(root, item.document)
    if root.format == "aria":
        aria_archive.put_away(
            draft, item, now, "superseded-by" if replaced_by else "dismissal-reason", replaced_by or "archived"
        )
    elif isinstance(entry, Lesson):
        block = _cut_lesson(draft, item)
        if replaced_by:
            block = block.insert(len(block.lines) + 1, f"{entry.indent}superseded_by: {replaced_by}")
        draft.append(
            draft.within(root, playbook.archive_name(root)),
            block.insert(len(block.lines) + 1, "---"),
            "# Archived lessons\n\n---",
        )
    elif not entry.is_file:
        _archive_section(draft, item, now.date(), replaced_by)
    elif root.format == "agent" or root.variant in markdown.ARCHIVES:
        _move_aside(draft, item, now.date(), replaced_by)
    else:
        draft.change(path, lambda source: set_field(source, "lifecycle", "superseded" if replaced_by else "archived"))
        if replaced_by:
            draft.change(path, lambda source: set_field(source, notes.REPLACED_BY, scalar(replaced_by)))


def _cut_lesson(draft: Draft, item: EntryRef) -> Source:
    """With one of the separators around it, so that its neighbours are still parted by exactly one."""
    path, source = draft.open(item.root, item.document)
    first, last = item.entry.line, item.entry.end
    above = next((line.strip() for line in reversed(source.lines[: first - 1]) if line.strip()), "---")
    below = next((at for at in range(last, len(source.lines)) if source.lines[at].strip()), None)
    if above == "---" and below is not None and source.lines[below].strip() == "---":
        last = below + 1
    draft.edit(path, first, last)
    return replace(source, lines=source.between(first, item.entry.end))


def _visible(path: str) -> str:
    """Archives are found by a walk that skips hidden folders."""
    return re.sub(r"(^|/)\.", r"\1dot-", path)


def _archive_section(draft: Draft, item: EntryRef, today: date, replaced_by: str) -> None:
    root, entry = item.root, item.entry
    block, fate = draft.cut(item), "superseded" if replaced_by else "archived"
    if root.format == "agent":
        flat = _visible(entry.path).replace("/", "-")
        name = f"{layout.archive_folder(root)}/{layout.SECTIONS_PREFIX}{today}-{flat}"
    else:
        own = re.sub(r"\W+", "-", entry.path.lower().removesuffix(".md"))
        stem = own if root.format == "ctx" or own.startswith(log.stem(root)) else log.stem(root)
        name = f"archive/{stem}-{fate}-{today}.md"
    if replaced_by and item.document.role == "entries":
        block = block.insert_block(1, f"## Group: {replaced_by}")
    elif replaced_by:
        draft.notes.append("A section has nowhere to record what replaced it, so it is simply archived.")
    draft.append(draft.within(root, name), block, f"# Archived from {entry.path}")
    if root.format == "ctx":
        draft.change(item.file, index_table.reindexed)


def _shelf(item: EntryRef) -> str:
    return layout.archive_folder(item.root) if item.root.format == "agent" else markdown.ARCHIVES[item.root.variant]


def _move_aside(draft: Draft, item: EntryRef, today: date, replaced_by: str) -> None:
    """Its agent would ignore a `lifecycle` field, so the file leaves the folder that the agent reads."""
    shelved = draft.free(draft.within(item.root, f"{_shelf(item)}/{_visible(item.entry.path)}"))
    draft.move(item.file, shelved)
    if replaced_by:
        draft.change(shelved, lambda source: set_field(source, notes.REPLACED_BY, scalar(replaced_by)))
    index = os.path.join(dirname(item.entry.path), layout.MEMORY_INDEX)
    for document, link in item.snapshot.graph.inbound.get(item.entry.path, ()):
        path, source = draft.open(item.root, document)
        if document.path == index and sum(other.line == link.line for other in document.links) == 1:
            draft.edit(path, link.line, link.line)
            name = f"{_shelf(item)}/{layout.SECTIONS_PREFIX}{today}-{_visible(index).replace('/', '-')}"
            draft.append(
                draft.within(item.root, name),
                replace(source, lines=source.between(link.line, link.line)),
                f"# Archived from {index}",
            )


def restore(draft: Draft, item: EntryRef) -> None:
    root, entry = item.root, item.entry
    if entry.lifecycle == "active":
        raise _refuse(item, "is not archived")
    path, source = draft.open(root, item.document)
    if root.format == "aria" and item.document.is_archive:
        aria_archive.restore(draft, item)
    elif isinstance(entry, Lesson):
        block = _cut_lesson(draft, item)
        block = replace(
            block, lines=tuple(line for line in block.lines if not line.lstrip().startswith("superseded_by:"))
        )
        home = draft.within(root, root.file)
        if not draft.exists(home):
            draft.append(home, "# Learning Playbook")
        draft.change(home, lambda source: _with_lesson(source, block))
    elif not entry.is_file and item.document.is_archive:
        _restore_section(draft, item, source)
    elif not entry.is_file:
        raise _refuse(item, "is marked superseded in its own text", "Edit that line.")
    elif item.document.is_archive:
        own = re.sub(r"(^|/)dot-", r"\1.", entry.path.removeprefix(f"{_shelf(item)}/"))
        draft.move(path, home := draft.within(root, own))
        draft.change(home, lambda source: frontmatter.without(source, notes.REPLACED_BY))
        _restore_pointer(draft, item, basename(own))
    else:
        draft.change(path, lambda source: _reactivated(source, entry.status))


def _with_lesson(source: Source, block: Source) -> Source:
    """Above any archive section of the person's own."""
    headings = (number for number, line in enumerate(source.lines, 1) if re.match(r"#{1,2}\s+archive", line, re.I))
    at = next(headings, len(source.lines) + 1)
    parted = next((line.strip() for line in reversed(source.lines[: at - 1]) if line.strip()), "") == "---"
    return source.insert(at, [*([] if parted else ["---"]), *block.lines, "---"])


def _reactivated(source: Source, status: str) -> Source:
    source = frontmatter.without(source, "lifecycle", notes.REPLACED_BY)
    return set_field(source, "lifecycle", "active") if status in ("archived", "superseded") else source


def _restore_section(draft: Draft, item: EntryRef, archive: Source) -> None:
    root, entry = item.root, item.entry
    named = _ORIGIN.fullmatch(archive.text.partition("\n")[0].strip())
    usual = root.file or (f"{entry.type.upper()}S.md" if root.format == "ctx" else "")
    known = {document.path for document in item.snapshot.parsed.documents if not document.is_archive}
    # The heading is the repository's text, so it may name only a file that the root really has.
    if not (origin := named[1] if named and named[1] in known else usual):
        raise _refuse(item, "came from a file that is gone", "Copy it back by hand.")
    home, block = draft.within(root, origin), draft.cut(item)
    if root.format == "ctx" and entry.name and draft.exists(home):
        draft.change(home, partial(index_table.with_entry, block))
    elif draft.exists(home):
        draft.change(home, lambda source: source.insert_block(_above_pointers(source), block.lines))
    else:
        draft.append(home, block)


def _above_pointers(source: Source) -> int:
    lines = enumerate(source.lines, 1)
    return next((n for n, line in lines if line.strip().lower() in ("## themes", "## topics")), len(source.lines) + 1)


def _restore_pointer(draft: Draft, item: EntryRef, name: str) -> None:
    for document in item.snapshot.parsed.documents:
        if document.is_archive and document.path.endswith(layout.MEMORY_INDEX):
            for pointer in entries_in(item.scan, item.snapshot, document):
                if f"({name})" in pointer.entry.title:
                    _restore_section(draft, pointer, draft.open(item.root, document)[1])
                    return


def verify(draft: Draft, item: EntryRef, today: date) -> None:
    entry = item.entry
    path, source = draft.open(item.root, item.document)
    if isinstance(entry, Lesson):
        at = entry.renewed_line or entry.end + 1
        lead = (
            source.lines[at - 1].partition("renewed_at")[0]
            if entry.renewed_line and "renewed_at" in source.lines[at - 1]
            else entry.indent
        )
        draft.edit(path, at, entry.renewed_line or entry.end, f"{lead}renewed_at: {today}")
    elif not entry.is_file or item.root.format == "codemap" or entry.path.endswith(".yaml"):
        raise _refuse(item, "has no date to stamp", "Only lessons, and entries that are whole files, are verified.")
    else:
        draft.change(path, lambda source: set_field(source, "last_verified", str(today)))
