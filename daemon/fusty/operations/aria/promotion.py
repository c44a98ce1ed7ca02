"""Turning what waited in a backlog, or in memory, into a note, an ADR, a rule or a memory file."""

import re
from pathlib import Path

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.claude import ClaudeCode
from fusty.edits import dropped_details
from fusty.errors import UsageError
from fusty.formats.aria import archiving
from fusty.formats.entry_ref import EntryRef
from fusty.operations import plans
from fusty.operations.aria import note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.note_writing import UPDATED_LABEL
from fusty.operations.aria.tally import LogField
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar
from fusty.text.source import Source
from fusty.text.words import shorten, slug

_ADR_NUMBER = re.compile(r"(\d{1,3})-(?!\d\d-)")  # but not the start of a date
_DESCRIPTION_WIDTH = 120


def promote(audit: AuditRun, action: plans.Promote) -> None:
    """Write entries, or a text that replaces them, to their lasting place, and clear them from their backlogs."""
    items = [_promotable(audit, name) for name in action.entries]
    if not items and not (action.title and action.text):
        raise UsageError("it needs `entries`, or else a `title` and a `text`")
    title = action.title or items[0].entry.title
    body = action.text or _joined(items)
    file = _write(audit, action, items, title, body)
    for related in action.related:
        note_writing.link_both_ways(audit.draft, file, audit.note(related.path), related.why)
    _clear_sources(audit, items, outcome=f"promoted to {file.name}", new_text=f"{title}\n{body}")


def merge(audit: AuditRun, action: plans.Merge) -> None:
    """Add entries, or a text that replaces them, to a note that exists, and clear them from their backlogs."""
    items = [_promotable(audit, name) for name in action.entries]
    file = audit.note(action.into)
    text = action.text or _joined(items)
    audit.draft.rewrite(file, lambda source: note_writing.extended(source, text))
    audit.draft.rewrite(file, lambda source: note_writing.dated(source, audit.today))
    audit.log_file(LogField.EXTENDED_FILES, file)
    _clear_sources(audit, items, outcome=f"merged into {action.into}", new_text=text)


def _promotable(audit: AuditRun, name: str) -> EntryRef:
    """Return the memory or the backlog entry that a plan names."""
    item = audit.folder.catalogue.find(name, archived=False)
    if item.document.role != "memory" and audit.waiting(name).entry.is_file:
        raise UsageError("an idea is not promoted directly", "Route it to `adr` or `rule`.")
    return item


def _joined(items: list[EntryRef]) -> str:
    return "\n\n".join(frontmatter.split(item.text()).body.strip() for item in items)


def _clear_sources(audit: AuditRun, items: list[EntryRef], *, outcome: str, new_text: str) -> None:
    """Clear the backlog entries that went into a text, and warn of what it drops. A memory file stays where it is."""
    for item in items:
        if item.root == audit.root:
            archiving.clear_backlog_entry(audit.draft, item, audit.now, outcome)
            audit.tally.count_backlog_entry(item)
    audit.draft.notes += dropped_details.warning("\n".join(item.text() for item in items), new_text)


def _write(audit: AuditRun, action: plans.Promote, items: list[EntryRef], title: str, body: str) -> Path:
    """Write a title and a body where the action says. Returns the file."""
    if action.project:
        _ensure_project_folder(audit, action.project)
    if action.to == "memory":
        return _write_memory(audit, action.memory_type, title, body)
    if action.to == "rule":
        return _add_rule(audit, action.project, title, body)
    if action.to == "adr" and not action.text:
        body = f"**Status:** Accepted\n**Date:** {audit.today}\n\n{body}"
    tags = action.tags or [slug(tag) for item in items for tag in item.entry.tags]
    file = audit.draft.unused_path(_note_file(audit, action, title))
    audit.draft.create(file, note_writing.new_note(title, body, tags, audit.today))
    audit.log_file(LogField.NEW_FILES, file)
    return file


def _ensure_project_folder(audit: AuditRun, project: str) -> None:
    draft = audit.draft
    if draft.exists(audit.file(f"projects/{project}")):
        return
    readme = audit.file(f"projects/{project}/README.md")
    if not draft.exists(readme):
        draft.create(readme, f"# {project}\n\nDecisions, patterns and rules of this project.\n".encode())
        draft.notes.append(f"Add `{project}` to projects_list in ARIA's settings, if it is not there.")


def _note_file(audit: AuditRun, action: plans.Promote, title: str) -> Path:
    """Return the file for a new note or ADR. A project's approaches are called patterns."""
    prefix = f"projects/{action.project}/" if action.project else ""
    if action.to == "adr":
        decisions = audit.file(f"{prefix}decisions")
        return decisions / f"{_next_adr_number(audit, decisions):03}-{slug(title)}.md"
    folder = "patterns" if action.project and action.folder == "approaches" else action.folder
    return audit.file(f"{prefix}{folder}/{slug(title)}.md")


def _next_adr_number(audit: AuditRun, folder: Path) -> int:
    """Return the number after the highest in a folder, counting the files that the draft adds to it."""
    files = [file for file in (*folder.glob("*.md"), *audit.draft.paths) if file.parent == folder]
    taken = [int(match[1]) for file in files if (match := _ADR_NUMBER.match(file.name))]
    return max(taken, default=0) + 1


def _add_rule(audit: AuditRun, project: str | None, title: str, body: str) -> Path:
    """Add a rule to a project's rules, or to the person's own. Returns the file."""
    draft = audit.draft
    file = audit.file(f"projects/{project}/rules/working-rules.md" if project else "rules/user-rules.md")
    audit.log_file(LogField.EXTENDED_FILES if draft.exists(file) else LogField.NEW_FILES, file)
    rule = body if body.startswith("#") else f"### {title}\n\n{body}"
    draft.append(file, rule, header=f"# Rules\n\n{UPDATED_LABEL} {audit.today}")

    def redated(source: Source) -> Source:
        return note_writing.dated(source, audit.today) if UPDATED_LABEL in source.text else source

    draft.rewrite(file, redated)
    return file


def _write_memory(audit: AuditRun, memory_type: plans.MemoryType, title: str, body: str) -> Path:
    """Write a file in Claude Code's memory of the current project, and list it in the index there. Returns the file."""
    draft = audit.draft
    folder = audit.folder
    checkout = folder.snapshot.reader.surroundings.main_checkout(folder.catalogue.folder)
    memory = ClaudeCode().memory_folder(folder.locations, checkout)
    file = draft.unused_path(memory / f"{memory_type}_{slug(title).replace('-', '_')}.md")
    description = _description(title, body)
    front_matter = f"---\nname: {scalar(title)}\ndescription: {scalar(description)}\ntype: {memory_type}\n---"
    draft.append(file, body, header=front_matter)

    index = memory / MEMORY_INDEX
    if not draft.exists(index):
        draft.create(index, b"")
    link_text = title.replace("[", "").replace("]", "")
    row = f"- [{link_text}]({file.name}) — {description}"
    draft.rewrite(index, lambda source: source.insert(len(source.lines) + 1, row))
    audit.tally.add(LogField.MEMORY, file.name)
    return file


def _description(title: str, body: str) -> str:
    """Return the body's first line that is not a heading, or else the title."""
    prose = (line.strip("-* ") for line in body.split("\n") if line.strip() and not line.startswith("#"))
    return shorten(next(prose, title), _DESCRIPTION_WIDTH)
