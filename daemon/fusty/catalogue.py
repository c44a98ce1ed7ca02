"""The entries that some scans found, and looking one up by its id, its place or its name."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from fusty.checks.registry import line_id
from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats.entry_ref import EntryRef
from fusty.model import Document, Entry, Finding
from fusty.scan import Scan
from fusty.system.locations import resolved
from fusty.text.words import shorten

_FILE_AND_LINE = re.compile(r"([^\0]+?)(?::(\d{1,9}))?", re.DOTALL)
_FILE_AND_LINES = re.compile(r"([^\0]+):(\d{1,9})-(\d{1,9})", re.DOTALL)
_ID = re.compile(r"[0-9a-f]{8}")
_CHOICES_LISTED = 8
_NAME_WIDTH = 80


class Catalogue:
    """The files and entries of some scans. With `within`, only those under these paths; `folder` is the current one."""

    def __init__(self, scans: Sequence[Scan], folder: Path, within: Sequence[Path] = ()) -> None:
        self.scans = scans
        self.folder = folder
        self._within = within

    def snapshots(self) -> list[Snapshot]:
        """Return every root."""
        return [snapshot for scan in self.scans for snapshot in scan.snapshots]

    def findings(self) -> list[Finding]:
        """Return every finding."""
        return [finding for scan in self.scans for finding in scan.findings]

    def finding(self, name: str) -> Finding | None:
        """Return the finding with an id, or the only one on the line to which `fusty why` gives that id."""
        if not _ID.fullmatch(name):
            return None
        findings = self.findings()
        if own := next((finding for finding in findings if finding.id == name), None):
            return own
        on_line = [finding for finding in findings if line_id(finding) == name]
        if len(on_line) > 1:
            rows = (f"{finding.id}  {finding.path}:{finding.line or 1}" for finding in on_line[:_CHOICES_LISTED])
            choices = "".join(f"\n  {row}" for row in rows)
            raise UsageError(f"`{name}` stands for {len(on_line)} findings", f"Give one id:{choices}")
        return on_line[0] if on_line else None

    def documents(self) -> Iterator[tuple[Snapshot, Document]]:
        """Return every file that the catalogue covers, each with its root."""
        for snapshot in self.snapshots():
            for document in self.documents_of(snapshot):
                yield snapshot, document

    def documents_of(self, snapshot: Snapshot) -> list[Document]:
        """Return those of a root's files that the catalogue covers."""
        root = snapshot.root
        # Naming a single-file root means that file, and not the side files and archives beside it.
        only_its_file = bool(root.file) and root.location in self._within
        if self.covers(root.location) and not only_its_file:
            return snapshot.parsed.documents
        return [document for document in snapshot.parsed.documents if self.covers(root.absolute(document.path))]

    def entries(self) -> Iterator[EntryRef]:
        """Return every entry of those files."""
        for snapshot, document in self.documents():
            yield from snapshot.refs(document)

    def covers(self, path: Path) -> bool:
        """Whether a path is among those that the catalogue is about."""
        return not self._within or any(path.is_relative_to(within) for within in self._within)

    def snapshot_of(self, item: EntryRef) -> Snapshot:
        """Return the root that one of the catalogue's entries came from."""
        return next(snapshot for snapshot in self.snapshots() if snapshot.parsed is item.parsed)

    def with_id(self, entry_id: str, root: str = "") -> list[EntryRef]:
        """Return the entries that have an id, in any root or in the one at this path. Two projects may share an id."""
        return [item for item in self._with_any_id(entry_id) if root in ("", str(item.root.path))]

    def at(self, finding: Finding) -> EntryRef | None:
        """Return the entry on whose lines a finding is, if it is on any."""
        place = self._by_file.get((finding.root, finding.root_name, finding.path))
        if place is None or not finding.line:
            return None
        snapshot, document = place
        entry = document.entry_at(finding.line) or document.former_entry_at(finding.line)
        if finding.line == 1:  # where a finding about a whole file is placed
            entry = _as_one_entry(document) or entry
        return snapshot.ref(document, entry) if entry else None

    def find(self, name: str, *, archived: bool | None = None) -> EntryRef:
        """Return the one entry that a person means. `archived` says which kind to prefer, if the name fits both."""
        found = self._with_any_id(name) or self._with_finding(name) or self._at_place(name) or self._called(name)
        preferred = [item for item in found if archived == (item.entry.lifecycle != "active")]
        found = preferred or found
        if not found:
            remedy = "Give an id from `fusty search`, a file, or FILE:LINE."
            raise UsageError(f"no entry here is called `{shorten(name, _NAME_WIDTH)}`", remedy)
        if len(found) > 1:
            rows = (f"{item.id}  {item.entry.path}:{item.entry.line}  {item.entry.title}" for item in found)
            choices = "".join(f"\n  {row}" for row in list(rows)[:_CHOICES_LISTED])
            raise UsageError(f"`{name}` could mean {len(found)} entries", f"Give one id:{choices}")
        return found[0]

    def find_each(self, name: str) -> list[EntryRef]:
        """Like `find` for a live entry, but FILE:FIRST-LAST may name several, if it is just their lines."""
        item = self.find(name, archived=False)
        inside = [entry for entry in item.document.entries if item.entry.line <= entry.line <= item.entry.end]
        is_several = len(inside) > 1 and (inside[0].line, inside[-1].end) == (item.entry.line, item.entry.end)
        if is_several and _FILE_AND_LINES.fullmatch(name):
            return [replace(item, entry=entry) for entry in inside]
        return [item]

    @cached_property
    def _by_id(self) -> dict[str, list[EntryRef]]:
        found: dict[str, list[EntryRef]] = {}
        for item in self.entries():
            found.setdefault(item.id, []).append(item)
        return found

    @cached_property
    def _former_by_id(self) -> dict[str, list[EntryRef]]:
        found: dict[str, list[EntryRef]] = {}
        for snapshot, document in self.documents():
            for entry in document.former_entries:
                item = snapshot.ref(document, entry)
                found.setdefault(item.id, []).append(item)
        return found

    def _with_any_id(self, entry_id: str) -> list[EntryRef]:
        """Return the entries that have an id now, and those that earlier versions of fusty gave it to."""
        return self._by_id.get(entry_id, []) + self._former_by_id.get(entry_id, [])

    @cached_property
    def _by_file(self) -> dict[tuple[str, str, str], tuple[Snapshot, Document]]:
        return {
            (str(snapshot.root.path), snapshot.root.name, document.path): (snapshot, document)
            for snapshot, document in self.documents()
        }

    def _with_finding(self, finding_id: str) -> list[EntryRef]:
        named = self.finding(finding_id)
        items = (self.at(finding) for finding in self.findings() if named and finding.id == named.id)
        return [item for item in items if item]

    def _at_place(self, name: str) -> list[EntryRef]:
        """Return the entries of FILE, the one at FILE:LINE, or the lines FILE:FIRST-LAST as one entry."""
        if match := _FILE_AND_LINES.fullmatch(name):
            by_file = [snapshot.refs(document) for snapshot, document in self._files_at(match[1])]
            return [items[0].on_lines(int(match[2]), int(match[3])) for items in by_file if items]
        match = _FILE_AND_LINE.fullmatch(name)
        if not match:
            return []
        line = int(match[2] or 0)
        files = self._files_at(match[1])
        return [snapshot.ref(document, entry) for snapshot, document in files for entry in _entries_at(document, line)]

    def _files_at(self, path: str) -> list[tuple[Snapshot, Document]]:
        """Return the files at a path from the current folder, or else from any root."""
        spellings = {Path(os.path.normpath(self.folder / path)), resolved(self.folder / path)}
        files = [(s, document) for s, document in self.documents() if s.root.absolute(document.path) in spellings]
        return files or [(s, document) for s, document in self.documents() if document.path == path]

    def _called(self, name: str) -> list[EntryRef]:
        """Return the entries with this id in their own format, or else this title, or else this file name."""
        current = [item for same_id in self._by_id.values() for item in same_id]
        former = [item for same_id in self._former_by_id.values() for item in same_id]
        return _called(current, name) or _called(former, name)


def _called(items: list[EntryRef], name: str) -> list[EntryRef]:
    by_own_id = [item for item in items if name and item.entry.name == name]
    by_title = [item for item in items if item.entry.title.lower() == name.lower()]
    by_file_name = [item for item in items if item.entry.is_file and Path(item.entry.path).stem == name]
    return by_own_id or by_title or by_file_name


def _as_one_entry(document: Document) -> Entry | None:
    """Return the entry that is the whole of a side file, if the document is one."""
    return next((entry for entry in document.former_entries if entry.is_file), None)


def _entries_at(document: Document, line: int) -> Sequence[Entry]:
    """Return the entry on a line, which for a category's heading is all of that category. Line 0 means the file."""
    if not line:
        whole = _as_one_entry(document)
        return [whole] if whole else document.entries
    entry = document.entry_at(line) or document.former_entry_at(line)
    return [entry] if entry else []


def digests_of(items: Iterable[EntryRef]) -> dict[str, str]:
    """Return the digests of these entries' files, by which a plan is refused once they have changed."""
    return {str(item.file): item.document.digest for item in items}
