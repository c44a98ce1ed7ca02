"""Moving a part to its side file, and leaving a pointer."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats import FORMATS
from fusty.formats.editor import EntryError, Part, SideFile
from fusty.formats.entry_ref import EntryRef
from fusty.formats.shared.item_edits import needs_context
from fusty.formats.shared.items import ITEMS_MARK
from fusty.operations.entry_edits import editor_of
from fusty.operations.privacy import keep_private
from fusty.operations.split import links, pointers
from fusty.operations.split.origin import Origin
from fusty.operations.split.sections_move import SectionsMove, fitted
from fusty.system.locations import resolved
from fusty.text.source import Source, count_lines, decode_text
from fusty.text.words import plural, shorten, slug

MOST_CHARACTERS = 40_000  # in one side file, which keeps it well under the limit for its size
_POINTERS = ("themes", "topics")


def movable(item: EntryRef) -> bool:
    """Whether an entry may go to a side file."""
    entry = item.entry
    if item.document.is_archive or entry.is_file or entry.hidden or entry.title.lower() in _POINTERS:
        return False
    return editor_of(item).can_split(item)


class Splitter:
    """Adds the moves of some parts to a draft. What takes a pass over a whole file is done once, by `finish`.

    An instruction file's twins get the same edits, apart from those that are `spared`.
    """

    def __init__(self, draft: Draft, *, spared: Collection[Path] = ()) -> None:
        self._draft = draft
        self._spared = spared
        self._sources: dict[Path, Source] = {}
        self._origins: dict[Path, Origin] = {}  # the instruction files among them
        self._pointers: dict[tuple[Path, str], list[pointers.Pointer]] = defaultdict(list)  # by file and heading

    def move(self, part: Part) -> str:
        """Move a part to its side file. Returns the side file's path in the root."""
        draft = self._draft
        part = _tidied(part)
        first = part.members[0]
        editor = editor_of(first)
        layout = editor.side_file(part)
        _require_movable(part)
        origin, source = draft.open(first.root, first.document)
        self._sources[origin] = source
        side = _side_path(draft, part, layout)
        keep_private(draft, first, side)
        if editor.holds_instructions(first):
            if origin not in self._origins:
                self._origins[origin] = Origin(first, source)
            sections_move = SectionsMove(draft, self._origins[origin], part, side, in_place=not layout.pointer_heading)
            sections_move.carry_out(layout.header, spared=self._spared)
        else:
            first_new_line = count_lines(decode_text(draft.content(side) or b"")) + 1
            editor.move_to_side_file(draft, part.members, side, fitted(layout.header, source))
            links.copy_definitions(draft, source, side)
            draft.rewrite(
                side, partial(links.rebased, origin=origin, side=side, top=origin.parent, first_line=first_new_line)
            )
        if layout.pointer_heading:
            home = draft.within(first.root, layout.pointer_file)
            if not draft.exists(home):
                draft.append(home, f"# {first.entry.type.title()}s")
            link = links.link_to(side, home)
            pointer = pointers.Pointer(part, link, text=editor.pointer(part, side.stem, link))
            self._pointers[home, layout.pointer_heading].append(pointer)
        return os.path.relpath(side, first.root.path)

    def finish(self) -> None:
        """List the pointers to the side files, and mend the links to the headings that have moved."""
        for (home, heading), listed in self._pointers.items():
            self._draft.rewrite(home, partial(pointers.with_pointers, heading=heading, pointers=listed))
        for origin, source in self._sources.items():
            if links.has_anchors_in_links(source.text):
                links.mend_anchors(self._draft, origin)


def _tidied(part: Part) -> Part:
    """Return a part with its members in the order of their file, and a name that can stand in a link."""
    members = sorted(part.members, key=lambda item: item.entry.line)
    return replace(part, name=shorten(re.sub(r"[\[\]<>`*@]", "", part.name), 80) or "Other", members=tuple(members))


def _require_movable(part: Part) -> None:
    first = part.members[0]
    if whole := next((item for item in part.members if item.entry.is_file), None):
        raise EntryError(whole, "is a whole file, so it cannot be split off", "Name its sections instead.")
    if any(not movable(item) or item.file != first.file for item in part.members):
        raise UsageError("a part must be entries or sections of one file that can be split")
    if part.paths and not editor_of(first).can_scope(first):
        raise UsageError("only an instruction file's sections can be scoped to paths")


def _side_path(draft: Draft, part: Part, layout: SideFile) -> Path:
    """Return the file that a part asks for, or the one that its theme already has, or else a new one."""
    first = part.members[0]
    folder = layout.folder
    if not part.to:
        usual = draft.within(first.root, os.path.join(folder, _file_name(part.name)))
        return usual if _can_extend(draft, part, layout, usual) else draft.unused_path(usual)
    side = draft.within(first.root, part.to, first.root.boundary or first.root.path)
    if side.suffix != ".md" or resolved(side) == resolved(first.file):
        raise UsageError(f"`{part.to}` cannot be the side file", "Give `to` another file, ending in .md.")
    if part.paths and (draft.exists(side) or not side.is_relative_to(first.root.absolute(folder))):
        raise UsageError(f"`{part.to}` cannot be a path-scoped rule", f"Give `to` a new file in {folder}/.")
    return side


def _can_extend(draft: Draft, part: Part, layout: SideFile, side: Path) -> bool:
    """Whether an earlier split made this file for entries like the part's, and it has room for them."""
    first = part.members[0]
    if not layout.pointer_heading or side == first.file or not side.is_file() or side.is_symlink():
        return False
    home = draft.within(first.root, layout.pointer_file)
    if not pointers.line_of_pointer(Source.of(draft.content(home) or b""), links.link_to(side, home)):
        return False
    text = decode_text(draft.content(side) or b"")
    is_same_shape = (ITEMS_MARK in text) == any(needs_context(item.entry) for item in part.members)
    return is_same_shape and len(text) + sum(len(item.text()) for item in part.members) <= MOST_CHARACTERS


def _file_name(title: str) -> str:
    """Return a side file's name, avoiding those that would be taken for something else."""
    reserved = {name.lower() for found in FORMATS.values() for name in found.file_names().reserved} | {"readme.md"}
    stem = slug(title)
    return f"{stem}-notes.md" if f"{stem}.md" in reserved else f"{stem}.md"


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
    splitter = Splitter(draft, spared=origins)
    side_files = [splitter.move(part) for part in parts]
    splitter.finish()
    savings = []
    for file in origins:
        before = decode_text(file.read_bytes())
        after = decode_text(draft.content(file) or b"")
        savings.append(Saving(file, before=len(before), after=len(after)))
    return DraftedSplit(draft, side_files, savings)
