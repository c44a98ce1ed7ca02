"""Reading one root's files: inside its boundary, within the limits, and only those that changed."""

import errno
import os
import stat
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from fusty.model import Document, Problem, ProblemKind, Root, digest_of
from fusty.reading.cache import ABSENT, PRESENT, UNSETTLED, ScanCache, stamp_of
from fusty.system.locations import Locations
from fusty.text.frontmatter import TooLargeError
from fusty.text.globs import is_excluded, is_wholly_excluded, matches_any
from fusty.text.source import count_lines, decode_text

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_FILES = 100_000
NEVER_KNOWLEDGE = frozenset({"node_modules", "__pycache__", "site-packages"})

T = TypeVar("T")
D = TypeVar("D", bound=Document)
Parser = Callable[[str, str], T]  # from a path and its text


class Surroundings(Protocol):
    """What a format may ask about the world around a root."""

    @property
    def locations(self) -> Locations | None:
        """None when only the repository may be read."""

    def ignored(self, folder: Path) -> frozenset[str]:
        """What git ignores, if the folder is a whole repository."""

    def nested(self, folder: Path) -> list[str]:
        """Instruction files and code maps at any depth."""

    def main_checkout(self, folder: Path) -> Path: ...


class Listing(Struct, frozen=True):
    files: list[str] = []
    folders: list[str] = []
    links: list[str] = []


def _list(folder: str) -> Listing:
    found = Listing()
    with os.scandir(folder) as scan:
        for item in sorted(islice(scan, MAX_FILES + 1), key=lambda item: item.name):
            if item.is_symlink():
                found.links.append(item.name)
            else:
                (found.folders if item.is_dir() else found.files).append(item.name)
    return found


