"""Turning what waited in a backlog, or in memory, into a note, an ADR, a rule or a memory file."""

import re
from pathlib import Path

from fusty.edits import dropped_details
from fusty.errors import UsageError
from fusty.formats.aria import archiving
from fusty.formats.entry_ref import EntryRef
from fusty.operations import plans
from fusty.operations.aria import adr_writing, entry_text, memory_writing, moved_links, note_writing, rule_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.tally import LogField
from fusty.text.words import slug

_STATES_A_STATUS = re.compile(r"^[^\w\n]*+status\b[*:]*(?:$|(?<=[*:]) )", re.IGNORECASE | re.MULTILINE)


def promote(audit: AuditRun, action: plans.Promote) -> None:
    """Write entries, or a text that replaces them, to their lasting place, and clear them from their backlogs."""
    items = [_promotable(audit, name) for name in action.entries]
    if not items and not (action.title and action.text):
        raise UsageError("it needs `entries`, or else a `title` and a `text`")
    title = action.title or _title_of(items[0])
    if action.project and action.to != "memory":
        _ensure_project_folder(audit, action.project)
    file = _destination(audit, action, items, title)
    body = _body(audit, items, action.text, file, with_low_headings=action.to in ("rule", "adr"))
    if action.to == "memory":
        memory_writing.write(audit, file, _memory_type(action, items), title, body)
    elif action.to == "rule":
        rule_writing.add(audit, file, title, body)
    else:
        _write_note(audit, action, items, file, title, body)
    for related in action.related:
        note_writing.link_both_ways(audit.draft, file, audit.note(related.path), related.why)
    _clear_sources(audit, items, outcome=f"promoted to {file.name}")
    _warn_of_dropped(audit, items, file, new_text=f"{title}\n{body}")


def merge(audit: AuditRun, action: plans.Merge) -> None:
    """Add entries, or a text that replaces them, to a note that exists, and clear them from their backlogs."""
    items = [_promotable(audit, name) for name in action.entries]
    file = audit.note(action.into)
    title = _title_of(items[0])
    if file == rule_writing.file_for(audit, project=None):
        text = _body(audit, items, action.text, file, with_low_headings=True)
        rule_writing.add(audit, file, title, text)
    else:
        text = _body(audit, items, action.text, file, with_low_headings=False)
        if len(items) == 1 and not action.text:
            text = f"## {title}\n\n{text}"
        audit.draft.rewrite(file, lambda source: note_writing.extended(source, text))
        audit.draft.rewrite(file, lambda source: note_writing.dated(source, audit.today))
        audit.log_file(LogField.EXTENDED_FILES, file)
    _clear_sources(audit, items, outcome=f"merged into {action.into}")
    _warn_of_dropped(audit, items, file, new_text=f"{title}\n{text}")


def _promotable(audit: AuditRun, name: str) -> EntryRef:
    """Return the memory or the backlog entry that a plan names."""
    item = audit.folder.catalogue.find(name, archived=False)
    if item.document.role != "memory" and audit.waiting(name).entry.is_file:
        raise UsageError("an idea is not promoted directly", "Route it to `adr` or `rule`.")
    return item


def _title_of(item: EntryRef) -> str:
    return entry_text.lasting_title(entry_text.read(item))


def _content_of(audit: AuditRun, item: EntryRef, file: Path) -> str:
    """Return what an entry says, with its links as they must be in another file."""
    return moved_links.rebased(audit, entry_text.read(item).content, source=item.file, destination=file)


def _body(audit: AuditRun, items: list[EntryRef], text: str, file: Path, *, with_low_headings: bool) -> str:
    """Return the plan's own text, or else the entries' contents. Several entries get a heading each.

    `with_low_headings` puts the entries' headings below those that a rule or an ADR has of its own.
    """
    if text:
        return moved_links.mended(audit, text, sources=[item.file for item in items], destination=file)
    if len(items) == 1:
        body = _content_of(audit, items[0], file)
    else:
        body = "\n\n".join(f"## {_title_of(item)}\n\n{_content_of(audit, item, file)}" for item in items)
    return note_writing.with_low_headings(body) if with_low_headings else body


def _memory_type(action: plans.Promote, items: list[EntryRef]) -> plans.MemoryType:
    own_type = entry_text.read(items[0]).memory_type if items else None
    return action.memory_type or own_type or "feedback"


def _clear_sources(audit: AuditRun, items: list[EntryRef], *, outcome: str) -> None:
    """Clear the backlog entries that went into a text. A memory file stays where it is."""
    for item in items:
        if item.root == audit.root:
            archiving.clear_backlog_entry(audit.draft, item, audit.now, outcome)
            audit.tally.count_backlog_entry(item)


def _warn_of_dropped(audit: AuditRun, items: list[EntryRef], file: Path, *, new_text: str) -> None:
    originals = [f"{_title_of(item)}\n{_content_of(audit, item, file)}" for item in items]
    audit.draft.notes += dropped_details.warning("\n".join(originals), new_text)


def _ensure_project_folder(audit: AuditRun, project: str) -> None:
    draft = audit.draft
    if draft.exists(audit.file(f"projects/{project}")):
        return
    readme = audit.file(f"projects/{project}/README.md")
    if not draft.exists(readme):
        draft.create(readme, f"# {project}\n\nDecisions, patterns and rules of this project.\n".encode())
        draft.notes.append(f"Add `{project}` to projects_list in ARIA's settings, if it is not there.")


def _destination(audit: AuditRun, action: plans.Promote, items: list[EntryRef], title: str) -> Path:
    """Return the file that a promotion writes. A project's approaches are called patterns."""
    if action.to == "memory":
        return memory_writing.file_for(audit, action.project, _memory_type(action, items), title)
    if action.to == "rule":
        return rule_writing.file_for(audit, action.project)
    if action.to == "adr":
        return audit.draft.unused_path(adr_writing.file_for(audit, action.project, title))
    prefix = f"projects/{action.project}/" if action.project else ""
    folder = "patterns" if action.project and action.folder == "approaches" else action.folder
    return audit.draft.unused_path(audit.file(f"{prefix}{folder}/{slug(title)}.md"))


def _write_note(
    audit: AuditRun, action: plans.Promote, items: list[EntryRef], file: Path, title: str, body: str
) -> None:
    """Write a note or an ADR. Unless the plan gives tags, they are its entries' projects."""
    fields = {}
    if action.to == "adr":
        if not _STATES_A_STATUS.search(body):
            decided = items[0].entry.created if items else None
            fields = {"Status": "Accepted", "Date": str(decided or audit.today)}
        body = adr_writing.in_sections(body, occasion=_title_of(items[0]) if items else title)
    tags = action.tags or [tag for item in items for tag in entry_text.tags_of(item)]
    audit.draft.create(file, note_writing.new_note(title, body, tags, audit.today, fields=fields))
    audit.log_file(LogField.NEW_FILES, file)
