"""`fusty purge`: deleting entries, and removing their text or any other from all that fusty has stored, for good."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft, Plan
from fusty.edits.swap import kept_beside
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.entry_ref import EntryRef
from fusty.operations.changing import Changer
from fusty.operations.entry_edits import editor_of
from fusty.operations.named_entries import catalogue_for
from fusty.operations.traces import Traces, erase, find_traces, holds_any
from fusty.projects.overlap import owns_its_folder
from fusty.text.source import decode_text

_SHORTEST_TEXT = 4
# A shorter line of a deleted entry is too common to be sought in the backups.
_SHORTEST_TELLING_LINE = 12


class Request(Struct, frozen=True):
    """What the person wants gone."""

    names: Sequence[str]  # of entries and files
    texts: set[str]  # each a single line


class Deletion(Struct, frozen=True):
    """A file or an entry that a purge deletes."""

    description: str
    text: str


class Purge(Struct, frozen=True, kw_only=True):
    """All that a purge would do, for the person to approve."""

    plan: Plan
    deletions: list[Deletion]
    sought: set[str]  # the texts, and the lines that only the deleted entries have
    traces: Traces
    still_in: list[Path]  # knowledge files that keep one of the texts, and would be backed up again
    kept_versions: list[Path]  # left by a change for the person to merge, and holding some of what is sought


def request_for(names: Sequence[str], texts: Sequence[str]) -> Request:
    """Return the request, refusing an empty one and any text so short that it would be found everywhere."""
    lines = {line.strip() for text in texts for line in text.splitlines() if line.strip()}
    if not (names or lines) or any(len(line) < _SHORTEST_TEXT for line in lines):
        raise UsageError(f"name an entry, or give --text of at least {_SHORTEST_TEXT} characters")
    return Request(names, lines)


def prepare(changer: Changer, request: Request, *, dry_run: bool) -> Purge:
    """Work out what the purge would delete, and where fusty has stored that text."""
    catalogue = catalogue_for(changer, request.names)
    draft = Draft("Purge")
    deletions = [_delete(draft, catalogue, name) for name in request.names]
    plan = changer.plan(draft)
    remaining = _remaining_texts(draft, catalogue)
    sought = request.texts | _telling_lines(deletions, kept="\n".join(remaining.values()))
    if not dry_run:
        changer.refresh()
    return Purge(
        plan=plan,
        deletions=deletions,
        sought=sought,
        traces=find_traces(changer.session.locations, sought, _deleted_files(plan)),
        still_in=[file for file, content in remaining.items() if any(text in content for text in request.texts)],
        kept_versions=[file for file in kept_beside(remaining) if holds_any(file.read_bytes(), sought)],
    )


def carry_out(changer: Changer, purge: Purge) -> None:
    """Delete the entries with no journal, and erase every trace."""
    session = changer.session
    with changer.executor.lock():
        changer.executor.execute_without_journal(purge.plan)
        # This backs up what was just deleted, so the traces are sought afresh after it.
        changer.refresh()
        traces = find_traces(session.locations, purge.sought, _deleted_files(purge.plan))
        erase(session.locations, traces, purge.sought)
    # Erasing blanks the stored findings of every scope.
    changer.refresh(record.scope for record in session.records())


def _delete(draft: Draft, catalogue: Catalogue, name: str) -> Deletion:
    """Add to the draft the deletion of the file or entry with this name."""
    file = Path(os.path.normpath(catalogue.folder / name))
    for snapshot in catalogue.snapshots():
        if file.is_file() and _owns(snapshot, file):
            data = draft.delete(draft.within(snapshot.root, str(file)))
            return Deletion(f"the file {name}", decode_text(data))
    return _delete_entry(draft, catalogue.find(name))


def _delete_entry(draft: Draft, item: EntryRef) -> Deletion:
    entry = item.entry
    if entry.is_file:
        path, _ = draft.open(item.root, item.document)
        return Deletion(f"the file {entry.path}", decode_text(draft.delete(path)))
    editor_of(item).cut(draft, item)
    return Deletion(f'the entry "{entry.title}" in {entry.path}', f"{entry.title}\n{item.text()}")


def _owns(snapshot: Snapshot, file: Path) -> bool:
    """Whether the file belongs to this root: any file in a folder of its own, or one that it reads in a shared one."""
    root = snapshot.root
    if not file.is_relative_to(root.path):
        return False
    if not owns_its_folder(root):
        return any(root.absolute(document.path) == file for document in snapshot.parsed.documents)
    return True


def _remaining_texts(draft: Draft, catalogue: Catalogue) -> dict[Path, str]:
    """Return the text of every knowledge file as the draft would leave it."""
    remaining = {}
    for snapshot, document in catalogue.documents():
        file = snapshot.root.absolute(document.path)
        if file in draft.paths:
            remaining[file] = decode_text(draft.content(file) or b"")
        else:
            remaining[file] = snapshot.text_of(document.path)
    return remaining


def _telling_lines(deletions: Sequence[Deletion], *, kept: str) -> set[str]:
    """Return the deleted lines that are long enough to mean something, and that no remaining file has."""
    lines = {line.strip() for deletion in deletions for line in deletion.text.split("\n")}
    return {line for line in lines if len(line) >= _SHORTEST_TELLING_LINE and line not in kept}


def _deleted_files(plan: Plan) -> list[Path]:
    return [write.path for write in plan.writes if write.new is None]
