"""Where ARIA's ideas go. Whatever becomes of one, its file is archived whole."""

import re
from datetime import date

from fusty.edits import dropped_details
from fusty.errors import UsageError
from fusty.formats.aria import archive, layout
from fusty.formats.aria.backlogs import Idea, parse_backlog
from fusty.formats.entry_ref import EntryRef
from fusty.model import Entry, Root
from fusty.operations.aria import idea_routes, notes
from fusty.operations.aria.audit_run import AuditRun
from fusty.text import frontmatter
from fusty.text.frontmatter import scalar
from fusty.text.source import decode_text
from fusty.text.words import shorten, slug

_BACKLOGS = {"adr": "decisions", "rule": "rules"}


def _body(item: EntryRef) -> str:
    text = item.text()
    return (text.partition("\n")[2] if not item.entry.is_file else frontmatter.split(text).body).strip()


def file_under(audit: AuditRun, kind: str, title: str, body: str, day: date, project: str = "") -> str:
    """Add an entry to a backlog, or a file to the ideas. Returns where."""
    draft = audit.draft
    if kind != "ideas":
        heading = " — ".join(filter(None, (str(day), project, title)))
        return archive.add_to_backlog(draft, audit.root, kind, f"### {heading}\n{notes.nested(body)}")
    project = slug(project, "no-project")
    path = draft.unused_path(draft.within(audit.root, f"{layout.IDEAS}/{day}-{project}-{slug(title)}.md"))
    text = f"---\ndate: {day}\nproject: {project}\ntype: feature\ntitle: {scalar(title)}\n---\n\n{body.strip()}\n"
    draft.create(path, text.encode())
    return f"{layout.IDEAS}/{path.name}"


def _refile(audit: AuditRun, entry: Entry, kind: str, body: str) -> str:
    return file_under(audit, kind, entry.title, body, entry.created or audit.today, "".join(entry.tags[:1]))


def reclassify(audit: AuditRun, item: EntryRef, to: str) -> None:
    entry = item.entry
    if entry.path == layout.BACKLOGS.get(to) or (to == "ideas" and not entry.key):
        raise UsageError(f'"{entry.title}" is already there')
    where = _refile(audit, entry, to, _body(item))
    archive.put_away(
        audit.draft, item, audit.now, "reclassified-to", f"moved to {where}" if not entry.is_file else where
    )


def route(audit: AuditRun, names: list[str], to: str, title: str, text: str) -> None:
    """Several ideas are a bundle."""
    items = [audit.waiting(name) for name in names]
    found, bundled = [item.document for item in items if isinstance(item.document, Idea)], len(items) > 1
    if len(found) < len(items):
        raise UsageError("only ideas can be routed or bundled")
    clusters = ({idea.path for idea in group} for group in idea_routes.bundles(audit.folder.parsed.ideas))
    if bundled and not any(cluster.issuperset(idea.path for idea in found) for cluster in clusters):
        raise UsageError("these ideas are not a cluster: they must share a project and two words of their titles")
    parts = [f"**{item.entry.title}**\n\n{_body(item)}" if bundled else _body(item) for item in items]
    title, body = title or items[0].entry.title, text or "\n\n".join(parts)
    where, written = _deliver(audit, found[0], to, title, body)
    lacking = dropped_details.warning("\n".join(map(_body, items)), f"{title}\n{written}") if to != "tracker" else []
    audit.draft.notes += lacking
    alone = "demoted-to" if lacking or text or to in ("tracker", "todo") else "moved-to"
    for item in items:
        archive.put_away(audit.draft, item, audit.now, "bundled-into" if bundled else alone, where)
        audit.tally.ideas["bundle" if bundled else to] += 1


def _deliver(audit: AuditRun, idea: Idea, to: str, title: str, body: str) -> tuple[str, str]:
    """Where it went, and the text that went there."""
    draft, today = audit.draft, audit.today
    if to == "tracker":
        draft.notes.append(f"Copy this to your tracker:\n{title}\n{body}")
        return "tracker", ""
    if to in _BACKLOGS:
        return file_under(audit, _BACKLOGS[to], title, body, today), body
    project, files = audit.folder.idea_files(idea)
    if project is None or to not in files:
        why = f"{project} has no {to.upper()}.md, nor has its docs/" if project else "its project was not found"
        offered = ", ".join((*idea_routes.ALWAYS, *files))
        raise UsageError(f"`{to}` is not available for this idea: {why}", f"Choose from: {offered}.")
    path = draft.within(Root(project, "", project, project), str(files[to]))
    if to == "todo":
        proposal = re.sub(r"^\W*proposal\W*", "", body.strip(), flags=re.IGNORECASE).partition("\n")[0]
        row = f"- [{today}] {title} — {shorten(proposal, 200)}"
        draft.rewrite(path, lambda source: source.insert(len(source.lines) + 1, row))
        return str(path), row
    draft.append(path, f"### {today} — {title}\n\n{notes.nested(body)}", "# Ideas backlog")
    audit.tally.add("Extended files", str(path))
    return str(path), body


def migrate(audit: AuditRun) -> None:
    draft = audit.draft
    old = draft.within(audit.root, layout.LEGACY_IDEAS)
    if (data := draft.content(old)) is None:
        raise UsageError(f"there is no {layout.LEGACY_IDEAS}")
    lines = decode_text(data).split("\n")
    for entry in parse_backlog(layout.LEGACY_IDEAS, decode_text(data)).entries:
        _refile(audit, entry, "ideas", "\n".join(lines[entry.line : entry.end]).strip().removesuffix("---"))
    draft.move(old, draft.unused_path(old.with_name(f"{old.name}.pre-2.11-migration")))
    audit.tally.add("Integrity fixes", "gave each legacy idea its own file")
