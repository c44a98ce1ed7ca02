"""Filing text in a backlog or among the ideas, and moving what was filed in the wrong place."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from fusty.errors import UsageError
from fusty.formats.aria import archiving, layout
from fusty.formats.aria.backlogs import parse_backlog
from fusty.formats.aria.layout import Pointer
from fusty.model import Entry
from fusty.operations import plans
from fusty.operations.aria import entry_text, moved_links, note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.tally import LogField
from fusty.text.frontmatter import scalar
from fusty.text.source import decode_text
from fusty.text.words import slug


def file_under(
    audit: AuditRun, to: plans.WaitingPlace, title: str, body: str, day: date, projects: Sequence[str] = ()
) -> str:
    """Add an entry to a backlog, or a file to the ideas. Returns the path that it went to."""
    if to == "ideas":
        project = "cross" if len(projects) > 1 else slug("".join(projects), "no-project")
        return _write_idea(audit, title, body, day, project)
    heading = " — ".join(part for part in (str(day), ", ".join(projects), title) if part)
    archiving.add_to_backlog(audit.draft, audit.root, to, f"### {heading}\n{note_writing.with_low_headings(body)}")
    return layout.BACKLOGS[to]


def file_in(audit: AuditRun, place: plans.WaitingPlace) -> Path:
    """Return a backlog's file, or one among the ideas, for working out the links of a text that goes there."""
    return audit.root.absolute(f"{layout.IDEAS}/README.md" if place == "ideas" else layout.BACKLOGS[place])


def _write_idea(audit: AuditRun, title: str, body: str, day: date, project: str) -> str:
    draft = audit.draft
    file = draft.unused_path(draft.within(audit.root, f"{layout.IDEAS}/{day}-{project}-{slug(title)}.md"))
    text = f"---\ndate: {day}\nproject: {project}\ntype: feature\ntitle: {scalar(title)}\n---\n\n{body.strip()}\n"
    draft.create(file, text.encode())
    return f"{layout.IDEAS}/{file.name}"


def reclassify(audit: AuditRun, action: plans.Reclassify) -> None:
    """File an idea or a backlog entry somewhere else, and archive the original."""
    item = audit.waiting(action.id)
    entry = item.entry
    place = "ideas" if entry.is_file else layout.BACKLOG_KINDS[entry.path]
    if place == action.to:
        raise UsageError(f'"{entry.title}" is already there')
    path = _refile(audit, entry, entry_text.read(item), action.to)
    outcome = path if entry.is_file else f"moved to {path}"
    archiving.put_away(audit.draft, item, audit.now, Pointer.RECLASSIFIED_TO, outcome)
    audit.tally.count(item, "reclassified")


def migrate_ideas(audit: AuditRun, action: plans.MigrateIdeas) -> None:
    """Give each idea in the old single file a file of its own, and keep the old one under another name."""
    draft = audit.draft
    old_file = draft.within(audit.root, layout.LEGACY_IDEAS)
    data = draft.content(old_file)
    if data is None:
        raise UsageError(f"there is no {layout.LEGACY_IDEAS}")
    text = decode_text(data)
    lines = text.split("\n")
    for entry in parse_backlog(layout.LEGACY_IDEAS, text).entries:
        _refile(audit, entry, entry_text.parse("\n".join(lines[entry.line - 1 : entry.end])), "ideas")
    draft.move(old_file, draft.unused_path(old_file.with_name(f"{old_file.name}.pre-2.11-migration")))
    audit.tally.add(LogField.INTEGRITY_FIXES, "gave each legacy idea its own file")


def _refile(audit: AuditRun, entry: Entry, text: entry_text.FiledText, to: plans.WaitingPlace) -> str:
    """File an entry's text elsewhere, under its title, date and projects. Returns the path that it went to."""
    source = audit.root.absolute(entry.path)
    body = moved_links.rebased(audit, text.body, source=source, destination=file_in(audit, to))
    return file_under(audit, to, text.title, body, entry.created or audit.today, text.projects)
