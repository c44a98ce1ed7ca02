"""The entries that some scans found: each with its file and its age, by id, name or place."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from fusty.errors import UsageError
from fusty.evidence.ages import Age, FileAges, own_age
from fusty.evidence.commits import CommitHistories
from fusty.evidence.snapshot import Snapshot
from fusty.model import Document, Entry, Finding, Root, entry_id
from fusty.reading.reader import Reader
from fusty.scan import Scan
from fusty.system.locations import resolved
from fusty.text.source import decode_text
from fusty.text.words import shorten


class EntryRef(Struct, frozen=True):
    scan: Scan
    snapshot: Snapshot
    document: Document
    entry: Entry

    @property
    def root(self) -> Root:
        return self.snapshot.root

    @property
    def id(self) -> str:
        return entry_id(self.root, self.entry)

    @property
    def file(self) -> Path:
        return self.root.absolute(self.entry.path)

    def text(self) -> str:
        lines = text_in(self.scan, self.root, self.entry.path).split("\n")
        return "\n".join(lines[self.entry.line - 1 : self.entry.end])

    def described(self) -> dict[str, object]:
        entry = self.entry
        return {"id": self.id, "root": self.root.path, "path": entry.path, "line": entry.line, "title": entry.title}


def reader_for(scan: Scan, root: Root) -> Reader:
    return Reader(root, scan.finder.cache, scan.finder)


def text_in(scan: Scan, root: Root, path: str) -> str:
    return decode_text(reader_for(scan, root).read(path) or b"")


def entries_in(scan: Scan, snapshot: Snapshot, document: Document) -> list[EntryRef]:
    return [EntryRef(scan, snapshot, document, entry) for entry in document.entries]


class Ages:
    """How old any entry is, for those who must judge how far to trust it."""

    def __init__(self, scan: Scan, snapshot: Snapshot, histories: CommitHistories) -> None:
        self.ages = FileAges(reader_for(scan, snapshot.root), scan.finder.repository(snapshot.root.path), histories)

    def of(self, document: Document, entry: Entry) -> Age:
        written = Age(entry.created, "its own date") if entry.created else None
        return own_age(entry) or written or self.ages.changed(document)


class Catalogue:
    def __init__(self, scans: Sequence[Scan], folder: Path, within: Sequence[Path] = ()) -> None:
        self._within = within
        self.scans = scans
        self.folder = folder

    def snapshots(self) -> Iterator[tuple[Scan, Snapshot]]:
        return ((scan, snapshot) for scan in self.scans for snapshot in scan.snapshots)

    def documents(self) -> Iterator[tuple[Scan, Snapshot, Document]]:
        for scan, snapshot in self.snapshots():
            root = snapshot.root
            whole = self.covers(root.location) and not (root.file and root.location in self._within)
            yield from (
                (scan, snapshot, d) for d in snapshot.parsed.documents if whole or self.covers(root.absolute(d.path))
            )

    def covers(self, path: Path) -> bool:
        return not self._within or any(path.is_relative_to(within) for within in self._within)

    @cached_property
    def _by_id(self) -> dict[str, list[EntryRef]]:
        found: dict[str, list[EntryRef]] = {}
        for triple in self.documents():
            for item in entries_in(*triple):
                found.setdefault(item.id, []).append(item)
        return found

    @cached_property
    def _by_file(self) -> dict[tuple[str, str, str], tuple[Scan, Snapshot, Document]]:
        return {(str(s.root.path), s.root.name, d.path): (scan, s, d) for scan, s, d in self.documents()}

    def with_id(self, name: str, root: str = "") -> list[EntryRef]:
        return [item for item in self._by_id.get(name, ()) if root in ("", str(item.root.path))]

    def document_of(self, finding: Finding) -> tuple[Scan, Snapshot, Document] | None:
        return self._by_file.get((finding.root, finding.root_name, finding.path))

    def digests(self, items: Iterable[EntryRef]) -> dict[str, str]:
        """For a plan's `files`."""
        return {str(item.file): item.document.digest for item in items}

    def at(self, finding: Finding) -> EntryRef | None:
        triple = self.document_of(finding)
        entry = triple and finding.line and triple[2].entry_at(finding.line)
        return EntryRef(*triple, entry) if triple and entry else None

    def find(self, name: str, *, archived: bool | None = None) -> EntryRef:
        """`archived` says which to prefer when the name fits both an archived entry and a live one."""
        found = self._by_id.get(name) or self._by_finding(name) or self._by_place(name) or self._by_name(name)
        found = [item for item in found if archived == (item.entry.lifecycle != "active")] or found
        if not found:
            remedy = "Give an id from `fusty search`, a file, or FILE:LINE."
            raise UsageError(f"no entry here is called `{shorten(name, 80)}`", remedy)
        if found[1:]:
            choices = "".join(
                f"\n  {item.id}  {item.entry.path}:{item.entry.line}  {item.entry.title}" for item in found[:8]
            )
            raise UsageError(f"`{name}` could mean {len(found)} entries", f"Give one id:{choices}")
        return found[0]

    def _by_finding(self, name: str) -> list[EntryRef]:
        named = (self.at(finding) for scan in self.scans for finding in scan.findings if finding.id == name)
        return list(filter(None, named))

    def _by_place(self, name: str) -> list[EntryRef]:
        match = re.fullmatch(r"([^\0]+?)(?::(\d{1,9}))?", name, re.DOTALL)
        if not match:
            return []
        path, line = match[1], int(match[2] or 0)
        here = {Path(os.path.normpath(self.folder / path)), resolved(self.folder / path)}
        named = [triple for triple in self.documents() if triple[1].root.absolute(triple[2].path) in here]
        items = [
            item
            for triple in named or [t for t in self.documents() if t[2].path == path]
            for item in entries_in(*triple)
        ]
        return [item for item in items if not line or item.entry.line <= line <= item.entry.end]

    def _by_name(self, name: str) -> list[EntryRef]:
        items = [item for same in self._by_id.values() for item in same]
        titled = (item for item in items if item.entry.title.lower() == name.lower())
        filed = (item for item in items if item.entry.is_file and Path(item.entry.path).stem == name)
        return [item for item in items if name and item.entry.name == name] or list(titled) or list(filed)
