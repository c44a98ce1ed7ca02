"""One version of a file, read as the loss alarm reads it: by what its lines say."""

import os
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cached_property
from hashlib import blake2b
from urllib.parse import unquote

from fusty.formats import format_of
from fusty.formats.base import Format
from fusty.model import Document, Entry, Root
from fusty.text import frontmatter
from fusty.text.fields import TooLargeError
from fusty.text.patterns import lazy
from fusty.text.source import decode_text
from fusty.text.words import words

_WORD = lazy(r"[^\W_]")
_IMPORT_OR_CONFLICT_MARKER = lazy(r"\s*@\S+\s*$|(?:<{7}|>{7}|\|{7}) ")
_HEADING = lazy(r" {0,3}#{1,6}\s")
_UNDERLINE = lazy(r" {0,3}(?:=+|-+)\s*$")
# A shorter line is as likely to be a field or a label that every entry has.
_SHORTEST_TELLING_LINE = 20


class FileKind(StrEnum):
    """What a file is for, which decides how much of it may go unannounced. A side file is of its parent's kind."""

    INSTRUCTIONS = auto()
    LOG = auto()
    INDEX = auto()  # of memories
    MEMORY = auto()
    NOTE = auto()
    SCRATCH = auto()  # meant to be emptied, or made by a tool


def characters_in(line: str) -> int:
    """Return how much text a line is, with its line end. A rule, an import or a conflict marker is none."""
    if not _WORD.search(line) or _IMPORT_OR_CONFLICT_MARKER.match(line):
        return 0
    return len(line.strip()) + 1


def fingerprint_of(line: str) -> int:
    """Return a number that stands for a line's words, whatever its markup, case and spacing."""
    said = " ".join(words(line))
    return int.from_bytes(blake2b(said.encode(), digest_size=7).digest())


def fingerprints_of(lines: Iterable[str]) -> frozenset[int]:
    """Return the fingerprints of those lines that say something."""
    return frozenset(fingerprint_of(line) for line in set(lines) if characters_in(line))


def lines_of(data: bytes | None) -> list[str]:
    """Return a file's lines, or none if there is no file."""
    return decode_text(data).split("\n") if data else []


class FileText:
    """A version's lines, and what its format makes of them. Nothing is parsed until it is asked for."""

    def __init__(self, root: Root, path: str, data: bytes | None) -> None:
        self.root = root
        self.path = path
        self.exists = data is not None
        self.text = decode_text(data or b"")
        self.lines = self.text.split("\n")

    def line(self, number: int) -> str:
        """Return one line, counting from 1."""
        return self.lines[number - 1]

    @cached_property
    def document(self) -> Document:
        """What its format makes of it."""
        try:
            return format_of(self.root).parse_file(self.root, self.path, self.text)
        except TooLargeError:
            return Format().parse_file(self.root, self.path, self.text)

    @cached_property
    def entries(self) -> list[Entry]:
        """Its entries, in the order of their lines."""
        return sorted(self.document.entries, key=lambda entry: entry.line)

    @cached_property
    def kind(self) -> FileKind:
        """What it is for."""
        match self.document.role:
            case "instructions" | "procedure":
                return FileKind.INSTRUCTIONS
            case "entries":
                return FileKind.LOG
            case "memory":
                return FileKind.MEMORY if any(entry.is_file for entry in self.entries) else FileKind.INDEX
            case "note":
                return FileKind.NOTE
        return FileKind.SCRATCH

    @cached_property
    def pointers(self) -> dict[int, str]:
        """For each line that leads to a file, that file's path in the root."""
        folder = os.path.dirname(self.path)
        links = [link for link in self.document.links if link.kind == "path"]
        return {link.line: os.path.normpath(os.path.join(folder, unquote(link.target))) for link in reversed(links)}

    @cached_property
    def repeats(self) -> Counter[str]:
        """How often each line stands in it, without the space around it."""
        return Counter(map(str.strip, self.lines))

    @cached_property
    def characters(self) -> int:
        """How much text it is."""
        return sum(map(characters_in, self.lines))

    @cached_property
    def body_line(self) -> int:
        """The first line below its front matter."""
        if self.kind is FileKind.LOG and self.entries and self.entries[0].line <= 2:
            return 1  # the first of the entries that rules part from one another only looks like front matter
        return frontmatter.body_line(self.text)

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing but headings and imports."""
        return not any(self._is_body(number) for number in range(1, len(self.lines) + 1))

    def numbers_not_in(self, other: "FileText") -> list[int]:
        """Return the numbers of the lines that say something, and that another version does not have."""
        numbered = enumerate(self.lines, 1)
        return [number for number, line in numbered if line.strip() not in other.repeats and characters_in(line)]

    def lines_not_in(self, other: "FileText") -> list[str]:
        """Return the lines that say something, and that another version does not have."""
        return [self.line(number) for number in self.numbers_not_in(other)]

    def is_heading(self, number: int) -> bool:
        """Whether a line looks like a heading, written either way."""
        if _HEADING.match(self.line(number)):
            return True
        stands_apart = number == 1 or not self.line(number - 1).strip()
        return stands_apart and number < len(self.lines) and bool(_UNDERLINE.match(self.line(number + 1)))

    def _is_body(self, number: int) -> bool:
        return bool(characters_in(self.line(number))) and not self.is_heading(number)

    def telling_lines(self, entry: Entry) -> list[int]:
        """Return the lines that are an entry's substance: not its heading, its fields, or what other entries say."""
        span = range(entry.line, min(entry.end, len(self.lines)) + 1)
        worded = [number for number in span if characters_in(self.line(number))]
        own = [number for number in worded if self.repeats[self.line(number).strip()] == 1]
        body = [number for number in own if number >= self.body_line and self._is_body(number)]
        long = [number for number in body if characters_in(self.line(number)) >= _SHORTEST_TELLING_LINE]
        least = self.characters_on(own) / 5
        for candidates in (long, body, own):
            if candidates and self.characters_on(candidates) >= least:
                return candidates
        return worded

    def characters_on(self, numbers: Iterable[int]) -> int:
        """Return how much text some of its lines are."""
        return sum(characters_in(self.line(number)) for number in numbers)
