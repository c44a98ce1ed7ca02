"""The knowledge that was lost between two scans of one repository."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from fusty.checks.knowledge_lost import LOSS
from fusty.checks.registry import Tag, has_tag
from fusty.evidence.git import Repository
from fusty.evidence.snapshot import Snapshot
from fusty.history import excuses, losses, missing
from fusty.history.missing import Text
from fusty.history.tracker import text_of
from fusty.history.vault import FileOutline, Removal, RootState
from fusty.model import Finding, short_id
from fusty.scan import Scan


def lost_between(then: Scan, now: Scan, repository: Repository) -> Iterator[Finding]:
    if now.settings.values.checks.get(LOSS) == "off":
        return
    present = {snapshot.root.name: snapshot for snapshot in now.snapshots}
    added: list[str] = []
    found = [list(_removals(then, old, now, present.pop(old.root.name, None), added)) for old in then.snapshots]
    for snapshot in present.values():
        reader = now.finder.surroundings.reader(snapshot.root)
        added += [line for d in snapshot.parsed.documents for line in text_of(reader.read(d.path)).lines]
    written = Text(added)
    for pairs in found:
        for removal, old in pairs:
            missing.strike(removal, old, written, exact=False)
        pairs = [pair for pair in pairs if not missing.was_consolidated(pair[0], written)]
        for text in excuses.written_nearby(repository.top, 0) if losses.is_loss([pair[0] for pair in pairs]) else ():
            for removal, old in pairs:
                missing.strike(removal, old, text, exact=True)
        if losses.is_loss(removals := [removal for removal, _ in pairs if removal.entries or removal.lines]):
            for finding in losses.finding(removals, now.settings):
                yield replace(
                    finding,
                    evidence=finding.evidence.rpartition("; noticed")[0],
                    remedy="Put it back from git. If it was meant, add an [[ignore]] for it to .fusty.toml.",
                )


def _removals(
    then: Scan, old: Snapshot, now: Scan, new: Snapshot | None, added: list[str]
) -> Iterator[tuple[Removal, Text]]:
    path = now.scope.path / os.path.relpath(old.root.path, then.scope.path)
    root = (
        new.root
        if new
        else replace(old.root, path=Path(os.path.normpath(path)), project=now.scope.path, boundary=now.scope.path)
    )
    past, reader = (then.finder.surroundings.reader(old.root), now.finder.surroundings.reader(root))
    documents = {document.path: document for document in new.parsed.documents} if new else {}
    big = {f.path for f in then.findings if f.root_name == root.name and has_tag(f.check, Tag.FILE_SIZE)}
    for document in old.parsed.documents:
        after = documents.pop(document.path, None)
        if after.digest == document.digest if after else os.path.lexists(root.absolute(document.path)):
            continue
        was, is_now = (text_of(past.read(document.path)), text_of(reader.read(document.path) if after else None))
        name = short_id(root.name, LOSS)
        removal = Removal(
            name, RootState(root, 0), document.path, "", FileOutline.of(document), 0, committed=True, loss=name
        )
        missing.compare(removal, was, is_now, FileOutline.of(after) if after else None)
        added += missing.added_lines(was, removal.outline, is_now, FileOutline.of(after)) if after else []
        if not losses.routine(removal) and (removal.emptied or document.path not in big):
            yield removal, was
    added += [line for path in documents for line in text_of(reader.read(path)).lines]
