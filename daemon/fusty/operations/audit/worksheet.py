"""Putting the worksheet together. Every section is always there, so that an empty one shows it was checked."""

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from fusty.agents import AGENTS
from fusty.catalogue import Catalogue
from fusty.checks.registry import Tag, has_tag
from fusty.model import Finding
from fusty.operations.aria.folder import Folder, aria_root
from fusty.operations.audit.items import Item, Section, Worksheet
from fusty.system.locations import Locations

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
    snapshot = aria_root(catalogue, named)
    findings = catalogue.findings()
    plan_files = [path for agent in AGENTS.values() for path in agent.plan_files(locations)]
    items = {
        "memory": list(_memory(catalogue)),
        "plans": [Item(path.name, path=str(path)) for path in plan_files],
        "structure": _of(findings, Tag.AUDIT_STRUCTURE),
        "integrity": _of(findings, Tag.AUDIT_INTEGRITY),
        "stale": _of(findings, Tag.AUDIT_STALE),
        "codemaps": _of(findings, Tag.AUDIT_MAPS),
    }
    plan: dict[str, object] = {"version": 1}
    folder = Folder(snapshot, locations, catalogue.folder, today) if snapshot else None
    if folder:
        items |= folder.items(declined, digests=digests)
        waiting = [*folder.parsed.backlogs.values(), *folder.parsed.ideas]
        plan |= {"root": folder.root.path, "files": {str(folder.root.absolute(d.path)): d.digest for d in waiting}}
    return Worksheet(
        today,
        folder.root.path if folder else None,
        folder.parsed.audits.last_by(today) if folder else None,
        len(folder.parsed.waiting) if folder else 0,
        [Section(key, title, len(items.get(key, [])), items.get(key, [])) for key, title in _TITLES.items()],
        plan | {"items": []},
    )


def _of(findings: list[Finding], tag: Tag) -> list[Item]:
    return [
        Item(f"{f.message} {f.remedy}", f.id, str(Path(f.root, f.path)), f.line, facts={"check": f.check})
        for f in findings
        if has_tag(f.check, tag)
    ]


def _memory(catalogue: Catalogue) -> Iterator[Item]:
    for snapshot in catalogue.snapshots():
        for document in snapshot.parsed.memories():
            for item in snapshot.refs(document):
                if catalogue.covers(item.file):
                    yield Item(item.entry.title, item.id, str(item.file), facts={"lines": document.lines})
