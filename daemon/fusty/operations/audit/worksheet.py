"""Putting the worksheet together. Every section is always there, so that an empty one shows it was checked."""

from collections.abc import Iterator
from pathlib import Path

from fusty.agents import AGENTS
from fusty.catalogue import Catalogue
from fusty.checks.registry import Tag, has_tag
from fusty.model import Finding
from fusty.operations import marks
from fusty.operations.aria import worksheet_sections
from fusty.operations.aria.audited_folder import AuditedFolder, find_folder
from fusty.operations.audit.items import BlankPlan, FindingFacts, Item, MemoryFacts, Section, SectionKey, Worksheet
from fusty.operations.audit.subject import AuditSubject
from fusty.operations.session import Session
from fusty.system.locations import Locations

_PLAN_VERSION = 1
_TITLES: dict[SectionKey, str] = {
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


def worksheet_for(session: Session, subject: AuditSubject, *, digests: bool = False) -> Worksheet:
    """Return the subject's worksheet, without the promotions that the person has declined.

    With `digests`, each captured transcript comes with a digest of its text.
    """
    today = session.today
    folder = find_folder(subject.catalogue, session.locations, subject.named_folder)
    items = _general_items(subject.catalogue, session.locations)
    if folder:
        declined = marks.marked(session, "declined-promotion")
        items |= worksheet_sections.items_of(folder, today, declined, digests=digests)
    return Worksheet(
        today=today,
        root=folder.root.path if folder else None,
        last_audit=folder.parsed.audits.last_by(today) if folder else None,
        backlog=len(folder.parsed.waiting) if folder else 0,
        sections=[_section(key, items.get(key, [])) for key in _TITLES],
        plan=_blank_plan(folder),
    )


def _section(key: SectionKey, items: list[Item]) -> Section:
    return Section(key=key, title=_TITLES[key], count=len(items), items=items)


def _blank_plan(folder: AuditedFolder | None) -> BlankPlan:
    if folder is None:
        return BlankPlan(version=_PLAN_VERSION, items=[])
    documents = [*folder.parsed.backlogs.values(), *folder.parsed.ideas]
    digests = {str(folder.root.absolute(document.path)): document.digest for document in documents}
    return BlankPlan(version=_PLAN_VERSION, root=folder.root.path, files=digests, items=[])


def _general_items(catalogue: Catalogue, locations: Locations) -> dict[SectionKey, list[Item]]:
    """Return the items of the sections that need no ARIA folder."""
    findings = catalogue.findings()
    plan_files = [path for agent in AGENTS.values() for path in agent.plan_files(locations)]
    return {
        "memory": list(_memories(catalogue)),
        "plans": [Item(path.name, path=str(path)) for path in plan_files],
        "structure": _findings_tagged(findings, Tag.AUDIT_STRUCTURE),
        "integrity": _findings_tagged(findings, Tag.AUDIT_INTEGRITY),
        "stale": _findings_tagged(findings, Tag.AUDIT_STALE),
        "codemaps": _findings_tagged(findings, Tag.AUDIT_MAPS),
    }


def _findings_tagged(findings: list[Finding], tag: Tag) -> list[Item]:
    return [
        Item(
            f"{finding.message} {finding.remedy}",
            id=finding.id,
            path=str(Path(finding.root, finding.path)),
            line=finding.line,
            facts=FindingFacts(finding.check),
        )
        for finding in findings
        if has_tag(finding.check, tag)
    ]


def _memories(catalogue: Catalogue) -> Iterator[Item]:
    for snapshot in catalogue.snapshots():
        for document in snapshot.parsed.memories():
            for item in snapshot.refs(document):
                if catalogue.covers(item.file):
                    yield Item(item.entry.title, id=item.id, path=str(item.file), facts=MemoryFacts(document.lines))
