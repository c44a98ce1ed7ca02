"""Sending accepted ideas to their destination, alone or as a bundle. Each one's file is then archived whole."""

import re
from pathlib import Path

from msgspec import Struct

from fusty.edits import dropped_details
from fusty.errors import UsageError
from fusty.formats.aria import archiving
from fusty.formats.aria.ideas import Idea
from fusty.formats.aria.layout import BacklogKind, Pointer
from fusty.formats.entry_ref import EntryRef
from fusty.model import Root
from fusty.operations import plans
from fusty.operations.aria import entry_text, filing, idea_bundles, moved_links, note_writing
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.idea_destinations import destinations_of
from fusty.operations.aria.open_work import line_for_new_item
from fusty.operations.aria.tally import LogField
from fusty.text.words import shorten

# A decision or a rule is not written at once: it waits in a backlog like any other.
_BACKLOG_FOR: dict[plans.Destination, BacklogKind] = {"adr": "decisions", "rule": "rules"}
_PROPOSAL_LABEL = re.compile(r"^\W*proposal\W*", re.IGNORECASE)
_TODO_WIDTH = 200


class _Delivery(Struct, frozen=True):
    """Where an idea went, and what of its text was written there. That is None for a tracker, which is not a file."""

    place: str
    written: str | None


def route(audit: AuditRun, action: plans.Route) -> None:
    """Send one idea to a destination. Its archived file says whether all of it went there."""
    item = audit.waiting(action.id)
    title = item.entry.title
    file = _file_for(audit, _idea_of(item), action.to)
    body = _body_in(audit, item, file)
    delivery = _deliver(audit, action.to, file, title, _own_text(audit, action.text, item, file) or body)
    warning = _dropped_warning(body, title, delivery)
    audit.draft.notes += warning
    went_whole = not warning and not action.text and action.to not in ("tracker", "todo")
    pointer = Pointer.MOVED_TO if went_whole else Pointer.DEMOTED_TO
    archiving.put_away(audit.draft, item, audit.now, pointer, delivery.place)
    audit.tally.count(item, action.to)


def bundle(audit: AuditRun, action: plans.Bundle) -> None:
    """Send several ideas to a destination as one."""
    items = [audit.waiting(name) for name in action.entries]
    ideas = [_idea_of(item) for item in items]
    _require_one_bundle(audit, ideas)
    file = _file_for(audit, ideas[0], action.to)
    bodies = [_body_in(audit, item, file) for item in items]
    joined = "\n\n".join(f"**{item.entry.title}**\n\n{body}" for item, body in zip(items, bodies, strict=True))
    delivery = _deliver(audit, action.to, file, action.title, _own_text(audit, action.text, items[0], file) or joined)
    audit.draft.notes += _dropped_warning("\n".join(bodies), action.title, delivery)
    for item in items:
        archiving.put_away(audit.draft, item, audit.now, Pointer.BUNDLED_INTO, delivery.place)
        audit.tally.count(item, "bundle")


def _idea_of(item: EntryRef) -> Idea:
    if not isinstance(item.document, Idea):
        raise UsageError("only ideas can be routed or bundled")
    return item.document


def _require_one_bundle(audit: AuditRun, ideas: list[Idea]) -> None:
    paths = {idea.path for idea in ideas}
    for members in idea_bundles.bundles(audit.folder.parsed.ideas):
        if paths <= {member.path for member in members}:
            return
    raise UsageError("these ideas are not a cluster: they must share a project and two words of their titles")


def _dropped_warning(original: str, title: str, delivery: _Delivery) -> list[str]:
    if delivery.written is None:
        return []
    return dropped_details.warning(original, f"{title}\n{delivery.written}")


def _file_for(audit: AuditRun, idea: Idea, to: plans.Destination) -> Path | None:
    """Return the file that one of an idea's destinations means. A tracker is none."""
    if to == "tracker":
        return None
    return filing.file_in(audit, _BACKLOG_FOR[to]) if to in _BACKLOG_FOR else _project_file(audit, idea, to)


def _body_in(audit: AuditRun, item: EntryRef, file: Path | None) -> str:
    """Return an idea's body, with its links as they must be in another file."""
    body = entry_text.read(item).body
    return moved_links.rebased(audit, body, source=item.file, destination=file) if file else body


def _own_text(audit: AuditRun, text: str, item: EntryRef, file: Path | None) -> str:
    """Return the text that a plan gives in an idea's place, with the links that it took from the idea rebased."""
    return moved_links.mended(audit, text, sources=[item.file], destination=file) if file else text


def _deliver(audit: AuditRun, to: plans.Destination, file: Path | None, title: str, body: str) -> _Delivery:
    """Write a title and a body to one of an idea's destinations."""
    draft = audit.draft
    if file is None:
        draft.notes.append(f"Copy this to your tracker:\n{title}\n{body}")
        return _Delivery("tracker", written=None)
    if to in _BACKLOG_FOR:
        return _Delivery(filing.file_under(audit, _BACKLOG_FOR[to], title, body, audit.today), body)
    if to == "todo":
        first_line = _PROPOSAL_LABEL.sub("", body.strip()).partition("\n")[0]
        row = f"- [{audit.today}] {title} — {shorten(first_line, _TODO_WIDTH)}"
        draft.rewrite(file, lambda source: source.insert(line_for_new_item(source, deepest_section=6), row))
        return _Delivery(str(file), row)
    section = f"### {audit.today} — {title}\n\n{note_writing.with_low_headings(body)}"
    if not draft.exists(file):
        draft.append(file, "# Ideas backlog")
    draft.rewrite(file, lambda source: source.insert_block(line_for_new_item(source, deepest_section=2), section))
    audit.tally.add(LogField.EXTENDED_FILES, str(file))
    return _Delivery(str(file), body)


def _project_file(audit: AuditRun, idea: Idea, to: plans.Destination) -> Path:
    """Return the file in the idea's project that a destination means. It must not lead outside that project."""
    destinations = destinations_of(idea, audit.folder)
    project = destinations.project
    if project is None or to not in destinations.files:
        why = f"{project} has no {to.upper()}.md, nor has its docs/" if project else "its project was not found"
        remedy = f"Choose from: {', '.join(destinations.offered)}."
        raise UsageError(f"`{to}` is not available for this idea: {why}", remedy)
    as_root = Root(project, format="", project=project, boundary=project)
    return audit.draft.within(as_root, str(destinations.files[to]))
