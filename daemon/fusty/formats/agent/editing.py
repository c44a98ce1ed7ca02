"""Editing instruction files and memory. What is archived leaves the folders that an agent reads."""

import os
import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from posixpath import dirname, normpath
from urllib.parse import unquote

from msgspec.structs import replace

from fusty.agents.base import MEMORY_INDEX, SHARED_INSTRUCTIONS
from fusty.edits.draft import Draft
from fusty.formats.agent import layout, memory_merges, procedures, side_files
from fusty.formats.editor import EntryError, MergedEntry, Part, SideFile
from fusty.formats.entry_ref import EntryRef
from fusty.formats.parsed_root import ParsedRoot
from fusty.formats.shared import file_moves, item_edits, section_edits
from fusty.formats.shared.note_edits import NoteEditor, refuse_if_retired
from fusty.model import Document, Root, Shape
from fusty.text.frontmatter import scalar

# A section must name this many paths, all in one folder, to be taken for a rule about that folder.
_PATHS_FOR_A_SCOPE = 3


class AgentEditor(NoteEditor):
    """Archives sections to a dated file and whole files to a folder, and keeps a memory index in step."""

    def archive(self, draft: Draft, item: EntryRef, now: datetime, replaced_by: str) -> None:
        if item_edits.needs_context(item.entry):
            archive = _items_archive(item.root, item.entry.path, now.date())
            item_edits.archive_item(self, draft, item, archive, replaced_by)
            return
        if not item.entry.is_file:
            archive = _sections_archive(item.root, item.entry.path, now.date())
            section_edits.archive_section(self, draft, item, archive, replaced_by)
            return
        refuse_if_retired(item, replaced_by)
        file_moves.move_to_archive(draft, item, layout.archive_folder(item.root), replaced_by)
        _archive_index_lines(draft, item, now.date())

    def restore(self, draft: Draft, item: EntryRef) -> None:
        if not item.entry.is_file:
            item_edits.restore_item_or_section(self, draft, item)
        elif item.document.is_archive:
            home = file_moves.move_back(draft, item, layout.archive_folder(item.root))
            if index_line := _archived_index_line(item, home.name):
                item_edits.restore_item_or_section(self, draft, index_line)
        else:
            super().restore(draft, item)

    def move_root(self, draft: Draft, parsed: ParsedRoot, destination: Path) -> None:
        for document in parsed.live_documents():
            old, source = draft.open(parsed.root, document)
            new = Path(os.path.normpath(destination / document.path))
            if document.path == MEMORY_INDEX and draft.exists(new):
                draft.append(new, source)
                draft.delete(old)
            elif draft.exists(new) and draft.content(new) == draft.content(old):
                draft.delete(old)
            else:
                draft.move(old, draft.unused_path(new))

    def merge_archive(self, item: EntryRef, today: date) -> str:
        if item.document not in item.parsed.mergeable_files():
            remedy = "Only memories that are files of their own are merged. Edit this one instead."
            raise EntryError(item, "cannot be consolidated", remedy)
        return layout.archive_folder(item.root)

    def merge(self, draft: Draft, merged: MergedEntry, now: datetime) -> None:
        memory_merges.merge_memories(self, draft, merged, now)

    def can_split(self, item: EntryRef) -> bool:
        is_pointer = item.entry.shape is Shape.BULLET and item.entry.parent == "Topics"
        return not is_pointer and not _is_procedure(item)

    def can_verify(self, item: EntryRef) -> bool:
        return super().can_verify(item) and not _is_procedure(item)

    def holds_instructions(self, item: EntryRef) -> bool:
        return item.document.role == "instructions"

    def side_file(self, part: Part) -> SideFile:
        first = part.members[0]
        path = first.entry.path
        if first.document.role == "memory":
            header = f"---\nname: {scalar(part.name)}\ndescription: {scalar(part.summary)}\n---"
            return SideFile(folder=dirname(path), header=header, pointer_file=path)
        if part.paths and (rules := layout.scoped_rules()):
            folder = rules.user_folder if first.root.variant else rules.project_folder
            globs = "".join(f"  - {scalar(_escaped(first.root, glob))}\n" for glob in part.paths)
            return SideFile(folder=folder, header=f"---\npaths:\n{globs}---", pointer_file=path, pointer_heading="")
        return SideFile(folder=side_files.folder_for(first.reader, path), pointer_file=path, pointer_heading="")

    def move_to_side_file(self, draft: Draft, members: Sequence[EntryRef], side: Path, header: str) -> None:
        if any(item_edits.needs_context(item.entry) for item in members):
            item_edits.move_to_side_file(self, draft, members, side, header)
        else:
            super().move_to_side_file(draft, members, side, header)

    def can_scope(self, item: EntryRef) -> bool:
        return item.document.role != "memory"

    def suggested_scope(self, item: EntryRef) -> tuple[str, ...]:
        root, entry = item.root, item.entry
        rules = layout.scoped_rules()
        if not rules or root.variant or entry.path not in rules.split_from:
            return ()
        if os.path.lexists(root.path / SHARED_INSTRUCTIONS):  # other agents would not read the rule
            return ()
        if side_files.is_ignored(item.reader, rules.project_folder):
            return ()
        inside = item.paths_named_on(range(entry.line, entry.end + 1))
        folders = [dirname(path).lstrip("./") for path in inside if "/" in path]
        if len(folders) < _PATHS_FOR_A_SCOPE:
            return ()
        folder = os.path.commonpath(folders)
        # A rule for all of `src` would load for nearly every task, and so save nothing.
        return (f"{folder}/**",) if "/" in folder and os.path.isdir(root.path / folder) else ()


