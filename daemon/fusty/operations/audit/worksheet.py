"""Putting the worksheet together. Every section is always there, so that an empty one shows it was checked."""

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from fusty.catalogue import Catalogue, entries_in
from fusty.checks.audits import last_audit
from fusty.model import Finding
from fusty.operations.audit.folder import Folder, aria_root
from fusty.operations.audit.items import Item, Section, Worksheet
from fusty.system.locations import Locations

_INTEGRITY = ("broken-link", "dead-path", "duplicate-id", "malformed", "unreadable", "hidden-entries")
_TITLES = {
    "insights": "Pending insights",
    "decisions": "Pending decisions",
    "extraction": "Pending extractions",
    "rules": "Pending rules",
    "ideas": "Pending ideas",
    "pre-compact-captures": "Pre-compact captures",
    "subagent-captures": "Subagent captures",
    "task-boundary-captures": "Task-boundary captures",
    "clippings": "Clippings",
    "memory": "Memory files",
    "plans": "Plan files",
    "structure": "Structure and index",
    "integrity": "Integrity issues",
    "stale": "Stale knowledge",
    "codemaps": "Code maps",
    "misfiled": "Misfiled entries",
    "connections": "Missing connections",
    "skill-drift": "Skill drift",
    "shared-blocks": "Shared-block drift",
    "cross-references": "Cross-references",
    "themes": "Emerging themes",
    "promotions": "Cross-project promotion candidates",
    "tags": "Tag health",
}


def build(
    catalogue: Catalogue,
    locations: Locations,
    today: date,
    declined: Collection[str],
    *,
    digests: bool = False,
    named: Path | None = None,
) -> Worksheet:
    pair = aria_root(catalogue, named)
    findings = [finding for scan in catalogue.scans for finding in scan.findings]
    items = {
        "memory": list(_memory(catalogue)),
        "plans": [Item(path.name, path=str(path)) for path in sorted((locations.agents["claude"] / "plans").glob("*"))],
        "structure": _of(findings, "missing-structure", "stale-index"),
        "integrity": _of(findings, *_INTEGRITY),
        "stale": _of(findings, "unverified", "stale-status"),
        "codemaps": _of(findings, "codemap-stale", "codemap-coverage"),
    }
    plan: dict[str, object] = {"version": 1}
    folder = Folder(*pair, locations, catalogue.folder, today) if pair else None
    if folder:
        items |= folder.items(declined, digests=digests)
        waiting = [*folder.parsed.backlogs.values(), *folder.parsed.ideas]
        plan |= {"root": folder.root.path, "files": {str(folder.root.absolute(d.path)): d.digest for d in waiting}}
    return Worksheet(
        today,
        folder.root.path if folder else None,
        last_audit(folder.parsed.audits, today) if folder else None,
        len(folder.parsed.live) if folder else 0,
        [Section(key, title, len(items.get(key, [])), items.get(key, [])) for key, title in _TITLES.items()],
        plan | {"items": []},
    )


def _of(findings: list[Finding], *names: str) -> list[Item]:
    return [
        Item(f"{f.message} {f.remedy}", f.id, str(Path(f.root, f.path)), f.line, facts={"check": f.check})
        for f in findings
        if f.check in names
    ]


def _memory(catalogue: Catalogue) -> Iterator[Item]:
    for scan, snapshot, document in catalogue.documents():
        if snapshot.root.variant == "memory" and not document.is_archive and document.path != "MEMORY.md":
            for item in entries_in(scan, snapshot, document):
                yield Item(item.entry.title, item.id, str(item.file), facts={"lines": document.lines})
