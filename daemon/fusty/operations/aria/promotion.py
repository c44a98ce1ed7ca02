"""Turning what waited in a backlog, or in memory, into a note, an ADR, a rule or a memory file."""

import os
import re
from pathlib import Path

from fusty.agents.base import MEMORY_INDEX
from fusty.agents.claude import ClaudeCode
from fusty.edits import dropped_details
from fusty.errors import UsageError
from fusty.formats.aria import archive
from fusty.formats.entry_ref import EntryRef
from fusty.operations import plans
from fusty.operations.aria import notes
from fusty.operations.aria.audit_run import AuditRun
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar
from fusty.text.words import shorten, slug


def promote(audit: AuditRun, action: plans.Promote) -> None:
    items = [_source(audit, name) for name in action.entries]
    if not items and not (action.title and action.text):
        raise UsageError("it needs `entries`, or else a `title` and a `text`")
    title, body = action.title or items[0].entry.title, action.text or _joined(items)
    base = _project_folder(audit, action.project) if action.project else ""
    if action.to == "memory":
        path = _as_memory(audit, action.memory_type, title, body)
    elif action.to == "rule":
        path = _as_rule(audit, base, title, body)
    else:
        tags = action.tags or [slug(tag) for item in items for tag in item.entry.tags]
        path = audit.draft.unused_path(_place(audit, action, base, title))
        verbatim_adr = action.to == "adr" and not action.text
        status = f"**Status:** Accepted\n**Date:** {audit.today}\n\n" if verbatim_adr else ""
        audit.draft.create(path, notes.note(title, status + body, tags, audit.today))
        audit.wrote(path)
    for related in action.related:
        notes.link_both_ways(audit.draft, path, audit.note(related.path), related.why)
    _consume(audit, items, f"promoted to {path.name}", f"{title}\n{body}")


def merge(audit: AuditRun, action: plans.Merge) -> None:
    items, path = [_source(audit, name) for name in action.entries], audit.note(action.into)
    text = action.text or _joined(items)
    audit.draft.rewrite(path, lambda source: notes.dated(notes.extended(source, text), audit.today))
    audit.wrote(path, new=False)
    _consume(audit, items, f"merged into {action.into}", text)


def _source(audit: AuditRun, name: str) -> EntryRef:
    item = audit.catalogue.find(name, archived=False)
    if item.document.role != "memory" and not audit.waiting(name).entry.key:
        raise UsageError("an idea is not promoted directly", "Route it to `adr` or `rule`.")
    return item


def _joined(items: list[EntryRef]) -> str:
    return "\n\n".join(frontmatter.split(item.text()).body.strip() for item in items)


def _consume(audit: AuditRun, items: list[EntryRef], outcome: str, text: str) -> None:
    """Clear the backlog entries that went into a text. A memory file stays where it is."""
    for item in items:
        if item.root == audit.root:
            archive.clear(audit.draft, item, audit.now, outcome)
            audit.count(item, "")
    audit.draft.notes += dropped_details.warning("\n".join(item.text() for item in items), text)


def _project_folder(audit: AuditRun, project: str) -> str:
    draft, base = audit.draft, f"projects/{project}/"
    if not draft.exists(audit.file(base)) and not draft.exists(readme := audit.file(f"{base}README.md")):
        draft.create(readme, f"# {project}\n\nDecisions, patterns and rules of this project.\n".encode())
        draft.notes.append(f"Add `{project}` to projects_list in ARIA's settings, if it is not there.")
    return base


def _place(audit: AuditRun, action: plans.Promote, base: str, title: str) -> Path:
    if action.to != "adr":
        kind = "patterns" if base and action.folder == "approaches" else action.folder
        return audit.file(f"{base}{kind}/{slug(title)}.md")
    folder = audit.file(f"{base}decisions")
    names = [path.name for path in (*folder.glob("*.md"), *audit.draft.paths) if path.parent == folder]
    taken = [int(match[1]) for name in names if (match := re.match(r"(\d{1,3})-(?!\d\d-)", name))]
    return folder / f"{max(taken, default=0) + 1:03}-{slug(title)}.md"


def _as_rule(audit: AuditRun, base: str, title: str, body: str) -> Path:
    draft, today = audit.draft, audit.today
    path = audit.file(f"{base}rules/{'working' if base else 'user'}-rules.md")
    audit.wrote(path, new=not draft.exists(path))
    rule = body if body.startswith("#") else f"### {title}\n\n{body}"
    draft.append(path, rule, f"# Rules\n\n**Last updated:** {today}")
    draft.rewrite(path, lambda source: notes.dated(source, today) if "**Last updated:**" in source.text else source)
    return path


def _as_memory(audit: AuditRun, kind: str, title: str, body: str) -> Path:
    draft = audit.draft
    checkout = audit.folder.snapshot.reader.surroundings.main_checkout(audit.catalogue.folder)
    memory = ClaudeCode().memory_folder(audit.folder.locations, checkout)
    path = draft.unused_path(memory / f"{kind}_{slug(title).replace('-', '_')}.md")
    said = (line.strip("-* ") for line in body.split("\n") if line.strip() and line[0] != "#")
    gist = shorten(next(said, title), 120)
    draft.append(path, body, f"---\nname: {scalar(title)}\ndescription: {scalar(gist)}\ntype: {kind}\n---")
    row, index = f"- [{re.sub(r'[][]', '', title)}]({path.name}) — {gist}", memory / MEMORY_INDEX
    if not draft.exists(index):
        draft.create(index, b"")
    draft.rewrite(index, lambda source: source.insert(len(source.lines) + 1, row))
    audit.tally.add("Memory", path.name)
    return path


def across_projects(audit: AuditRun, action: plans.StubAndReference | plans.Decline) -> None:
    if not (group := audit.folder.promotions().get(action.id)):
        raise UsageError(f"`{action.id}` is not a promotion candidate now")
    if isinstance(action, plans.Decline):
        audit.declined.append(f"{audit.root.path}:{action.id}")
        audit.tally.add("Notes", f"declined to promote {group[0].path}")
        return
    draft, today = audit.draft, audit.today
    items = [audit.catalogue.find(str(audit.root.absolute(note.path))) for note in group]
    bodies = {item.entry.path: frontmatter.split(item.text()).body for item in items}
    title = action.title or group[0].title
    body = action.text or "\n\n".join(f"## From {path}\n\n{notes.nested(text)}" for path, text in bodies.items())
    path = draft.unused_path(audit.file(f"approaches/{slug(title)}.md"))
    name, projects = f"approaches/{path.name}", {note.path.split("/")[1] for note in group}
    origin = f"{group[0].path} (merged with {', '.join(note.path for note in group[1:])} on {today})"
    tags = [tag for note in group for tag in note.tags if tag not in projects]
    draft.create(path, notes.note(title, body, tags, today, origin))
    audit.tally.add("New files", f"{name} (sources: {action.sources})")
    draft.notes += dropped_details.warning("\n".join(bodies.values()), body)
    if action.sources == "keep":
        return
    for item in items:
        archive.put_away(draft, item, audit.now, "superseded-by", name)
        if action.sources == "stub":
            link = f"[{name}]({os.path.relpath(path, item.file.parent)})"
            draft.create(item.file, f"# {item.entry.title}\n\nPromoted to {link} on {today}.\n".encode())
