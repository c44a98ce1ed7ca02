"""The fixes that `fusty review` offers for each kind of finding."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fusty.catalogue import Catalogue, entries_in
from fusty.changes import repairs, split
from fusty.changes.draft import Draft
from fusty.checks import LOSS
from fusty.cli import audit, entries, merging, tidying
from fusty.cli.auditing import Auditor
from fusty.cli.changing import Changer
from fusty.formats import aria
from fusty.formats.agent import AgentReading
from fusty.formats.agent.layout import memory_folder
from fusty.model import Finding, Level
from fusty.scan import Scan
from fusty.text.words import plural

Fix = tuple[str, str, Callable[[], object]]  # its key, its label, and what it does
AUDITS = ("audit-backlog", "audit-due", "stale-ideas", "pending-captures")
_VERIFIABLE = ("unverified", "lesson-needs-review", "code-drift", "decayed-lesson")
_ARCHIVABLE = (*_VERIFIABLE, "orphan", "superseded-design", "done-but-referenced", "duplicate-id", "stale-status")


def fixes_for(changer: Changer, scan: Scan, findings: Sequence[Finding]) -> Iterator[Fix]:
    first, folder = findings[0], changer.session.folder
    check, snapshot = first.check, scan.snapshot_of(first)
    catalogue = Catalogue([scan], folder)
    files = Catalogue(
        [scan],
        folder,
        [Path(finding.root, finding.path).resolve() for finding in findings] + [Path(first.root, first.path)],
    )
    items = list({item.id: item for item in filter(None, map(catalogue.at, findings))}.values())
    each = " all" if items[1:] else ""
    if check == LOSS:
        yield "r", "restore", partial(entries.restore_lost, changer, [scan.scope], [first.id])
    if snapshot is None:
        return
    if check in ("too-many-entries", "file-too-large", "overlapping-entries") and (
        merges := merging.offered(changer, files)
    ):
        yield (
            "c",
            f"consolidate ({plural(len(merges), 'group')})",
            partial(merging.merge_groups, changer, files, merges, ask=True),
        )
    if check in split.ANSWERS and any(
        split.movable(item) for triple in files.documents() for item in entries_in(*triple)
    ):
        yield "p", "split", partial(tidying.split_files, changer, files, least=min(first.level, Level.NOTICE))
    if check in ("too-many-entries", "finished-tasks", "decayed-lesson", "archive-candidate"):
        wanted = {item.id for item in items}
        if found := [c for c in tidying.candidates(changer, files) if not wanted or c.item.id in wanted]:
            yield "m", f"compact ({len(found):,})", partial(tidying.compact_these, changer, found)
    if check in AUDITS or first.path == aria.LEGACY_IDEAS:
        yield "r", "run the audit", Auditor(changer, snapshot.root.path).run
    if check == "stale-index" or (
        check == "broken-link" and first.path == aria.INDEX and snapshot.root.format == "aria"
    ):
        yield (
            "r",
            "rebuild the index",
            partial(audit.rebuild_indexes, changer, Catalogue([scan], folder, [snapshot.root.path])),
        )
    if check in _VERIFIABLE and items and all(not item.entry.key or item.entry.type == "lesson" for item in items):
        yield (
            "v",
            f"{'renew' if 'lesson' in check else 'verify'}{each}",
            partial(entries.verify_these, changer, items),
        )
    if check in _ARCHIVABLE and check != "decayed-lesson" and items:
        yield "x", f"archive{each}", partial(entries.archive_these, changer, items)
    if (draft := _repair(changer, catalogue, findings)) and draft.paths and draft.plan().writes:
        yield "f", draft.title[0].lower() + draft.title[1:], partial(changer.carry_out, draft)


def _repair(changer: Changer, catalogue: Catalogue, findings: Sequence[Finding]) -> Draft | None:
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
            repairs.move_memory(
                draft, snapshot, memory_folder(changer.session.places, scan.explorer.main_checkout(scan.scope.path))
            )
        case "shadowed-instructions" if shadowed := snapshot.read_as(AgentReading).shadowed:
            draft = Draft("Import it")
            draft.append(draft.within(root, shadowed[1]), f"@{'../' * shadowed[1].count('/')}{shadowed[0]}")
        case _:
            return None
    return draft