def _escaped(root: Root, glob: str) -> str:
    """Return a glob with the brackets escaped that are part of a real name, as in `app/[locale]/**`."""
    names = glob.split("/")
    written = []
    for depth, name in enumerate(names, 1):
        is_real = os.path.lexists(root.path.joinpath(*names[:depth]))
        written.append(re.sub(r"[][]", r"\\\g<0>", name) if is_real else name)
    return "/".join(written)


def _is_procedure(item: EntryRef) -> bool:
    """Whether an entry is a whole skill, command or subagent, whose place and header its agent depends on."""
    return item.entry.is_file and procedures.parser_for(item.root, item.entry.path) is not None


def _sections_archive(root: Root, origin: str, today: date) -> str:
    """Return the path of today's archive for sections of the file at `origin`."""
    flat = file_moves.unhidden(origin).replace("/", "-")
    return f"{layout.archive_folder(root)}/{layout.SECTIONS_PREFIX}{today}-{flat}"


def _items_archive(root: Root, origin: str, today: date) -> str:
    """Return the path of today's archive for bullets that stood under a category in the file at `origin`."""
    return _sections_archive(root, f"items/{origin}", today)


def _archive_index_lines(draft: Draft, memory: EntryRef, today: date) -> None:
    """Archive the lines of a memory's index that link to it and to nothing else."""
    index_path = os.path.join(dirname(memory.entry.path), MEMORY_INDEX)
    index = next((document for document in memory.parsed.documents if document.path == index_path), None)
    if index is None:
        return
    for line in _lines_linking_only_to(index, memory):
        path, source = draft.open(memory.root, index)
        draft.replace_lines(path, line, line)
        block = replace(source, lines=source.between(line, line))
        entry = index.entry_at(line)
        if entry and entry.line == line and item_edits.needs_context(entry):
            archive = draft.within(memory.root, _items_archive(memory.root, index_path, today))
            item_edits.append_item(draft, archive, entry, block)
        else:
            archive = draft.within(memory.root, _sections_archive(memory.root, index_path, today))
            draft.append(archive, block, section_edits.archive_header(index_path))


def _lines_linking_only_to(index: Document, memory: EntryRef) -> list[int]:
    lines = memory.reader.derived_from(index, "lines by only target", partial(_lines_by_only_target, index))
    spellings = {memory.entry.path, memory.entry.path.removesuffix(".md")}
    return sorted(line for path in spellings for line in lines.get(path, ()))


def _lines_by_only_target(index: Document) -> dict[str, list[int]]:
    """Return the lines of an index that have one link each, by the path that it leads to."""
    lines: dict[str, list[int]] = {}
    for link in index.lone_links():
        target = normpath(os.path.join(dirname(index.path), unquote(link.target)))
        lines.setdefault(target, []).append(link.line)
    return lines


def _archived_index_line(memory: EntryRef, file_name: str) -> EntryRef | None:
    """Return the index line that was archived along with a memory, if there is one."""
    for document in memory.parsed.documents:
        if document.is_archive and document.path.endswith(MEMORY_INDEX):
            for entry in document.entries:
                if f"({file_name})" in entry.title:
                    return replace(memory, document=document, entry=entry)
    return None
