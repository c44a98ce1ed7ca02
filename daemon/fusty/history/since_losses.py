"""The knowledge that was lost between two scans of one repository, by the daemon's rules and with no stored state."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.checks.knowledge_lost import LOSS
from fusty.checks.registry import Tag, has_tag
from fusty.evidence.git import Repository
from fusty.evidence.snapshot import Snapshot
from fusty.history import explaining, losses
from fusty.history.alarm import alarm_for
from fusty.history.file_text import FileText, characters_in, lines_of
from fusty.history.nearby import written_nearby
from fusty.history.new_text import NewText
from fusty.history.recorder import has_lost_its_text
from fusty.history.removals import Removal, removal_between
from fusty.model import Finding, Root, short_id
from fusty.scan import Scan

_REMEDY = "Put it back from git. If it was meant, add an [[ignore]] for it to .fusty.toml."


class _RootChange(Struct):
    """What one root has lost and gained."""

    root: Root  # where it is now
    removals: list[Removal] = []
    old_texts: dict[str, FileText] = {}  # by path
    new_lines: list[str] = []
    new_files: dict[str, int] = {}  # the characters in each


def lost_between(then: Scan, now: Scan, repository: Repository) -> Iterator[Finding]:
    """Yield an alarm for each root that has lost text. `repository` is the one in which `now` was scanned."""
    if now.settings.values.checks.get(LOSS) == "off":
        return
    present = {snapshot.root.name: snapshot for snapshot in now.snapshots}
    changes = [_change_of(then, old, now, present.pop(old.root.name, None)) for old in then.snapshots]
    in_new_roots = [line for snapshot in present.values() for line in _lines_of_files(now, snapshot)]
    new_text = NewText([*in_new_roots, *(line for change in changes for line in change.new_lines)])
    for change in changes:
        for removal in change.removals:
            removal.seek_in(new_text, change.old_texts[removal.path])
        # A new root may be the old one in another format, so it counts as a new file at the top.
        explaining.share_out(change.removals, change.new_files | {"": sum(map(characters_in, in_new_roots))})
        yield from _alarm(change, now, repository)


def _change_of(then: Scan, old: Snapshot, now: Scan, new: Snapshot | None) -> _RootChange:
    change = _RootChange(new.root if new else _moved(old.root, then, now))
    root = change.root
    old_reader = then.finder.surroundings.reader(old.root)
    reader = now.finder.surroundings.reader(root)
    unmatched = {document.path: document for document in new.parsed.documents} if new else {}
    oversized = {f.path for f in then.findings if f.root_name == root.name and has_tag(f.check, Tag.FILE_SIZE)}
    copies = Counter(document.digest for document in old.parsed.documents)
    for document in old.parsed.documents:
        path = document.path
        successor = unmatched.pop(path, None)
        has_changed = (
            successor.digest != document.digest if successor else has_lost_its_text(reader, path, document.digest)
        )
        is_managed = any(side and side.parsed.is_managed(path) for side in (old, new))
        if not has_changed or is_managed:
            continue
        old_text = FileText(root, path, old_reader.read(path))
        new_text = FileText(root, path, reader.read(path) if successor else None)
        change.new_lines += new_text.lines_not_in(old_text)
        removal = removal_between(old_text, new_text)
        if removal is None or (explaining.could_be_stub(removal) and copies[document.digest] >= explaining.LEAST_STUBS):
            continue
        removal.id = path
        removal.committed = True
        removal.trimmed = path in oversized and explaining.is_trimming(removal, old_text, new_text)
        change.removals.append(removal)
        change.old_texts[path] = old_text
    for path in unmatched:
        lines = lines_of(reader.read(path))
        change.new_lines += lines
        change.new_files[path] = sum(map(characters_in, lines))
    return change


def _moved(root: Root, then: Scan, now: Scan) -> Root:
    """Return where a root that is no longer found would be now."""
    project = now.scope.path
    path = os.path.normpath(project / os.path.relpath(root.path, then.scope.path))
    return replace(root, path=Path(path), project=project, boundary=project)


def _lines_of_files(scan: Scan, snapshot: Snapshot) -> list[str]:
    reader = scan.finder.surroundings.reader(snapshot.root)
    return [line for document in snapshot.parsed.documents for line in lines_of(reader.read(document.path))]


def _alarm(change: _RootChange, now: Scan, repository: Repository) -> Iterator[Finding]:
    """Yield the root's alarm if its removals are a loss even after the whole repository has been searched."""
    removals = change.removals
    if not losses.loss_in(removals):
        return
    explaining.strike_copies(removals, (_lines_of_files(now, snapshot) for snapshot in now.snapshots))
    explaining.strike_copies(removals, written_nearby(repository.top, since=0))
    for removal in removals:
        explaining.strike_pointers(removal, change.old_texts[removal.path])
        losses.excuse_by_git(removal)
    members = losses.loss_in(removals)
    if not members:
        return
    members[0].loss = short_id(change.root.name, LOSS)
    for finding in alarm_for(members, change.root, now.settings, lambda removal: change.old_texts[removal.path]):
        yield replace(finding, remedy=_REMEDY)
