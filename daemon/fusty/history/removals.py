"""The text that left a file between two versions, and what has become of each line of it since."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator
from enum import IntEnum
from typing import Literal

from msgspec import Struct

from fusty.history.file_text import FileKind, FileText, characters_in, fingerprint_of
from fusty.history.new_text import NewText
from fusty.model import Entry

# Why a removal is no loss.
Excuse = Literal[
    "", "fusty", "git", "scratch", "trimmed", "consolidated", "edited", "rewritten", "stub", "accepted", "managed"
]

# An entry has gone when this much of its substance has. What stands elsewhere too is left out of the sum.
_SHARE_OF_ENTRY = 0.8
_LEAST_SHARE_OF_ENTRY = 0.25


class Fate(IntEnum):
    """What has become of a removed line. The numbers are stored."""

    LOST = 0
    MOVED = 1  # it was written anew, here or elsewhere, so restoring leaves it out
    COPIED = 2  # a copy of it was somewhere else already
    POINTER = 3  # it is an index line, and went with the memory that it led to


class RemovedLine(Struct, array_like=True, gc=False):
    """A line of the earlier version that the later one does not have. It holds none of the text."""

    number: int
    fingerprint: int
    characters: int
    is_telling: bool = False  # it is part of its entry's substance
    fate: Fate = Fate.LOST


class EntrySpan(Struct, frozen=True, array_like=True, gc=False):
    """Where an entry stood in the earlier version, and how many characters its substance was."""

    line: int
    end: int
    characters: int
    hidden: bool = False


class Removal(Struct, kw_only=True, omit_defaults=True):
    """Text that left one file between two versions."""

    id: str = ""
    root: int = 0  # the tracked root's id
    path: str
    at: float = 0
    source: int = 0  # the version that held the text
    version: int = 0  # the version that lacks it
    looked_at: float = 0  # when the root had last been looked at, by the real clock

    kind: FileKind
    file_characters: int
    file_entries: int
    lines: list[RemovedLine]
    touched: list[EntrySpan]  # the entries that had any of these lines
    written: int = 0  # the characters that were written in the file at the same time
    deleted: bool = False
    emptied: bool = False
    rootless: bool = False  # its root's whole folder went
    trimmed: bool = False  # it brought a file that was too big towards its limit

    # `recount` works these out from the lines that are still lost.
    entries: list[EntrySpan] = []
    characters: int = 0

    excuse: Excuse = ""
    committed: bool | None = None  # whether git holds all of it; None until that matters
    confirmed: bool = False  # by a second look
    searched: int = 0  # the newest version in which it has been sought
    loss: str = ""  # the alarm that it is part of

    @property
    def lost(self) -> list[RemovedLine]:
        """The lines that have not turned up."""
        return [line for line in self.lines if line.fate is Fate.LOST]

    @property
    def is_spent(self) -> bool:
        """Whether there is nothing left in it to put back."""
        return all(line.fate in (Fate.MOVED, Fate.COPIED) for line in self.lines)

    @property
    def counted_entries(self) -> list[EntrySpan]:
        """The whole entries that went. An instruction file's sections count only by their size."""
        return [] if self.kind is FileKind.INSTRUCTIONS else self.entries

    def strike(self, fingerprints: Container[int], fate: Fate) -> None:
        """Take the lines that have these fingerprints off the list of what is lost."""
        self.strike_numbers({line.number for line in self.lines if line.fingerprint in fingerprints}, fate)

    def strike_numbers(self, numbers: Container[int], fate: Fate) -> None:
        """Take the lines that have these numbers off the list of what is lost."""
        open_fates = (Fate.LOST, Fate.POINTER) if fate is Fate.MOVED else (Fate.LOST,)
        struck = [line for line in self.lines if line.fate in open_fates and line.number in numbers]
        for line in struck:
            line.fate = fate
        if struck:
            self.recount()

    def seek_in(self, new: NewText, old: FileText) -> None:
        """Strike what was written anew, in the same words or in others. `old` is the version that held it."""
        self.strike(new.fingerprints, Fate.MOVED)
        lost = {line.number: old.line(line.number) for line in self.lost}
        if lost:
            self.strike_numbers(new.rewordings(lost), Fate.MOVED)
        if not self.excuse and self.counted_entries and new.consolidates(self.titles(old)):
            self.excuse = "consolidated"

    def recount(self) -> None:
        """Work out how much text is still lost, and which whole entries."""
        self.characters = sum(line.characters for line in self.lost)
        numbers = [line.number for line in self.lines]
        self.entries = []
        for span in self.touched:
            within = self.lines[bisect_left(numbers, span.line) : bisect_right(numbers, span.end)]
            if _has_gone(span, within):
                self.entries.append(span)

    def lines_of_entries(self) -> set[int]:
        """Return the number of every line of the entries that went."""
        return {number for span in self.entries for number in range(span.line, span.end + 1)}

    def titles(self, old: FileText) -> list[str]:
        """Return the titles of the entries that went. An entry that is a whole file goes by its path."""
        by_line = {entry.line: entry for entry in old.entries}
        gone = [by_line[span.line] for span in self.entries if span.line in by_line]
        return [self.path if entry.is_file else entry.title for entry in gone]


