"""Filing text in a backlog or among the ideas, and moving what was filed in the wrong place."""

from datetime import date

from fusty.errors import UsageError
from fusty.formats.aria import archiving, layout
from fusty.formats.aria.backlogs import parse_backlog
from fusty.formats.aria.layout import Pointer
from fusty.formats.entry_ref import EntryRef
from fusty.model import Entry
from fusty.operations import plans
from fusty.operations.aria import note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.tally import LogField
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar
from fusty.text.source import decode_text
from fusty.text.words import slug


def body_of(item: EntryRef) -> str:
    """Return an idea's text without its front matter, or a backlog entry's without its heading."""
    if item.entry.is_file:
        return frontmatter.split(item.text()).body.strip()
    return item.text().partition("\n")[2].strip()


def file_under(audit: AuditRun, to: plans.WaitingPlace, title: str, body: str, day: date, project: str = "") -> str:
    """Add an entry to a backlog, or a file to the ideas. Returns the path that it went to."""
    if to == "ideas":
        return _write_idea(audit, title, body, day, slug(project, "no-project"))
    heading = " — ".join(part for part in (str(day), project, title) if part)
    archiving.add_to_backlog(audit.draft, audit.root, to, f"### {heading}\n{note_writing.with_low_headings(body)}")
    return layout.BACKLOGS[to]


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
    path = _refile(audit, entry, action.to, body_of(item))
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
        below_heading = "\n".join(lines[entry.line : entry.end])
        _refile(audit, entry, "ideas", below_heading.strip().removesuffix("---"))
    draft.move(old_file, draft.unused_path(old_file.with_name(f"{old_file.name}.pre-2.11-migration")))
    audit.tally.add(LogField.INTEGRITY_FIXES, "gave each legacy idea its own file")


def _refile(audit: AuditRun, entry: Entry, to: plans.WaitingPlace, body: str) -> str:
    """File a body under an entry's title, date and project. Returns the path that it went to."""
    project = entry.tags[0] if entry.tags else ""
    return file_under(audit, to, entry.title, body, entry.created or audit.today, project)
