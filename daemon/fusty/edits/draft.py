"""Building a plan: edits collect here, against the bytes that were scanned, and touch nothing on disk."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.catalogue import EntryRef
from fusty.errors import FustyError
from fusty.model import Document, Root, digest_of
from fusty.system.locations import resolved
from fusty.text.source import Source


class Write(Struct, frozen=True):
    """None stands for no file."""

    path: Path
    old: bytes | None
    new: bytes | None
    mode: int | None = None  # for a file that is created, or put back
    link: str = ""  # what a deleted symlink pointed to

    @property
    def risk(self) -> int:
        """0 if it only gains text, 2 if it only loses it."""
        if self.old is None or self.new is None:
            return 0 if self.old is None else 2
        before, after = (
            Counter(line.strip() for line in data.splitlines() if line.strip()) for data in (self.old, self.new)
        )
        if not before - after:
            return 0
        return 1 if after - before else 2


class Plan(Struct, frozen=True):
    title: str
    writes: list[Write]  # copies come before removals
    notes: list[str] = []


class _File(Struct):
    old: bytes | None
    base: bytes | None
    mode: int | None = None
    edits: list[tuple[int, int, str | Iterable[str]]] = []
    then: list[Callable[[Source], Source]] = []


class Draft:
    def __init__(self, title: str) -> None:
        self.title = title
        self.notes: list[str] = []
        self._files: dict[Path, _File] = {}

    def within(self, root: Root, path: str, boundary: Path | None = None) -> Path:
        """The file at a path in a root, provided that no link or `..` leads it outside."""
        file = root.absolute(path)
        if limit := boundary or root.boundary:
            real, limit = resolved(file), resolved(limit)
        else:  # the person's own user-wide files are often links into their dotfiles
            real, limit = file, root.path.parent
        if not real.is_relative_to(limit) or ".git" in real.parts[len(limit.parts) :]:
            raise FustyError(f"it lies outside {limit}", "fusty writes only inside a root.", path=file)
        return file

    def _file(self, path: Path) -> _File:
        if path not in self._files:
            if os.path.lexists(path) and not os.path.isfile(path):
                raise FustyError("it is not a regular file", "Move it out of the way.", path=path)
            data = path.read_bytes() if os.path.isfile(path) else None
            self._files[path] = _File(data, data, stat.S_IMODE(path.stat().st_mode) if data is not None else None)
        return self._files[path]

    def open(self, root: Root, document: Document) -> tuple[Path, Source]:
        """A scanned file, whose line numbers are good only if it has not changed since."""
        path = self.within(root, document.path)
        data = self._file(path).old
        if data is None or digest_of(data) != document.digest:
            raise FustyError("it changed while the plan was being made", "Run the command again.", path=path)
        return path, _source(path, data)

    def exists(self, path: Path) -> bool:
        return self._files[path].base is not None if path in self._files else os.path.lexists(path)

    def free(self, path: Path) -> Path:
        """The path, or the first of `-2`, `-3`, ... that nothing has."""
        names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in range(1, 10**6))
        return next(name for name in names if not self.exists(name) and not os.path.lexists(name))

    def edit(self, path: Path, first: int, last: int, new: str | Iterable[str] = ()) -> None:
        """Replace lines, numbered as they were scanned."""
        file = self._file(path)
        if file.base is None or any(first <= end and start <= last for start, end, _ in file.edits):
            raise FustyError(f"line {first} is changed twice", "Name each entry once.", path=path)
        file.edits.append((first, last, new))

    def cut(self, item: EntryRef) -> Source:
        """Remove an entry and the blank lines below it. Returns its lines, in its file's encoding."""
        path, source = self.open(item.root, item.document)
        last = item.entry.end
        while last < len(source.lines) and not source.lines[last].strip():
            last += 1
        # In a list, the blank line after the last item parts it from what follows.
        tight = item.entry.line > 1 and source.lines[item.entry.line - 2].strip()
        self.edit(path, item.entry.line, item.entry.end if tight else last)
        return replace(source, lines=source.between(item.entry.line, item.entry.end))

    def change(self, path: Path, how: Callable[[Source], Source]) -> None:
        """Applied after the edits by line."""
        if (file := self._file(path)).base is None:
            raise FustyError("it does not exist, or the plan has moved it", "Check the path.", path=path)
        file.then.append(how)

    def append(self, path: Path, block: str | Source, header: str = "") -> None:
        """Add a block at the end, making the file with that header if need be."""
        if not self.exists(path):
            like = replace(block, lines=()) if isinstance(block, Source) else Source()
            self.create(path, like.insert(1, header).encode())
        self.change(path, lambda source: source.append(block.lines if isinstance(block, Source) else block))

    def create(self, path: Path, data: bytes, mode: int | None = None) -> None:
        if self.exists(path):
            raise FustyError("it already exists", "Choose another name.", path=path)
        file = self._file(path)
        file.base, file.mode = data, mode

    def delete(self, path: Path) -> bytes:
        file = self._file(path)
        if (data := self.content(path)) is None:
            raise FustyError("it does not exist, or the plan names it twice", "Check the path.", path=path)
        file.base, file.edits, file.then = None, [], []
        return data

    def move(self, path: Path, to: Path) -> None:
        self.create(to, self.delete(path), self._file(path).mode)

    def content(self, path: Path) -> bytes | None:
        """The file as the plan so far would leave it."""
        file = self._file(path)
        if file.base is None or not (file.edits or file.then):
            return file.base
        source = _source(path, file.base)
        try:
            for first, last, new in sorted(file.edits, key=lambda edit: edit[:2])[::-1]:
                source = source.splice(first, last, new)
            for how in file.then:
                source = how(source)
            return source.encode()
        except ValueError as error:
            raise FustyError(f"it cannot be edited safely: {error}", "Correct that first.", path=path) from None

    @property
    def paths(self) -> list[Path]:
        return list(self._files)

    def plan(self) -> Plan:
        writes = [
            Write(path, file.old, new, file.mode, os.readlink(path) if new is None and path.is_symlink() else "")
            for path, file in self._files.items()
            if (new := self.content(path)) != file.old
        ]
        return Plan(self.title, sorted(writes, key=lambda write: write.risk), self.notes)


def _source(path: Path, data: bytes) -> Source:
    try:
        return Source.of(data)
    except UnicodeError:
        raise FustyError(
            "it is damaged UTF-16, so an edit would change other bytes", "Save it as UTF-8.", path=path
        ) from None
