"""Building a change: edits collect in a draft, against the bytes that were scanned, and touch nothing on disk."""

import itertools
import os
import stat
from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterable
from enum import IntEnum
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.encodings import require_one_encoding
from fusty.errors import FustyError
from fusty.model import Document, Entry, Root, digest_of
from fusty.system.files import is_dead_link
from fusty.system.locations import resolved
from fusty.text.source import Source

Rewrite = Callable[[Source], Source]
T = TypeVar("T")


class Risk(IntEnum):
    """What a write does to a file's text. Writes go in this order, so a kill leaves text in two places at worst."""

    ONLY_GAINS = 0
    GAINS_AND_LOSES = 1
    ONLY_LOSES = 2


class Write(Struct, frozen=True):
    """One file's bytes before and after a change. None stands for no file."""

    path: Path
    old: bytes | None
    new: bytes | None
    mode: int | None = None  # for a file that is created, or put back
    link: str = ""  # what a deleted symlink pointed to
    dead_link: str = ""  # what a dangling symlink points to, which stands at the path on the side with no file
    # What the path points to before and after, where a file gives way to a link or a link to a file.
    old_link: str = ""
    new_link: str = ""
    new_spelling: str = ""  # the file keeps its bytes, and its name changes only in case

    @property
    def inverse(self) -> "Write":
        """The write that takes this one back."""
        if self.new_spelling:
            return replace(self, path=self.path.with_name(self.new_spelling), new_spelling=self.path.name)
        return replace(self, old=self.new, new=self.old, old_link=self.new_link, new_link=self.old_link)

    @property
    def risk(self) -> Risk:
        """Whether it gains text, loses text, or does both."""
        if self.old is None:
            return Risk.ONLY_GAINS
        if self.new is None:
            return Risk.ONLY_LOSES
        before = _filled_lines(self.old)
        after = _filled_lines(self.new)
        if not before - after:
            return Risk.ONLY_GAINS
        return Risk.GAINS_AND_LOSES if after - before else Risk.ONLY_LOSES


def _filled_lines(data: bytes) -> Counter[bytes]:
    return Counter(line.strip() for line in data.splitlines() if line.strip())


class Plan(Struct, frozen=True):
    """A finished draft: the writes to show, approve and carry out, with notes for the person."""

    title: str
    writes: list[Write]  # the least risky first
    notes: list[str] = []


class _LineEdit(NamedTuple):
    """Lines `first` to `last`, as they were scanned, and what takes their place."""

    first: int
    last: int
    new: str | Iterable[str]


class _LineRewrite(Struct, frozen=True):
    """A change within one line, numbered as it was scanned."""

    line: int
    rewrite: Callable[[str], str]


class _Together(Struct, Generic[T], frozen=True):
    """One rewrite that deals with several things."""

    rewrite: Callable[[list[T], Source], Source]
    things: list[T]

    def __call__(self, source: Source) -> Source:
        return self.rewrite(self.things, source)


def _with_blocks_at_end(blocks: list[str | tuple[str, ...]], source: Source) -> Source:
    return source.insert_blocks(len(source.lines) + 1, blocks)


class _File(Struct):
    """One file in a draft. Its pending steps are applied to `base` in the order in which they are listed here."""

    old: bytes | None  # on disk
    base: bytes | None  # after any creation, move or deletion
    mode: int | None = None
    dead_link: str = ""
    links_to: Path | None = None  # the file to which it becomes a link
    new_spelling: str = ""
    line_rewrites: list[_LineRewrite] = []
    line_edits: list[_LineEdit] = []  # in the order of their lines
    rewrites: list[Rewrite] = []
    last_rewrite: Rewrite | None = None

    @property
    def has_steps(self) -> bool:
        return bool(self.line_rewrites or self.line_edits or self.rewrites or self.last_rewrite)

    def applied_to(self, source: Source) -> Source:
        rewritten: dict[int, str] = {}
        for step in self.line_rewrites:
            rewritten[step.line] = step.rewrite(rewritten.get(step.line, source.lines[step.line - 1]))
        source = source.spliced((line, line, [rewritten[line]]) for line in sorted(rewritten))
        source = source.spliced(self.line_edits)
        for rewrite in self.rewrites:
            source = rewrite(source)
        return self.last_rewrite(source) if self.last_rewrite else source


