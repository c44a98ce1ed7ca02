"""Moving lines out of an instruction file: the side file's text, and the pointer that takes their place."""

import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import filterfalse, pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.editor import Part
from fusty.formats.entry_ref import EntryRef
from fusty.operations.split import links, subjects
from fusty.operations.split.origin import Origin
from fusty.operations.split.page import Section, plain_title
from fusty.text.source import Source
from fusty.text.words import plural, shorten

_MOST_SUBHEADINGS_NAMED = 12
_PLACES_NAMED = 3
_TITLE_WIDTH = 60


class _Edit(Struct, frozen=True):
    """Lines to take out or, with `last` one less than `first`, the place for the pointer."""

    first: int
    last: int
    template: str = ""  # has {pointer} in it


class SectionsMove:
    """The move of one part. With `in_place`, its pointer stands where it stood, and otherwise in a list elsewhere."""

    def __init__(self, draft: Draft, origin: Origin, part: Part, side: Path, *, in_place: bool) -> None:
        self._draft = draft
        self._part = part
        self._side = side
        self._in_place = in_place
        self._item = part.members[0]
        self._origin = origin
        self._source = origin.source
        self._page = page = origin.page
        named = [number for member in part.members for number in range(member.entry.line, member.entry.end + 1)]
        self._lines = {number for first, last in page.runs(named) for number in range(first, last + 1)}
        self._require_whole_blocks(named)
        self._home = page.around(min(self._lines), max(self._lines))
        self._used = origin.definitions.keys() & links.labels_used(page.text_of(self._lines))
        self._sections = [section for section in page.sections_with(self._lines) if section.level >= self._home.level]

    def carry_out(self, header: str, *, spared: Collection[Path]) -> None:
        """Add the move to the draft, and the same edit to the file's twins, apart from those that are `spared`."""
        self._write_side_file(header)
        edits = list(self._edits())
        self._edit(self._item, edits)
        for twin in self._origin.twins if self._in_place else ():
            if twin.item.file in spared:
                continue
            if same_edits := _translated(edits, twin.lines):
                self._edit(twin.item, same_edits)
            else:
                self._note(
                    f'{twin.item.entry.path} is much like it, but differs in "{self._part.name}" and keeps that.'
                )
        self._warn()

    def _require_whole_blocks(self, named: list[int]) -> None:
        page = self._page
        if len(set(named)) < len(named):
            raise UsageError("some lines are named twice", "Name each entry once.", path=self._item.file)
        if not self._lines or min(self._lines) < page.root.body_line:
            raise UsageError("those lines are front matter, or a rule", "Name lines of its text.", path=self._item.file)
        if block := self._origin.block_cut_by(self._lines):
            first, last = block
            cause = "those lines cut through a code block, a comment or a table"
            raise UsageError(cause, f"Take all of lines {first}-{last}, or none.", path=self._item.file)

    def _write_side_file(self, header: str) -> None:
        blank = self._source.newline
        is_new = not self._draft.exists(self._side)
        blocks = [self._new_text(header)] if header and is_new else []
        sections = [section for section in self._sections if section.level]
        shift = 0
        if not header:
            blocks += self._opening(is_new)
            if sections[:1] == [self._home] and self._title_stands_for_home():
                sections = sections[1:]
            highest = 2 if self._page.is_whole_file(self._home) else min((each.level for each in sections), default=2)
            shift = (2 if is_new else 3) - max(highest, 2)
        with_heading = set(sections)
        for section in self._sections:
            if section in with_heading and not (header and self._page.is_whole_file(section)):
                blocks.append(self._heading(section, section.level + shift))
            blocks += self._own_text(section)
        definitions = sorted(self._origin.definitions[label] for label in self._used)
        blocks.append([self._source.lines[number - 1] for number in definitions])
        lines = [line for block in blocks if block for line in (*block, blank)][:-1]
        text = replace(self._source, lines=()).insert(1, lines)
        first_line = sum(len(block) + 1 for block in self._opening(is_new)) + 1 if not header else 1
        text = links.rebased(
            text, origin=self._item.file, side=self._side, top=self._item.root.path, first_line=first_line
        )
        self._draft.append(self._side, text)

    def _title_stands_for_home(self) -> bool:
        title = re.sub(r"\s*\(.*?\)", "", plain_title(self._home.title)).lower()
        is_same = re.sub(r"\s*\(.*?\)", "", self._part.name).lower().endswith(title)
        return is_same or self._home.line not in self._lines or self._page.is_whole_file(self._home)

    def _opening(self, is_new: bool) -> list[list[str]]:
        """Return a side file's title, and a line that says where its text belongs."""
        if not is_new:
            return [self._new_text(f"## {self._part.name}")]
        name = self._part.name
        home = self._home
        is_own_title = home.level and name in plain_title(home.title)
        title = self._heading(home, 1) if is_own_title else self._new_text(f"# {name}")
        around = [
            plain_title(outer.title) for outer in (*home.ancestors(), home) if not self._page.is_whole_file(outer)
        ]
        under = " > ".join(title for title in around if title not in name and name not in title)
        place = f"[{self._item.entry.path}]({links.link_to(self._item.file, self._side)})"
        return [title, self._new_text(f'Part of {place}, under "{under}".' if under else f"Part of {place}.")]

    def _heading(self, section: Section, level: int) -> list[str]:
        """Return a heading in its own words and bytes, at this level."""
        if level == section.level:
            return list(self._source.between(section.line, section.body_line - 1))
        words = self._source.lines[section.line - 1].lstrip().lstrip("#").lstrip(" \t")
        return [f"{'#' * min(level, 6)} {words}"]

    def _own_text(self, section: Section) -> list[list[str]]:
        """Return the blocks that move from between a heading and its subsections. Bullets stay one list."""
        page = self._page
        moving = self._lines.intersection(section.own_lines) - self._origin.definition_lines
        blocks: list[list[str]] = []
        for first, last in page.runs(moving):
            lines = self._source.between(first, last)
            if blocks and first in self._origin.bullet_starts and page.says_something(first - 1):
                blocks[-1] += lines
            else:
                blocks.append(list(lines))
        return blocks

    def _new_text(self, text: str) -> list[str]:
        return list(self._source.compose(fitted(text, self._source)))

    def _leaving(self) -> set[int]:
        """Return the lines that leave. A heading stays if any of its text does, or to hold the pointer."""
        definitions = self._origin.definition_lines
        leaving = self._lines - definitions
        for section in reversed(self._sections):
            below = (number for number in section.lines if number >= section.body_line and number not in definitions)
            keeps_text = any(self._page.says_something(number) and number not in leaving for number in below)
            if keeps_text or (self._in_place and section is self._home):
                leaving -= set(range(section.line, section.body_line))
        return leaving

    def _edits(self) -> Iterator[_Edit]:
        page = self._page
        runs = page.runs(self._leaving())
        # Another part may put its pointer at the end of any section's own text, so no edit runs across there.
        ends = self._origin.own_ends
        for first, last in runs:
            last = max(last, page.around(last, last).body_line - 1)  # the underline of a heading
            start = self._start_of_gap(first, last) if last in ends or not page.line(last + 1).strip() else first
            cuts = [start - 1, *(end for end in range(start, last) if end in ends), last]
            yield from (_Edit(above + 1, end) for above, end in pairwise(cuts))
        if self._in_place:
            yield self._pointer_place(runs[0][0] if runs else self._home.line)

    def _start_of_gap(self, first: int, last: int) -> int:
        """Return where the blank lines above some text start, or the rule above it if another follows it."""
        page = self._page
        below = next((number for number in range(last + 1, len(page.lines) + 1) if page.line(number).strip()), 0)
        may_take_rule = page.is_rule(below) and page.around(first, first).line == first
        floor = page.around(first - 1, first - 1).body_line if first > 1 else 1
        while first > floor and (not page.line(first - 1).strip() or (may_take_rule and page.is_rule(first - 1))):
            first -= 1
        return first

    def _pointer_place(self, first: int) -> _Edit:
        """Return the place below the text that stays of the part's section, or a new one if the part is several."""
        page = self._page
        section = page.around(first, first) if page.is_whole_file(self._home) else self._home
        if section.line == first and section is not self._home:
            above = page.section_from(section.line - 1).own_end
            name = self._part.name.replace("{", "{{").replace("}", "}}")
            return _Edit(above + 1, above, f"\n{'#' * section.level} {name}\n\n{{pointer}}\n")
        below = section.own_end + 1
        marked = self._origin.marked_lines - self._lines
        if {section.own_end, below} <= marked:  # another tool would overwrite a pointer within its block
            start = max(number for number in marked if number < below and number - 1 not in marked)
            if start >= section.body_line:
                return _Edit(start, start - 1, "{pointer}\n\n")
        needs_gap = page.line(below).strip() and below not in self._lines
        return _Edit(below, section.own_end, "\n{pointer}\n\n" if needs_gap else "\n{pointer}\n")

    def _edit(self, item: EntryRef, edits: list[_Edit]) -> None:
        """Make the edits in the part's file or in a twin."""
        path, source = self._draft.open(item.root, item.document)
        for edit in edits:
            text = edit.template.format(pointer=self._pointer(item)) if edit.template else ""
            self._draft.replace_lines(path, edit.first, edit.last, fitted(text, source))
        if self._used:
            self._draft.rewrite(path, partial(links.without_unused, self._used))

    def _pointer(self, item: EntryRef) -> str:
        part = self._part
        link = f"[{self._label(item)}]({links.link_to(self._side, item.file)})"
        if part.paths:
            return f"{link} loads by itself for {subjects.listed([f'`{glob}`' for glob in part.paths], 'and')}."
        occasion = part.occasion or f"when you work on {part.name}"
        inner = [section for section in self._sections if section is not self._home]
        titles = [plain_title(section.title) for section in inner if section.parent is self._home]
        if not inner:
            titles = subjects.labels_in(self._page.text_of(sorted(self._lines)))
        unsaid = (title for title in titles if title.partition(" (")[0] not in occasion and title != part.name)
        titles = [shorten(title, _TITLE_WIDTH) for title in unsaid]
        if len(titles) > _MOST_SUBHEADINGS_NAMED:
            titles = [*titles[:_MOST_SUBHEADINGS_NAMED], "more"]
        return f"Read {link} {occasion}." + (f" It covers: {'; '.join(titles)}." if titles else "")

    def _label(self, item: EntryRef) -> str:
        """Return the side file's path as an agent can open it, wherever the file that points to it lies."""
        root = item.root
        locations = item.reader.surroundings.locations
        if root.boundary is None and locations and self._side.is_relative_to(locations.home):
            return f"~/{self._side.relative_to(locations.home)}"
        return os.path.relpath(self._side, root.path)

    def _warn(self) -> None:
        """Note what a plan moves that `split` itself would not, and who refers to the headings that move."""
        leaving = self._leaving()
        kinds = {
            "a firm rule": set() if self._part.paths else self._origin.firm_lines,
            "an import, which no longer loads": self._origin.import_lines,
            "another tool's marked block": self._origin.marked_lines,
        }
        for kind, lines in kinds.items():
            if moved := sorted(lines & leaving):
                self._note(f'"{self._part.name}" takes {plural(len(moved), "line")} with {kind}, from line {moved[0]}.')
        for section in self._sections:
            places = self._origin.places_naming.get(section)
            if places and not self._lines.isdisjoint((section.line, *section.own_lines)):
                others = len(places) - _PLACES_NAMED
                named = ", ".join(places[:_PLACES_NAMED]) + (f" and {others} more" if others > 0 else "")
                fate = "The heading goes too" if section.line in leaving else "The heading stays"
                side = os.path.relpath(self._side, self._item.root.path)
                self._note(f'"{section.title}" is referred to by {named}. Its text moves to {side}. {fate}.')

    def _note(self, text: str) -> None:
        self._draft.notes.append(f"{self._item.entry.path}: {text}")


def _translated(edits: list[_Edit], lines: dict[int, int]) -> list[_Edit]:
    """Return the same edits in a twin's line numbers, or none unless it has all their lines just as they are."""
    result = []
    for edit in edits:
        numbers = [lines.get(number, 0) for number in range(min(edit.first, edit.last), edit.last + 1)]
        if not all(numbers) or numbers[-1] - numbers[0] != len(numbers) - 1:
            return []
        result.append(replace(edit, first=numbers[-1] - (edit.last - edit.first), last=numbers[-1]))
    return result


def fitted(text: str, source: Source) -> str:
    """Return new text for a file, as plain ASCII if the file is in a legacy encoding, which fusty cannot write."""
    if text.isascii() or not _has_stray_bytes(source.lines):
        return text
    plain = text.translate({ord("—"): "-", ord("→"): "->", ord("…"): "..."})
    return plain.encode("ascii", "replace").decode()


def _has_stray_bytes(lines: tuple[str, ...]) -> bool:
    return any(re.search("[\udc80-\udcff]", line) for line in filterfalse(str.isascii, lines))
