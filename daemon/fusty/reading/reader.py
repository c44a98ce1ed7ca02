"""What a format reads its root with: it finds files and parses them, but only those that have changed."""

import os
import stat
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar, cast

from msgspec.structs import replace

from fusty.model import Document, Root, digest_of
from fusty.reading.cache import UNSETTLED, ScanCache, stamp_of
from fusty.reading.damage import damage_in
from fusty.reading.root_files import MAX_FILE_BYTES, MAX_FILES, Found, RootFiles
from fusty.reading.walk import NEVER_KNOWLEDGE, FolderWalk
from fusty.system.locations import Locations
from fusty.text.fields import TooLargeError
from fusty.text.globs import is_excluded, matches_any
from fusty.text.source import count_lines, decode_text, is_binary

__all__ = ["MAX_FILES", "MAX_FILE_BYTES", "NEVER_KNOWLEDGE", "Parser", "Reader", "Surroundings", "whole_text"]

T = TypeVar("T")
D = TypeVar("D", bound=Document)
Parser = Callable[[str, str], T]  # from a path and its text


class Surroundings(Protocol):
    """What a format may ask about the world around a root."""

    @property
    def locations(self) -> Locations | None:
        """Where the person's own files are, or None when only the repository may be read."""

    @property
    def removed(self) -> Sequence[Path]:
        """The projects and roots that the person has stopped watching."""

    def would_ignore(self, file: Path) -> bool:
        """Whether git ignores a file that it does not track, whether or not that exists yet."""

    def ignored(self, folder: Path) -> frozenset[str]:
        """Return the paths that git ignores, if the folder is a whole repository."""

    def nested(self, folder: Path) -> list[str]:
        """Return the instruction files and code maps at any depth."""

    def in_nested_folders(self, folder: Path) -> list[str]:
        """Return the rules, skills and the like that the project's subfolders have for themselves."""

    def git_top(self, folder: Path) -> Path | None:
        """Return the top of the work tree that holds the folder, if there is one."""

    def is_tracked(self, path: Path) -> bool:
        """Whether git tracks a file, or cannot say."""

    def main_checkout(self, folder: Path) -> Path:
        """Return the main checkout of the folder's repository, or the folder itself outside one."""


class Reader(RootFiles):
    """One root's files as parsed values, for the length of one scan."""

    def __init__(
        self, root: Root, cache: ScanCache, surroundings: Surroundings, *, outside_links_are_usual: bool = False
    ) -> None:
        super().__init__(root, cache, outside_links_are_usual=outside_links_are_usual)
        self.surroundings = surroundings
        self._has_patterns = bool(root.include or root.exclude)
        self._inodes_read: set[tuple[int, int]] = set()

    def walk(self, folder: str = "", suffixes: tuple[str, ...] = (".md",), *, deep: bool = True) -> list[str]:
        """Return the files below a folder in path order, links last. Hidden and git-ignored ones are left out."""
        whole_root = deep and not folder
        ignored = self.surroundings.ignored(self.root.path) if whole_root else frozenset()
        return FolderWalk(self, suffixes=suffixes, ignored=ignored, deep=deep).files_below(folder)

    def wanted(self, path: str) -> bool:
        """Whether the root's `include` and `exclude` let this file in."""
        if self.root.include and not matches_any(path, self.root.include):
            return False
        return not is_excluded(path, self.root.exclude)

    def parse(self, path: str, parser: Parser[T]) -> T | None:
        """Return what the parser makes of a file, or None if it is absent or has been reported.

        Parsers see only a path and its text, so their results stand until the file changes.
        """
        found = self.stat(path)
        return self._parse(path, parser, found) if found else None

    def document(self, path: str, parser: Parser[D]) -> D | None:
        """Like `parse`, but honours the root's patterns, and files linked to one another count once."""
        if self._has_patterns and not self.wanted(path):
            return None
        found = self.stat(path)
        if not found:
            return None
        inode = (found.status.st_dev, found.status.st_ino)
        if inode in self._inodes_read:
            return None
        self._inodes_read.add(inode)
        return self._parse(path, parser, found)

    def documents(self, paths: Iterable[str], parser: Parser[D]) -> list[D]:
        """Return the `document` of each path that has one."""
        documents = []
        for path in paths:
            document = self._unchanged_document(path, parser) or self.document(path, parser)
            if document is not None:
                documents.append(document)
        return documents

    def derived_from(self, document: Document, name: str, compute: Callable[[], T]) -> T:
        """Return a costly result about a file, which is kept under this name until the file changes."""
        return self.cache.derived((name, self.absolute(document.path)), hash(document.digest), compute)

    def lines_of(self, document: Document) -> list[str]:
        """Return a file's lines, which are kept until it changes. A file that cannot be read has one empty line."""

        def read_lines() -> list[str]:
            return decode_text(self.read(document.path) or b"").split("\n")

        return self.derived_from(document, "lines", read_lines)

    def _unchanged_document(self, path: str, parser: Parser[D]) -> D | None:
        """Return the last scan's document if this is the very file that it parsed, or None to take the long way.

        This is a short cut for nearly every file of a rescan, so it makes one system call and little else.
        """
        key = (self._base, path, parser)
        known = self.cache.earlier.get(key)
        if not known or self._has_patterns or path[0] == ".":
            return None
        stamp, document = known
        absolute = self._base + path
        try:
            status = os.lstat(absolute)
        except OSError:
            return None
        inode = (status.st_dev, status.st_ino)
        if stamp_of(status) != stamp or inode in self._inodes_read:
            return None
        self._inodes_read.add(inode)
        self.cache.stamps[absolute] = stamp
        self.cache.parsed[key] = known
        return cast(D, document)

    def _parse(self, path: str, parser: Parser[T], found: Found) -> T | None:
        key = (self._base, path, parser)
        known = self.cache.parsed.get(key) or self.cache.earlier.get(key)
        if known and known[0] == found.stamp and found.stamp != UNSETTLED:
            self.cache.parsed[key] = known
            return cast(T, known[1])
        data = self._read(path, found)
        if data is None:
            return None
        text = decode_text(data)
        if is_binary(data, text):
            self.report(path, "it is not text", "Restore it from git or a backup.")
            return None
        try:
            value = parser(path, text)
        except TooLargeError as error:
            self.report(path, str(error), "Move the long values into the body.")
            return None
        if isinstance(value, Document):
            value = _with_file_facts(value, data, text, found.status)
        self.cache.parsed[key] = (found.stamp, value)
        return value


def _with_file_facts(document: D, data: bytes, text: str, status: os.stat_result) -> D:
    """Return the document with what its parser could not know: its digests, size, age, mode and damage."""
    lf_digest = digest_of(data.replace(b"\r\n", b"\n")) if b"\r\n" in data else ""
    return replace(
        document,
        digest=digest_of(data),
        lf_digest=lf_digest,
        size=len(data),
        lines=count_lines(text),
        mtime=status.st_mtime,
        mode=stat.S_IMODE(status.st_mode),
        damage=damage_in(document.path, data, text),
    )


def whole_text(path: str, text: str) -> str:
    """Return the text as it is: the parser for a file that needs none."""
    return text
