"""Looking at one root's files and folders, inside its boundary and within the limits."""

import errno
import os
import stat
from functools import partial
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from fusty.model import Problem, ProblemKind, Root
from fusty.reading.cache import ABSENT, PRESENT, UNSETTLED, ScanCache

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_FILES = 100_000
_CHUNK_BYTES = 1024 * 1024
_RECENT_PROBLEMS = 50  # repeats come close together, and comparing with all would take quadratic time


class Found(NamedTuple):
    """A file or folder, as it is once links are followed."""

    real_path: str
    status: os.stat_result
    stamp: int


class Listing(Struct, frozen=True):
    """The names in a folder, in order. A symbolic link is among `links`, whatever it leads to."""

    files: list[str] = []
    folders: list[str] = []
    links: list[str] = []


class RootFiles:
    """The disk below one root. Paths are relative to the root.

    Every look is noted in the scan's cache. A fault is never raised: it is added to `problems`.
    """

    def __init__(self, root: Root, cache: ScanCache, *, outside_links_are_usual: bool = False) -> None:
        self.root = root
        self.cache = cache
        self.problems: list[Problem] = []
        self._outside_links_are_usual = outside_links_are_usual
        # Strings that end in a slash, because pathlib is too slow to use on every file.
        self._base = str(root.path).rstrip("/") + "/"
        self._boundary = os.path.realpath(root.boundary).rstrip("/") + "/" if root.boundary else "/"
        self._real_folders: dict[str, str] = {}

    def absolute(self, path: str) -> str:
        """Return the full path, without following links."""
        may_need_normalising = not path or path[0] in "./" or "/." in path or path[-1] == "/"
        if may_need_normalising:
            return os.path.normpath(os.path.join(self._base, path))
        return self._base + path

    def report(self, path: str, cause: str, remedy: str, *, missing: bool = False, minor: bool = False) -> None:
        """Record that a path cannot be read, unless that has just been said."""
        problem = Problem(
            ProblemKind.UNREADABLE,
            path=path or ".",
            line=None,
            cause=cause,
            remedy=remedy,
            missing=missing,
            minor=minor,
        )
        if problem not in self.problems[-_RECENT_PROBLEMS:]:
            self.problems.append(problem)

    def report_loop(self, path: str) -> None:
        """Record that a link leads back to itself."""
        self.report(path, "it is a loop of symbolic links", "Repair or remove the link.")

    def _report_error(self, path: str, error: OSError) -> None:
        if error.errno == errno.ELOOP:
            self.report_loop(path)
            return
        self.cache.stamps[self.absolute(path)] = UNSETTLED  # so that the next scan tries again
        cause = error.strerror or "it cannot be read"
        self.report(path, cause.lower(), "Make it readable.")

    def exists(self, path: str) -> bool:
        """Whether there is anything by that name, readable or not: reading it is what reports a fault."""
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

    def is_folder(self, path: str) -> bool:
        """Whether the path is a folder, or a link to one."""
        return self.exists(path) and os.path.isdir(self.absolute(path))

    def inside(self, path: str) -> bool:
        """Whether the path is within the boundary once links are followed. It need not exist."""
        real = self._in_real_folder(self.absolute(path))
        if os.path.islink(real):
            real = os.path.realpath(real)
        return f"{real}/".startswith(self._boundary)

    def _in_real_folder(self, absolute: str) -> str:
        """Return a path with the links among its folders followed. Each folder is resolved only once."""
        folder, _, name = absolute.rpartition("/")
        real_folder = self._real_folders.get(folder)
        if real_folder is None:
            real_folder = os.path.realpath(folder or "/").rstrip("/")
            self._real_folders[folder] = real_folder
        return absolute if real_folder == folder else f"{real_folder}/{name}"

    def stat(self, path: str) -> Found | None:
        """Return what the path leads to, or None if it is absent or has been reported."""
        absolute = self.absolute(path)
        try:
            real = self._in_real_folder(absolute)
            status = os.lstat(real)
            stamp = self.cache.note(absolute, status)
            is_link = stat.S_ISLNK(status.st_mode)
            if is_link:
                real = os.path.realpath(real)
            if not f"{real}/".startswith(self._boundary):
                self._report_outside(path)
                return None
            if is_link and not os.path.lexists(real):
                self.cache.stamps[real] = ABSENT
                self.report(path, "it is a link to nothing", "Repair or remove the link.")
                return None
            if is_link or real != absolute:
                status = os.stat(real)
                stamp = self.cache.note(real, status)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self.cache.stamps.setdefault(absolute, ABSENT)
            return None
        except OSError as error:
            self._report_error(path, error)
            return None
        return Found(real, status, stamp)

    def _report_outside(self, path: str) -> None:
        remedy = "fusty follows such a link only in a root that you name: `fusty add PATH --as FORMAT`."
        self.report(path, "it links to a place outside the project", remedy, minor=self._outside_links_are_usual)

    def listing(self, folder: str = "") -> Listing:
        """Return what is in a folder, or nothing if it is not a folder that can be read."""
        found = self.stat(folder)
        if not found or not stat.S_ISDIR(found.status.st_mode):
            return Listing()
        real = found.real_path
        self.cache.listed.add(real)
        try:
            return self.cache.from_folder(("listing", real), found.stamp, partial(_list_folder, real))
        except OSError as error:
            self._report_error(folder, error)
            return Listing()

    def names(self, folder: str = "") -> list[str]:
        """Return all the names in a folder, in order."""
        listing = self.listing(folder)
        return sorted(listing.files + listing.folders + listing.links)

    def read(self, path: str) -> bytes | None:
        """Return a file's bytes, or None if it is absent or has been reported."""
        found = self.stat(path)
        return self._read(path, found) if found else None

    def _read(self, path: str, found: Found) -> bytes | None:
        if not stat.S_ISREG(found.status.st_mode):
            self.report(path, "it is not a regular file", "Replace it with one, or exclude it.")
            return None
        size = found.status.st_size
        if size > MAX_FILE_BYTES:
            self.report(path, "it is over 16 MiB", "Split it, or exclude it.")
            return None
        try:
            return _read_file(found.real_path, size)
        except FileNotFoundError:
            return None
        except OSError as error:
            self._report_error(path, error)
            return None


def _list_folder(folder: str) -> Listing:
    """List a folder, stopping once it is known to hold too many files."""
    listing = Listing()
    with os.scandir(folder) as scan:
        for item in sorted(islice(scan, MAX_FILES + 1), key=lambda item: item.name):
            if item.is_symlink():
                listing.links.append(item.name)
            elif item.is_dir():
                listing.folders.append(item.name)
            else:
                listing.files.append(item.name)
    return listing


def _read_file(real_path: str, expected_size: int) -> bytes:
    """Return a file's bytes, with a single read unless its size has changed since it was looked at."""
    # The flags keep a file swapped for a pipe or a link since the stat from hanging or escaping.
    descriptor = os.open(real_path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        data = os.read(descriptor, expected_size + 1)
        while len(data) != expected_size and len(data) <= MAX_FILE_BYTES:
            more = os.read(descriptor, _CHUNK_BYTES)
            if not more:
                break
            data += more
        return data
    finally:
        os.close(descriptor)
