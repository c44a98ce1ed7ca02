"""The fixes that `fusty review` offers for each kind of finding."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from fusty.catalogue import Catalogue, EntryRef, entries_in
from fusty.checks import LOSS, SIZE_CHECKS
from fusty.cli import archive, compact, consolidate, reindex, restore, verify
from fusty.cli.approval import Approval
from fusty.cli.aria_audit import Auditor
from fusty.cli.split import split_files
from fusty.edits.draft import Draft
from fusty.formats import aria
from fusty.formats.agent import AgentRoot
from fusty.formats.agent.layout import memory_folder
from fusty.model import Finding, Level, Tool
from fusty.operations import repairs, split
from fusty.operations.compact import current_candidates
from fusty.operations.consolidate import open_proposals
from fusty.operations.review import Offer, asks_for_audit
from fusty.scan import Scan
from fusty.text.words import plural

_MERGEABLE = ("too-many-entries", "file-too-large", "overlapping-entries")
_COMPACTABLE = ("too-many-entries", "finished-tasks", "decayed-lesson", "archive-candidate")
_VERIFIABLE = ("unverified", "lesson-needs-review", "code-drift", "decayed-lesson")
_ARCHIVABLE = (*_VERIFIABLE, "orphan", "superseded-design", "done-but-referenced", "duplicate-id", "stale-status")


def fixes_for(approval: Approval, scan: Scan, findings: Sequence[Finding]) -> Iterator[Offer]:
    first, folder = findings[0], approval.session.folder
    check, catalogue = first.check, Catalogue([scan], folder)
    if check == LOSS:
        yield Offer("r", "restore", partial(restore.restore_lost, approval, [scan.scope], [first.id]))
    if not (snapshot := scan.snapshot_of(first)):
        return
    root = snapshot.root
    items = list({item.id: item for item in filter(None, map(catalogue.at, findings))}.values())
    paths = [Path(first.root, first.path), *(Path(finding.root, finding.path).resolve() for finding in findings)]
    yield from _for_files(approval, Catalogue([scan], folder, paths), first, items)
    if asks_for_audit(check) or first.path == aria.LEGACY_IDEAS:
        yield Offer("r", "run the audit", Auditor(approval, root.path).run, Tool.AUDIT)
    if root.format == "aria" and first.path == aria.INDEX and check in ("stale-index", "broken-link"):
        yield Offer(
            "r", "rebuild the index", partial(reindex.rebuild_indexes, approval, Catalogue([scan], folder, [root.path]))
        )
    if items:
        yield from _for_entries(approval, catalogue, check, items)
    if (draft := _repair(approval, catalogue, findings)) and draft.plan().writes:
        yield Offer("f", draft.title[0].lower() + draft.title[1:], partial(approval.carry_out, draft))


def _for_files(approval: Approval, files: Catalogue, finding: Finding, items: Sequence[EntryRef]) -> Iterator[Offer]:
    if finding.check in _MERGEABLE and (merges := open_proposals(approval.session, files)):
        label = f"consolidate ({plural(len(merges), 'group')})"
        yield Offer("c", label, partial(consolidate.merge_one_by_one, approval, merges))
    everything = (item for triple in files.documents() for item in entries_in(*triple))
    if finding.check in SIZE_CHECKS and any(map(split.movable, everything)):
        yield Offer("p", "split", partial(split_files, approval, files, least=min(finding.level, Level.NOTICE)))
    if finding.check in _COMPACTABLE:
        wanted = {item.id for item in items}
        if found := [c for c in current_candidates(approval.session, files) if not wanted or c.item.id in wanted]:
            yield Offer("m", f"compact ({len(found):,})", partial(compact.compact_candidates, approval, found))


def _for_entries(approval: Approval, catalogue: Catalogue, check: str, items: Sequence[EntryRef]) -> Iterator[Offer]:
    each = " all" if len(items) > 1 else ""
    if check in _VERIFIABLE and all(item.entry.is_file or item.entry.type == "lesson" for item in items):
        verb = "renew" if "lesson" in check else "verify"
        yield Offer("v", verb + each, partial(verify.verify_entries, approval, catalogue, items))
    if check in _ARCHIVABLE and check != "decayed-lesson":
        yield Offer("x", f"archive{each}", partial(archive.archive_entries, approval, items))


def _repair(approval: Approval, catalogue: Catalogue, findings: Sequence[Finding]) -> Draft | None:
    (scan,), first = catalogue.scans, findings[0]
    if not (snapshot := scan.snapshot_of(first)):
        return None
    root, named = snapshot.root, {(finding.path, finding.key) for finding in findings}
    match first.check:
        case "hidden-entries":
            draft = Draft("Move out of hiding")
            repairs.unhide(draft, list(filter(None, map(catalogue.at, findings))))
        case "dead-path":
            draft = Draft("Use the new name")
            for dead in snapshot.dead:
                if dead.new_name and (dead.document.path, dead.mention.path) in named:
                    repairs.rename_path(draft, root, dead)
        case "broken-link":
            draft = Draft("Unlink, keeping the words")
            for document, link, _ in snapshot.graph.broken:
                if (document.path, link.target) in named:
                    repairs.unlink(draft, root, document, link.line, link.target)
        case "stranded-memory":
            draft = Draft("Move the memory here")
            checkout = scan.finder.main_checkout(scan.scope.path)
            repairs.move_memory(draft, snapshot, memory_folder(approval.session.locations, checkout))
        case "shadowed-instructions" if shadowed := snapshot.read_as(AgentRoot).shadowed:
            draft = Draft("Import it")
            draft.append(draft.within(root, shadowed[1]), f"@{'../' * shadowed[1].count('/')}{shadowed[0]}")
        case _:
            return None
    return draft
