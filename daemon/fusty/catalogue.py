"""The entries that some scans found, and looking one up by its id, its place or its name."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TypeVar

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

K = TypeVar("K")
T = TypeVar("T")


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
        if own := self._findings_by_id.get(name):
            return own[0]
        on_line = self._findings_by_line_id.get(name, [])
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
        if not _FILE_AND_LINES.fullmatch(name):
            return [item]
        inside = item.document.entries_from(item.entry.line, item.entry.end)
        is_several = len(inside) > 1 and (inside[0].line, inside[-1].end) == (item.entry.line, item.entry.end)
        return [replace(item, entry=entry) for entry in inside] if is_several else [item]

    @cached_property
    def _by_id(self) -> dict[str, list[EntryRef]]:
        return _grouped(self.entries(), lambda item: item.id)

    @cached_property
    def _former_by_id(self) -> dict[str, list[EntryRef]]:
        items = (s.ref(document, entry) for s, document in self.documents() for entry in document.former_entries)
        return _grouped(items, lambda item: item.id)

    @cached_property
    def _findings_by_id(self) -> dict[str, list[Finding]]:
        return _grouped(self.findings(), lambda finding: finding.id)

    @cached_property
    def _findings_by_line_id(self) -> dict[str, list[Finding]]:
        return _grouped(self.findings(), line_id)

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
        items = map(self.at, self._findings_by_id[named.id] if named else [])
        return [item for item in items if item]

    def _at_place(self, name: str) -> list[EntryRef]:
        """Return the entries of FILE, the one at FILE:LINE, or the lines FILE:FIRST-LAST as one entry."""
        if match := _FILE_AND_LINES.fullmatch(name):
            firsts = [
                s.ref(document, document.entries[0]) for s, document in self._files_at(match[1]) if document.entries
            ]
            return [item.on_lines(int(match[2]), int(match[3])) for item in firsts]
        match = _FILE_AND_LINE.fullmatch(name)
        if not match:
            return []
        line = int(match[2] or 0)
        files = self._files_at(match[1])
        return [snapshot.ref(document, entry) for snapshot, document in files for entry in _entries_at(document, line)]

    def _files_at(self, path: str) -> list[tuple[Snapshot, Document]]:
        """Return the files at a path from the current folder, or else from any root."""
        spellings = dict.fromkeys([Path(os.path.normpath(self.folder / path)), resolved(self.folder / path)])
        files = [file for spelling in spellings for file in self._by_full_path.get(spelling, [])]
        return files or self.files_in_roots_at(path)

    def files_in_roots_at(self, path: str) -> list[tuple[Snapshot, Document]]:
        """Return the files that have this path in their root."""
        return self._by_path_in_root.get(path, [])

    def files_really_at(self, real_path: Path) -> list[tuple[Snapshot, Document]]:
        """Return the files that have this path once links are followed."""
        return self._by_real_path.get(real_path, [])

    @cached_property
    def _by_real_path(self) -> dict[Path, list[tuple[Snapshot, Document]]]:
        return _grouped(self.documents(), lambda file: resolved(file[0].root.absolute(file[1].path)))

    @cached_property
    def _by_full_path(self) -> dict[Path, list[tuple[Snapshot, Document]]]:
        return _grouped(self.documents(), lambda file: file[0].root.absolute(file[1].path))

    @cached_property
    def _by_path_in_root(self) -> dict[str, list[tuple[Snapshot, Document]]]:
        return _grouped(self.documents(), lambda file: file[1].path)

    def _called(self, name: str) -> list[EntryRef]:
        return self._names.called(name) or self._former_names.called(name)

    @cached_property
    def _names(self) -> "_Names":
        return _Names(list(chain.from_iterable(self._by_id.values())))

    @cached_property
    def _former_names(self) -> "_Names":
        return _Names(list(chain.from_iterable(self._former_by_id.values())))


class _Names:
    """Some entries, by each name that a person might give them."""

    def __init__(self, items: list[EntryRef]) -> None:
        self._by_own_id = _grouped((item for item in items if item.entry.name), lambda item: item.entry.name)
        self._by_title = _grouped(items, lambda item: item.entry.title.lower())
        files = (item for item in items if item.entry.is_file)
        self._by_file_name = _grouped(files, lambda item: Path(item.entry.path).stem)

    def called(self, name: str) -> list[EntryRef]:
        """Return the entries with this id in their own format, or else this title, or else this file name."""
        return self._by_own_id.get(name) or self._by_title.get(name.lower()) or self._by_file_name.get(name, [])


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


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