def _has_gone(span: EntrySpan, lines: list[RemovedLine]) -> bool:
    lost = sum(line.characters for line in lines if line.is_telling and line.fate is Fate.LOST)
    copied = sum(line.characters for line in lines if line.is_telling and line.fate is Fate.COPIED)
    return lost >= _SHARE_OF_ENTRY * (span.characters - copied) and lost >= _LEAST_SHARE_OF_ENTRY * span.characters > 0


def removal_between(old: FileText, new: FileText) -> Removal | None:
    """Return what one version has that the next lacks, or None if that is nothing."""
    numbers = old.numbers_not_in(new)
    if not numbers or (old.kind is FileKind.INSTRUCTIONS and old.is_empty):
        return None
    removal = removal_of(old, numbers)
    removal.written = new.characters_on(new.numbers_not_in(old))
    removal.deleted = not new.exists
    removal.emptied = new.is_empty
    if old.kind is FileKind.INDEX:
        _spare_relinked(removal, old, new)
    return removal


def _spare_relinked(removal: Removal, old: FileText, new: FileText) -> None:
    """Count index lines only by their size if the index still leads to their memories: those entries have not gone."""
    targets = set(new.pointers.values())
    for line in removal.lines:
        if old.pointers.get(line.number) in targets:
            line.is_telling = False
    removal.recount()


def removal_of(old: FileText, numbers: list[int]) -> Removal:
    """Return the removal of some lines of a version, given in order."""
    touched = []
    telling: set[int] = set()
    for entry in _entries_with(old, numbers):
        substance = old.telling_lines(entry)
        telling.update(substance)
        touched.append(EntrySpan(entry.line, entry.end, old.characters_on(substance), bool(entry.hidden)))
    lines = []
    for number in numbers:
        line = old.line(number)
        lines.append(RemovedLine(number, fingerprint_of(line), characters_in(line), is_telling=number in telling))
    removal = Removal(
        path=old.path,
        kind=old.kind,
        file_characters=old.characters,
        file_entries=len(_own_entries(old)),
        lines=lines,
        touched=touched,
        excuse="scratch" if old.kind is FileKind.SCRATCH else "",
    )
    removal.recount()
    return removal


def _own_entries(text: FileText) -> list[Entry]:
    """Return a file's entries, without the title and the words that introduce an index."""
    return [entry for entry in text.entries if text.kind is not FileKind.INDEX or entry.type != "introduction"]


def _entries_with(text: FileText, numbers: list[int]) -> Iterator[Entry]:
    """Yield the entries that have any of these lines."""
    for entry in _own_entries(text):
        if bisect_right(numbers, entry.end) > bisect_left(numbers, entry.line):
            yield entry
