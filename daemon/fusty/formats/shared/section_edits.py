"""Archiving and restoring entries that are sections or bullets of a file."""

import re
from datetime import date
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.formats.editor import Editor, EntryError
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.outbound_links import rebased
from fusty.text.source import Source

_ORIGIN = re.compile(r"# Archived from (.+)")
_POINTER_HEADINGS = ("## themes", "## topics")


def archive_header(origin: str) -> str:
    """Return the first line of an archive, from which a restore learns where its entries came from."""
    return f"# Archived from {origin}"


def flat_stem(path: str) -> str:
    """Return a file's path as a single lower-case name with no suffix."""
    return re.sub(r"\W+", "-", path.lower().removesuffix(".md"))


def dated_archive(stem: str, today: date, replaced_by: str) -> str:
    """Return the path of today's archive in the root's `archive/` folder."""
    fate = "superseded" if replaced_by else "archived"
    return f"archive/{stem}-{fate}-{today}.md"


def cut_for(editor: Editor, draft: Draft, item: EntryRef, destination: Path) -> Source:
    """Take an entry out of its file, and return its lines with their links rebased for an archive or their home."""
    block = editor.cut(draft, item)
    if item.document.role == "memory":  # an index line is found again by the file that it names
        return block
    return rebased(draft, block, origin=item.file, destination=destination)


def archive_section(editor: Editor, draft: Draft, item: EntryRef, archive: str, replaced_by: str) -> None:
    """Move an entry to the end of the archive at this path in its root."""
    block = cut_for(editor, draft, item, draft.within(item.root, archive))
    if replaced_by and item.document.role == "entries":
        block = block.insert_block(1, f"## Group: {replaced_by}")
    elif replaced_by:
        draft.notes.append("A section has nowhere to record what replaced it, so it is simply archived.")
    draft.append(draft.within(item.root, archive), block, archive_header(item.entry.path))


def origin_of(draft: Draft, item: EntryRef, usual: str) -> str:
    """Return the file that an archived entry came from: the one that its archive names, or else the usual one."""
    if not item.document.is_archive:
        raise superseded_in_place(item)
    draft.open(item.root, item.document)
    first_line = item.file_lines()[0].strip()
    named = _ORIGIN.fullmatch(first_line)
    # The heading is the repository's text, so it may name only a file that the root really has.
    if named and any(document.path == named[1] for document in item.parsed.live_documents()):
        return named[1]
    if not usual:
        raise EntryError(item, "came from a file that is gone", "Copy it back by hand.")
    return usual


def superseded_in_place(item: EntryRef) -> EntryError:
    """Return the refusal to restore an entry that never left its file."""
    return EntryError(item, "is marked superseded in its own text", "Edit that line.")


def restore_section(editor: Editor, draft: Draft, item: EntryRef, origin: str) -> None:
    """Move an archived entry to the end of the file at this path, above any list of side files."""
    home = draft.within(item.root, origin)
    block = cut_for(editor, draft, item, home)
    if draft.exists(home):
        draft.rewrite_together(home, _with_sections, block)
    else:
        draft.append(home, block)


def _with_sections(blocks: list[Source], source: Source) -> Source:
    return source.insert_blocks(end_of_entries(source), (block.lines for block in blocks))


def end_of_entries(source: Source) -> int:
    """Return the line below a file's entries: that of its list of side files, or else one past its last."""
    for number, line in enumerate(source.lines, 1):
        if line.strip().lower() in _POINTER_HEADINGS:
            return number
    return len(source.lines) + 1