class Draft:
    """The edits of one change, to any number of files. `plan` turns them into whole-file writes."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.notes: list[str] = []
        self._files: dict[Path, _File] = {}
        self._opened: dict[tuple[Path, object], Source] = {}  # by digest too, since each entry opens its file
        self._moves: dict[Path, Path] = {}

    @property
    def paths(self) -> list[Path]:
        """Every file that the draft has read or changed."""
        return list(self._files)

    @property
    def file_count(self) -> int:
        """The number of `paths`."""
        return len(self._files)

    def paths_after(self, count: int) -> list[Path]:
        """Return the files that the draft has first read or changed since it had so many."""
        newest_first = itertools.islice(reversed(self._files), len(self._files) - count)
        return list(newest_first)[::-1]

    @property
    def new_files(self) -> list[Path]:
        """The files that the draft makes, other than by moving one."""
        made = (path for path, file in self._files.items() if file.old is None and file.base is not None)
        moved = set(self._moves.values())
        return [path for path in made if path not in moved]

    def within(self, root: Root, path: str, boundary: Path | None = None) -> Path:
        """Return the file at a path in a root, provided that no link or `..` leads it outside."""
        file = root.absolute(path)
        limit = boundary or root.boundary
        if limit:
            # Nothing is written through a dangling link, so where it points does not matter.
            real = resolved(file.parent) / file.name if is_dead_link(file) else resolved(file)
            limit = resolved(limit)
        else:  # the person's own user-wide files are often links into their dotfiles
            real = file
            limit = root.path.parent
        if not real.is_relative_to(limit) or ".git" in real.parts[len(limit.parts) :]:
            raise FustyError(f"it lies outside {limit}", "fusty writes only inside a root.", path=file)
        return file

    def open(self, root: Root, document: Document) -> tuple[Path, Source]:
        """Return a scanned file's path and lines. It refuses one that has changed, as its line numbers are stale."""
        path = self.within(root, document.path)
        if source := self._opened.get((path, document.digest)):
            return path, source
        data = self._file(path).old
        if data is None or digest_of(data) != document.digest:
            raise FustyError("it changed while the plan was being made", "Run the command again.", path=path)
        source = _editable(path, data)
        self._opened[path, document.digest] = source
        return path, source

    def exists(self, path: Path) -> bool:
        """Whether anything would be at this path after the edits so far."""
        if path in self._files:
            return self._files[path].base is not None
        return os.path.lexists(path)

    def unused_path(self, path: Path) -> Path:
        """Return the path, or else the first of `NAME-2`, `NAME-3` and so on that nothing has."""
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
        candidates = itertools.chain([path], numbered)
        return next(name for name in candidates if not self.exists(name) and not os.path.lexists(name))

    def content(self, path: Path) -> bytes | None:
        """Return the file's bytes as the edits so far would leave them."""
        file = self._file(path)
        if file.links_to:
            return self.content(file.links_to)
        if file.base is None or not file.has_steps:
            return file.base
        source = _editable(path, file.base)
        try:
            return file.applied_to(source).encode()
        except ValueError as error:
            raise FustyError(f"it cannot be edited safely: {error}", "Correct that first.", path=path) from None

    def rewrite_line(self, path: Path, line: int, rewrite: Callable[[str], str]) -> None:
        """Change the text of one line, numbered as it was scanned. Several of these may change the same line."""
        self._existing(path).line_rewrites.append(_LineRewrite(line, rewrite))

    def replace_lines(self, path: Path, first: int, last: int, new: str | Iterable[str] = ()) -> None:
        """Replace lines, numbered as they were scanned. With `last` one less than `first`, insert before `first`."""
        file = self._file(path)
        starting_above = bisect_right(file.line_edits, last, key=lambda edit: edit.first)
        overlaps = starting_above > 0 and first <= file.line_edits[starting_above - 1].last
        if file.base is None or overlaps:
            raise FustyError(f"line {first} is changed twice", "Name each entry once.", path=path)
        insort(file.line_edits, _LineEdit(first, last, new), key=lambda edit: (edit.first, edit.last))

    def cut(self, root: Root, document: Document, entry: Entry) -> Source:
        """Remove an entry and the blank lines below it. Returns its lines, in its file's encoding."""
        path, source = self.open(root, document)
        last = entry.end
        # In a list, the blank line after the last item parts the list from what follows, so it stays.
        in_list = entry.line > 1 and bool(source.lines[entry.line - 2].strip())
        while not in_list and last < len(source.lines) and not source.lines[last].strip():
            last += 1
        self.replace_lines(path, entry.line, last)
        return replace(source, lines=source.between(entry.line, entry.end))

    def rewrite(self, path: Path, rewrite: Rewrite) -> None:
        """Pass the whole file through a function, after the edits by line and any earlier rewrite."""
        self._existing(path).rewrites.append(rewrite)

    def rewrite_together(self, path: Path, rewrite: Callable[[list[T], Source], Source], thing: T) -> None:
        """Like `rewrite`, but calls in a row with one function make one pass over the file, with all their things."""
        rewrites = self._existing(path).rewrites
        if rewrites and isinstance(rewrites[-1], _Together) and rewrites[-1].rewrite is rewrite:
            rewrites[-1].things.append(thing)
        else:
            rewrites.append(_Together(rewrite, [thing]))

    def rewrite_last(self, path: Path, rewrite: Rewrite) -> None:
        """Pass the whole file through a function once all else is done to it, however often that is asked for."""
        self._existing(path).last_rewrite = rewrite

    def append(self, path: Path, block: str | Source, header: str = "") -> None:
        """Add a block at the end of a file. If there is no such file, it is made with that header."""
        if not self.exists(path):
            empty = replace(block, lines=()) if isinstance(block, Source) else Source()
            self.create(path, empty.insert(1, header).encode())
        self.rewrite_together(path, _with_blocks_at_end, block.lines if isinstance(block, Source) else block)

    def create(self, path: Path, data: bytes, mode: int | None = None) -> None:
        """Make a file where there is none."""
        if self.exists(path):
            raise FustyError("it already exists", "Choose another name.", path=path)
        file = self._file(path)
        file.base = data
        file.mode = mode

    def overwrite(self, path: Path, data: bytes, mode: int | None = None) -> None:
        """Give a file exactly these bytes, in place of anything that it holds and of the edits so far.

        A dangling link is replaced by a regular file. `mode` is used only if the file has to be made.
        """
        if path not in self._files and is_dead_link(path):
            self._files[path] = _File(old=None, base=None, dead_link=os.readlink(path))
        file = self._file(path)
        if file.old is not None:
            mode = file.mode
        self._files[path] = _File(old=file.old, base=data, mode=mode, dead_link=file.dead_link)

    def delete(self, path: Path) -> bytes:
        """Delete a file. Returns its bytes as the edits so far had left them."""
        data = self.content(path)
        if data is None:
            raise FustyError("it does not exist, or the plan names it twice", "Check the path.", path=path)
        file = self._file(path)
        self._files[path] = _File(old=file.old, base=None, mode=file.mode, dead_link=file.dead_link)
        return data

    def move(self, path: Path, to: Path) -> None:
        """Move a file, with its mode and the edits made to it so far.

        Where the disk takes both paths for one, the file is renamed in place, unless this change also edits it.
        """
        if is_same_name(path, to):
            self._existing(path).new_spelling = to.name
        else:
            self.create(to, self.delete(path), self._file(path).mode)
            self._moves[path] = to

    def destination_of(self, path: Path) -> Path | None:
        """Return where a file has been moved to, if it has."""
        return self._moves.get(path)

    def link(self, path: Path, to: Path) -> None:
        """Put a symbolic link to another file in a file's place."""
        self._existing(to)
        self._existing(path).links_to = to

    def plan(self) -> Plan:
        """Return the writes that the edits come to. A file that would end as it began has none."""
        writes = []
        links = []  # made last, when their targets hold all the text
        for path, file in self._files.items():
            new = self.content(path)
            if file.new_spelling and new == file.old:
                writes.append(Write(path, old=new, new=new, new_spelling=file.new_spelling))
            elif file.links_to:
                target = os.path.relpath(resolved(file.links_to), resolved(path.parent))
                links.append(Write(path, old=file.old, new=new, mode=file.mode, new_link=target))
            elif new != file.old:
                link = os.readlink(path) if new is None and path.is_symlink() else ""
                writes.append(Write(path, old=file.old, new=new, mode=file.mode, link=link, dead_link=file.dead_link))
        require_one_encoding((write.path, write.old, write.new) for write in writes)
        writes.sort(key=lambda write: write.risk)
        return Plan(self.title, writes + links, self.notes)

    def _file(self, path: Path) -> _File:
        """Return a file's place in the draft, reading it from disk the first time."""
        if path in self._files:
            return self._files[path]
        if os.path.isfile(path):
            data = path.read_bytes()
            file = _File(old=data, base=data, mode=stat.S_IMODE(path.stat().st_mode))
        elif os.path.lexists(path):
            raise FustyError("it is not a regular file", "Move it out of the way.", path=path)
        else:
            file = _File(old=None, base=None)
        self._files[path] = file
        return file

    def _existing(self, path: Path) -> _File:
        file = self._file(path)
        if file.base is None:
            raise FustyError("it does not exist, or the plan has moved it", "Check the path.", path=path)
        return file


def is_same_name(path: Path, other: Path) -> bool:
    """Whether two paths differ only in the case of their last name, on a disk that does not tell those apart."""
    if path.parent != other.parent or path.name == other.name or path.name.lower() != other.name.lower():
        return False
    return os.path.lexists(other) and other.name not in os.listdir(other.parent)


def _editable(path: Path, data: bytes) -> Source:
    try:
        return Source.of(data)
    except UnicodeError:
        cause = "it is damaged UTF-16, so an edit would change other bytes"
        raise FustyError(cause, "Save it as UTF-8.", path=path) from None