class Reader:
    def __init__(
        self, root: Root, cache: ScanCache, surroundings: Surroundings, *, outside_links_are_usual: bool = False
    ) -> None:
        self.root = root
        self._outside_links_are_usual = outside_links_are_usual
        self.cache = cache
        self.surroundings = surroundings
        self.problems: list[Problem] = []
        self._base = str(root.path).rstrip("/") + "/"
        self._boundary = os.path.realpath(root.boundary).rstrip("/") + "/" if root.boundary else "/"
        self._real_folders: dict[str, str] = {}
        self._choosy = bool(root.include or root.exclude)
        self._taken: set[tuple[int, int]] = set()

    def absolute(self, path: str) -> str:
        if not path or path[0] in "./" or "/." in path or path[-1] == "/":
            return os.path.normpath(os.path.join(self._base, path))
        return self._base + path

    def report(self, path: str, cause: str, remedy: str, *, missing: bool = False, minor: bool = False) -> None:
        problem = Problem(ProblemKind.UNREADABLE, path or ".", None, cause, remedy, missing, minor)
        if problem not in self.problems[-50:]:
            self.problems.append(problem)

    def exists(self, path: str) -> bool:
        """True for anything by that name, readable or not: reading it is what reports a fault."""
        absolute = self.absolute(path)
        try:
            os.lstat(absolute)
            found = True
        except PermissionError:
            # Behind a folder that cannot be entered, only that folder is known to exist.
            found = False
            self.report(os.path.dirname(path), "permission denied", "Make it readable.")
        except (OSError, ValueError):
            found = False
        self.cache.glanced.discard(absolute)
        self.cache.stamps.setdefault(absolute, PRESENT if found else ABSENT)
        return found

    def inside(self, path: str) -> bool:
        folder, _, name = self.absolute(path).rpartition("/")
        real = f"{self._real_folder(folder)}/{name}"
        return f"{os.path.realpath(real) if os.path.islink(real) else real}/".startswith(self._boundary)

    def _real_folder(self, folder: str) -> str:
        if (real := self._real_folders.get(folder)) is None:
            real = self._real_folders[folder] = os.path.realpath(folder or "/").rstrip("/")
        return real

    def is_folder(self, path: str) -> bool:
        return self.exists(path) and os.path.isdir(self.absolute(path))

    def stat(self, path: str) -> tuple[str, os.stat_result, int] | None:
        """The real path, its status and its stamp; None if it is absent or was reported."""
        absolute = self.absolute(path)
        folder, _, name = absolute.rpartition("/")
        try:
            real_folder = self._real_folder(folder)
            real = absolute if real_folder == folder else f"{real_folder}/{name}"
            status = os.lstat(real)
            stamp = self.cache.note(absolute, status)
            if linked := stat.S_ISLNK(status.st_mode):
                real = os.path.realpath(real)
            if not real.startswith(self._boundary) and real + "/" != self._boundary:
                remedy = "fusty follows such a link only in a root that you name: `fusty add PATH --as FORMAT`."
                self.report(
                    path, "it links to a place outside the project", remedy, minor=self._outside_links_are_usual
                )
                return None
            if linked and not os.path.lexists(real):
                self.cache.stamps[real] = ABSENT
                self.report(path, "it is a link to nothing", "Repair or remove the link.")
                return None
            if linked or real != absolute:
                status = os.stat(real)
                stamp = self.cache.note(real, status)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self.cache.stamps.setdefault(absolute, ABSENT)
            return None
        except OSError as error:
            self._report_error(path, error)
            return None
        return real, status, stamp

    def _report_error(self, path: str, error: OSError) -> None:
        if error.errno == errno.ELOOP:
            self.report(path, "it is a loop of symbolic links", "Repair or remove the link.")
        else:
            self.cache.stamps[self.absolute(path)] = UNSETTLED
            self.report(path, (error.strerror or "it cannot be read").lower(), "Make it readable.")

    def listing(self, folder: str = "") -> Listing:
        if not (found := self.stat(folder)) or not stat.S_ISDIR(found[1].st_mode):
            return Listing()
        real, _, stamp = found
        self.cache.listed.add(real)
        try:
            return (
                _list(real) if stamp == UNSETTLED else self.cache.derived(("listing", real), stamp, lambda: _list(real))
            )
        except OSError as error:
            self._report_error(folder, error)
            return Listing()

    def names(self, folder: str = "") -> list[str]:
        found = self.listing(folder)
        return sorted((*found.files, *found.folders, *found.links))

    def walk(self, folder: str = "", suffixes: tuple[str, ...] = (".md",), *, deep: bool = True) -> list[str]:
        """Files below a folder in path order, links last. Hidden and git-ignored ones are left out."""
        ignored = self.surroundings.ignored(self.root.path) if deep and not folder else frozenset()
        files: list[str] = []
        links: list[str] = []
        pending, linked_folders, visited, total = [folder], list[str](), set[str](), 0
        while pending or linked_folders:
            current = (pending or linked_folders).pop()
            if (real := os.path.realpath(self.absolute(current))) in visited:
                if (os.path.realpath(self.absolute(os.path.dirname(current))) + "/").startswith(real + "/"):
                    self._report_error(current, OSError(errno.ELOOP, ""))
                continue
            visited.add(real)
            found, prefix = self.listing(current), f"{current}/" if current else ""
            if (total := total + len(found.files) + len(found.folders) + len(found.links)) > MAX_FILES:
                self.report(folder, "it holds over 100,000 files", "Declare a smaller folder, or exclude some.")
                return []
            to_folders = [name for name in found.links if os.path.isdir(f"{real}/{name}")]
            for names, into in (
                (found.files, files),
                ([name for name in found.links if name not in to_folders], links),
            ):
                into += (prefix + name for name in names if name.endswith(suffixes) and name[0] != ".")
            for names, into in ((found.folders, pending), (to_folders, linked_folders)) if deep else ():
                paths = (prefix + name for name in names if name[0] != "." and name not in NEVER_KNOWLEDGE)
                into += (
                    path for path in paths if path not in ignored and not is_wholly_excluded(path, self.root.exclude)
                )
        return [path for path in sorted(files) + sorted(links) if path not in ignored]

    def wanted(self, path: str) -> bool:
        include, exclude = self.root.include, self.root.exclude
        return (not include or matches_any(path, include)) and not is_excluded(path, exclude)

    def read(self, path: str) -> bytes | None:
        return self._read(path, *found[:2]) if (found := self.stat(path)) else None

    def _read(self, path: str, real: str, status: os.stat_result) -> bytes | None:
        if not stat.S_ISREG(status.st_mode):
            self.report(path, "it is not a regular file", "Replace it with one, or exclude it.")
            return None
        if status.st_size > MAX_FILE_BYTES:
            self.report(path, "it is over 16 MiB", "Split it, or exclude it.")
            return None
        try:
            # The flags keep a file swapped for a pipe or a link since the stat from hanging or escaping.
            descriptor = os.open(real, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
            try:
                data = os.read(descriptor, status.st_size + 1)
                while len(data) != status.st_size and len(data) <= MAX_FILE_BYTES:
                    if not (more := os.read(descriptor, 1 << 20)):
                        break
                    data += more
                return data
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            return None
        except OSError as error:
            self._report_error(path, error)
            return None

    def parse(self, path: str, parser: Parser[T]) -> T | None:
        """Parsers see only a path and its text, so their results stand until the file changes."""
        return self._parse(path, parser, *found) if (found := self.stat(path)) else None

    def _parse(self, path: str, parser: Parser[T], real: str, status: os.stat_result, stamp: int) -> T | None:
        key = (self._base, path, parser)
        known = self.cache.earlier.get(key) or self.cache.parsed.get(key)
        if known and known[0] == stamp != UNSETTLED:
            self.cache.parsed[key] = known
            return cast(T, known[1])
        if (data := self._read(path, real, status)) is None:
            return None
        text = decode_text(data)
        if "\0" in text and text.count("\0") > len(text) // 10:
            self.report(path, "it is not text", "Restore it from git or a backup.")
            return None
        try:
            value = parser(path, text)
        except TooLargeError as error:
            self.report(path, str(error), "Move the long values into the body.")
            return None
        if isinstance(value, Document):
            value = replace(
                value,
                digest=digest_of(data),
                lf_digest=digest_of(data.replace(b"\r\n", b"\n")) if b"\r\n" in data else "",
                size=len(data),
                lines=count_lines(text),
                mtime=status.st_mtime,
            )
        self.cache.parsed[key] = (stamp, value)
        return value

    def document(self, path: str, parser: Parser[D]) -> D | None:
        """Like `parse`, but honours the root's patterns, and files linked to one another count once."""
        if (self._choosy and not self.wanted(path)) or not (found := self.stat(path)):
            return None
        if (identity := (found[1].st_dev, found[1].st_ino)) in self._taken:
            return None
        self._taken.add(identity)
        return self._parse(path, parser, *found)

    def documents(self, paths: Iterable[str], parser: Parser[D]) -> list[D]:
        found = (self._unchanged(path, parser) or self.document(path, parser) for path in paths)
        return [document for document in found if document is not None]

    def _unchanged(self, path: str, parser: Parser[D]) -> D | None:
        """A short cut for nearly every file of a rescan: the very file that was parsed before."""
        cache, key = self.cache, (self._base, path, parser)
        if self._choosy or not (known := cache.earlier.get(key)) or path[0] == ".":
            return None
        try:
            status = os.lstat(absolute := self._base + path)
        except OSError:
            return None
        if stamp_of(status) != known[0] or (identity := (status.st_dev, status.st_ino)) in self._taken:
            return None
        self._taken.add(identity)
        cache.stamps[absolute], cache.parsed[key] = known[0], known
        return cast(D, known[1])


def whole_text(path: str, text: str) -> str:
    return text
