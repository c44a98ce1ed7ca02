"""Moving a part to its side file, and leaving a pointer."""

import os
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats import FORMATS
from fusty.formats.editor import EntryError, Part
from fusty.formats.entry_ref import EntryRef
from fusty.operations.entry_edits import editor_of
from fusty.operations.privacy import keep_private
from fusty.operations.split import links
from fusty.operations.split.sections_move import SectionsMove, fitted
from fusty.system.locations import resolved
from fusty.text.markdown import last_filled, outline
from fusty.text.source import Source, count_lines, decode_text
from fusty.text.words import plural, shorten, slug

_POINTERS = ("themes", "topics")


def movable(item: EntryRef) -> bool:
    """Whether an entry may go to a side file."""
    entry = item.entry
    if item.document.is_archive or entry.is_file or entry.hidden or entry.title.lower() in _POINTERS:
        return False
    return editor_of(item).can_split(item)


def split(draft: Draft, part: Part, *, spared: Collection[Path] = ()) -> str:
    """Move a part to its side file and leave a pointer to it. Returns the side file's path in the root.

    An instruction file's twins get the same edit, apart from those that are `spared`.
    """
    members = sorted(part.members, key=lambda item: item.entry.line)
    part = replace(part, name=shorten(re.sub(r"[\[\]<>`*@]", "", part.name), 80) or "Other", members=tuple(members))
    first = members[0]
    editor = editor_of(first)
    layout = editor.side_file(part)
    if whole := next((item for item in members if item.entry.is_file), None):
        raise EntryError(whole, "is a whole file, so it cannot be split off", "Name its sections instead.")
    if any(not movable(item) or item.file != first.file for item in members):
        raise UsageError("a part must be entries or sections of one file that can be split")
    if part.paths and not editor.can_scope(first):
        raise UsageError("only an instruction file's sections can be scoped to paths")
    origin, source = draft.open(first.root, first.document)
    side = _side_path(draft, part, layout.folder)
    keep_private(draft, first, side)
    if editor.holds_instructions(first):
        SectionsMove(draft, part, side, in_place=not layout.pointer_heading).carry_out(layout.header, spared=spared)
    else:
        first_new_line = count_lines(decode_text(draft.content(side) or b"")) + 1
        editor.move_to_side_file(draft, members, side, fitted(layout.header, source))
        links.copy_definitions(draft, source, side)
        draft.rewrite(
            side, partial(links.rebased, origin=origin, side=side, top=origin.parent, first_line=first_new_line)
        )
    if layout.pointer_heading:
        home = draft.within(first.root, layout.pointer_file)
        if not draft.exists(home):
            draft.append(home, f"# {first.entry.type.title()}s")
        pointer = editor.pointer(part, side.stem, links.link_to(side, home))
        draft.rewrite(home, lambda source: _pointed(source, layout.pointer_heading, fitted(pointer, source)))
    if links.has_anchors_in_links(source.text):
        links.mend_anchors(draft, origin)
    return os.path.relpath(side, first.root.path)


def _side_path(draft: Draft, part: Part, folder: str) -> Path:
    """Return the file that a part asks for, which may exist, or else a new one in this folder."""
    first = part.members[0]
    if not part.to:
        return draft.unused_path(draft.within(first.root, os.path.join(folder, _file_name(part.name))))
    side = draft.within(first.root, part.to, first.root.boundary or first.root.path)
    if side.suffix != ".md" or resolved(side) == resolved(first.file):
        raise UsageError(f"`{part.to}` cannot be the side file", "Give `to` another file, ending in .md.")
    if part.paths and (draft.exists(side) or not side.is_relative_to(first.root.absolute(folder))):
        raise UsageError(f"`{part.to}` cannot be a path-scoped rule", f"Give `to` a new file in {folder}/.")
    return side


def _file_name(title: str) -> str:
    """Return a side file's name, avoiding those that would be taken for something else."""
    reserved = {name.lower() for found in FORMATS.values() for name in found.file_names().reserved} | {"readme.md"}
    stem = slug(title)
    return f"{stem}-notes.md" if f"{stem}.md" in reserved else f"{stem}.md"


def _pointed(source: Source, heading: str, pointer: str) -> Source:
    # Pointers usually end the file, and parsing a long log again for each of them would be slow.
    above_the_list = (line.strip() for line in reversed(source.lines) if line.strip() and not line.startswith("- "))
    if next(above_the_list, "") == f"## {heading}" and source.lines[-1].startswith("- "):
        return source.insert(len(source.lines) + 1, pointer)
    text = source.text
    found, lines = outline(text), text.split("\n")
    own = next((h.line for h in found.headings if h.level == 2 and h.title.lower() == heading.lower()), 0)
    if not own:
        return source.append(f"## {heading}\n\n{pointer}")
    end = next((h.line for h in found.headings if h.line > own), len(source.lines) + 1)
    last = last_filled(lines, own, end - 1)
    return source.insert(last + 1, pointer) if last > own else source.insert_block(last + 1, pointer)


class Saving(Struct, frozen=True):
    """The characters of a file that the agent loads, before and after a split."""

    file: Path
    before: int
    after: int


class DraftedSplit(Struct, frozen=True):
    """The edits of a split, and what they come to."""

    draft: Draft
    side_files: list[str]  # for each part in turn, a path in its root
    savings: list[Saving]


def draft_splitting(parts: Sequence[Part]) -> DraftedSplit:
    """Draft the move of each part to a side file, and measure what that saves."""
    moving = sum(len(part.members) for part in parts)
    is_sections = all(editor_of(part.members[0]).holds_instructions(part.members[0]) for part in parts)
    draft = Draft(f"Move {plural(moving, 'passage' if is_sections else 'entry')} to {plural(len(parts), 'side file')}")
    origins = dict.fromkeys(part.members[0].file for part in parts)
    side_files = [split(draft, part, spared=origins) for part in parts]
    savings = []
    for file in origins:
        before = decode_text(file.read_bytes())
        after = decode_text(draft.content(file) or b"")
        savings.append(Saving(file, before=len(before), after=len(after)))
    return DraftedSplit(draft, side_files, savings)
