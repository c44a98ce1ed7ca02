"""The fixes that `fusty review` offers for each kind of finding."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fusty.catalogue import Catalogue, EntryRef, entries_in
from fusty.checks import LOSS, SIZE_CHECKS
from fusty.cli import audit, compact, consolidate, entries, lost
from fusty.cli.approval import Approval
from fusty.cli.aria_audit import Auditor
from fusty.cli.split import split_files
from fusty.edits.draft import Draft
from fusty.formats import aria
from fusty.formats.agent import AgentRoot
from fusty.formats.agent.layout import memory_folder
from fusty.model import Finding, Level
from fusty.operations import repairs, split
from fusty.scan import Scan
from fusty.text.words import plural

Fix = tuple[str, str, Callable[[], object]]  # its key, its label, and what it does
AUDITS = ("audit-backlog", "audit-due", "stale-ideas", "pending-captures")
_MERGEABLE = ("too-many-entries", "file-too-large", "overlapping-entries")
_COMPACTABLE = ("too-many-entries", "finished-tasks", "decayed-lesson", "archive-candidate")
_VERIFIABLE = ("unverified", "lesson-needs-review", "code-drift", "decayed-lesson")
_ARCHIVABLE = (*_VERIFIABLE, "orphan", "superseded-design", "done-but-referenced", "duplicate-id", "stale-status")


def fixes_for(approval: Approval, scan: Scan, findings: Sequence[Finding]) -> Iterator[Fix]:
    first, folder = findings[0], approval.session.folder
    check, catalogue = first.check, Catalogue([scan], folder)
    if check == LOSS:
        yield "r", "restore", partial(lost.restore_lost, approval, [scan.scope], [first.id])
    if not (snapshot := scan.snapshot_of(first)):
        return
    root = snapshot.root
    items = list({item.id: item for item in filter(None, map(catalogue.at, findings))}.values())
    paths = [Path(first.root, first.path), *(Path(finding.root, finding.path).resolve() for finding in findings)]
    yield from _for_files(approval, Catalogue([scan], folder, paths), first, items)
    if check in AUDITS or first.path == aria.LEGACY_IDEAS:
        yield "r", "run the audit", Auditor(approval, root.path).run
    if root.format == "aria" and first.path == aria.INDEX and check in ("stale-index", "broken-link"):
        yield "r", "rebuild the index", partial(audit.rebuild_indexes, approval, Catalogue([scan], folder, [root.path]))
    if items:
        yield from _for_entries(approval, check, items)
    if (draft := _repair(approval, catalogue, findings)) and draft.plan().writes:
        yield "f", draft.title[0].lower() + draft.title[1:], partial(approval.carry_out, draft)


def _for_files(approval: Approval, files: Catalogue, finding: Finding, items: Sequence[EntryRef]) -> Iterator[Fix]:
    if finding.check in _MERGEABLE and (merges := consolidate.offered(approval, files)):
        label = f"consolidate ({plural(len(merges), 'group')})"
        yield "c", label, partial(consolidate.merge_groups, approval, files, merges, ask=True)
    everything = (item for triple in files.documents() for item in entries_in(*triple))
    if finding.check in SIZE_CHECKS and any(map(split.movable, everything)):
        yield "p", "split", partial(split_files, approval, files, least=min(finding.level, Level.NOTICE))
    if finding.check in _COMPACTABLE:
        wanted = {item.id for item in items}
        if found := [c for c in compact.candidates(approval, files) if not wanted or c.item.id in wanted]:
            yield "m", f"compact ({len(found):,})", partial(compact.compact_these, approval, found)


def _for_entries(approval: Approval, check: str, items: Sequence[EntryRef]) -> Iterator[Fix]:
    each = " all" if len(items) > 1 else ""
    if check in _VERIFIABLE and all(item.entry.is_file or item.entry.type == "lesson" for item in items):
        verb = "renew" if "lesson" in check else "verify"
        yield "v", verb + each, partial(entries.verify_these, approval, items)
    if check in _ARCHIVABLE and check != "decayed-lesson":
        yield "x", f"archive{each}", partial(entries.archive_these, approval, items)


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
