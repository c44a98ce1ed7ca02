"""Putting the worksheet together. Every section is always there, so that an empty one shows it was checked."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from fusty.agents import AGENTS
from fusty.catalogue import Catalogue
from fusty.checks.registry import Tag, has_tag
from fusty.formats.entry_ref import EntryRef
from fusty.history.change_diff import diff_lines, rule_fate
from fusty.history.changes import Change
from fusty.model import Finding
from fusty.operations import marks
from fusty.operations.aria import worksheet_sections
from fusty.operations.aria.audited_folder import AuditedFolder, find_folder
from fusty.operations.audit.cadence import since_last_review
from fusty.operations.audit.items import (
    BlankPlan,
    ChangeFacts,
    FindingFacts,
    Item,
    MemoryFacts,
    Section,
    SectionKey,
    Worksheet,
)
from fusty.operations.audit.said import Said
from fusty.operations.audit.subject import AuditSubject
from fusty.operations.session import Session
from fusty.text.credentials import masked
from fusty.text.words import plural, shorten

_PLAN_VERSION = 1
_TITLE_WIDTH = 80
_MOST_DIFF_LINES = 20
_MOST_CHARACTERS_OF_A_MEMORY = 1500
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
    "changes": "Changes since the last review",
    "contradictions": "Possible contradictions",
    "repeats": "Repeats",
}


def worksheet_for(session: Session, subject: AuditSubject, *, digests: bool = False) -> Worksheet:
    """Return the subject's worksheet, without the promotions that the person has declined.

    With `digests`, each captured transcript comes with a digest of its text.
    """
    today = session.today
    folder = find_folder(subject.catalogue, session.locations, subject.named_folder)
    unreviewed = since_last_review(session, subject.catalogue)
    items = _general_items(subject.catalogue, session)
    items["changes"] = [_change_item(change) for change in unreviewed.changes]
    if folder:
        declined = marks.marked(session, "declined-promotion")
        items |= worksheet_sections.items_of(folder, today, declined, digests=digests)
    return Worksheet(
        today=today,
        root=folder.root.path if folder else None,
        last_audit=folder.parsed.audits.last_by(today) if folder else None,
        backlog=len(folder.parsed.waiting) if folder else 0,
        watched=unreviewed.is_watched,
        last_review=unreviewed.last_review,
        sections=[_section(key, items.get(key, [])) for key in _TITLES],
        plan=_blank_plan(folder),
    )


def _change_item(change: Change) -> Item:
    place = change.place
    fate = rule_fate(change)
    remark = f"; a firm rule was {fate}" if fate else ""
    return Item(
        f"{change.kind.capitalize()}: {shorten(place.title, _TITLE_WIDTH)}{remark}",
        id=change.id,
        path=str(place.file),
        line=place.block.first,
        text=_change_text(change),
        facts=ChangeFacts(kind=change.kind, day=date.fromtimestamp(change.origin.at), firm_rule=fate),
    )


def _change_text(change: Change) -> str:
    """Return the start of a change's diff. `fusty log -p` has the rest."""
    lines = diff_lines(change)
    if len(lines) > _MOST_DIFF_LINES:
        lines[_MOST_DIFF_LINES:] = [f"  … and {plural(len(lines) - _MOST_DIFF_LINES, 'more line')}"]
    return "\n".join(lines)


def _section(key: SectionKey, items: list[Item]) -> Section:
    return Section(key=key, title=_TITLES[key], count=len(items), items=items)


def _blank_plan(folder: AuditedFolder | None) -> BlankPlan:
    if folder is None:
        return BlankPlan(version=_PLAN_VERSION, audit=True, items=[])
    documents = [*folder.parsed.backlogs.values(), *folder.parsed.ideas]
    digests = {str(folder.root.absolute(document.path)): document.digest for document in documents}
    return BlankPlan(version=_PLAN_VERSION, root=folder.root.path, files=digests, audit=True, items=[])


def _general_items(catalogue: Catalogue, session: Session) -> dict[SectionKey, list[Item]]:
    """Return the items of the sections that need no ARIA folder."""
    findings = catalogue.findings()
    plan_files = [path for agent in AGENTS.values() for path in agent.plan_files(session.locations)]
    said = Said(catalogue)
    return {
        "memory": list(memory_items(catalogue, session.today)),
        "contradictions": said.contradictions(),
        "repeats": [*_findings_tagged(findings, Tag.AUDIT_REPEATS), *said.repeats()],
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


def memory_items(catalogue: Catalogue, today: date) -> Iterator[Item]:
    """Yield each memory, with its age and its text."""
    for snapshot in catalogue.snapshots():
        for document in snapshot.parsed.memories():
            for item in snapshot.refs(document):
                if catalogue.covers(item.file):
                    age = snapshot.ages.of_entry(document, item.entry)
                    days = max((today - age.day).days, 0) if age.day else None
                    facts = MemoryFacts(lines=document.lines, day=age.day, age_days=days, age_from=age.source)
                    yield Item(item.entry.title, id=item.id, path=str(item.file), text=_start_of(item), facts=facts)


def _start_of(memory: EntryRef) -> str:
    """Return a memory's text, or only its start if it is long, so that a whole folder can be read at one sitting."""
    # Masked first, since a part of a credential could no longer be recognised.
    text = masked(memory.text().strip())
    if len(text) <= _MOST_CHARACTERS_OF_A_MEMORY:
        return text
    return f"{text[:_MOST_CHARACTERS_OF_A_MEMORY]}…\n(`fusty show {memory.id}` prints the rest.)"
