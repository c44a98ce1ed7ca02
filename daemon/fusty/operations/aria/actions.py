"""Carrying out what an audit decided."""

from datetime import datetime
from functools import partial

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.aria import archive
from fusty.formats.aria.reindexing import reindex
from fusty.operations import plans
from fusty.operations.aria import ideas, intake, log, notes, promotion
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.folder import Folder, aria_root
from fusty.system.locations import Locations, resolved


def begin(
    draft: Draft, plan: plans.PlanFile, source: str, catalogue: Catalogue, locations: Locations, now: datetime
) -> AuditRun | None:
    """Start the audit that a plan describes, if it describes one. An empty plan is an audit that found nothing."""
    if plan.items and not any(isinstance(action, plans.Disposition) for action in plan.items):
        return None
    if snapshot := aria_root(catalogue, resolved(plan.root) if plan.root else None):
        return AuditRun(draft, Folder(snapshot, locations, catalogue.folder, now.date()), catalogue, now, log.Tally())
    if plan.items or plan.root:
        remedy = "Run it where you ran `fusty audit`."
        raise UsageError("it is an audit's plan, and there is no ARIA folder here", remedy, path=source)
    return None


def finish(audit: AuditRun, plan: plans.PlanFile) -> None:
    """End a plan's audit: rebuild the index, and write the log."""
    for name, text in (("Themes", plan.themes), ("Notes", plan.notes)):
        if text:
            audit.tally.add(name, text)
    snapshot = audit.folder.snapshot
    reindex(audit.draft, audit.folder.parsed, snapshot.settings.values.limits, audit.today, audit.known_tags)
    log.write(audit.draft, snapshot, audit.tally, audit.today)


def carry_out(audit: AuditRun, action: plans.Disposition) -> None:
    match action:
        case plans.Promote():
            promotion.promote(audit, action)
        case plans.Merge():
            promotion.merge(audit, action)
        case plans.StubAndReference() | plans.Decline():
            promotion.across_projects(audit, action)
        case plans.Defer():
            audit.count(audit.waiting(action.id), "deferred")
        case plans.Reject():
            item = audit.waiting(action.id)
            reason = f"rejected: {action.reason}" if not item.entry.is_file else action.reason
            archive.put_away(audit.draft, item, audit.now, "dismissal-reason", reason)
            audit.count(item, "rejected")
        case plans.Reclassify():
            ideas.reclassify(audit, item := audit.waiting(action.id), action.to)
            audit.count(item, "reclassified")
        case plans.Route():
            ideas.route(audit, [action.id], action.to, "", action.text)
        case plans.Bundle():
            ideas.route(audit, action.entries, action.to, action.title, action.text)
        case plans.MigrateIdeas():
            ideas.migrate(audit)
        case plans.Graduate():
            intake.graduate(audit, action)
        case plans.LedgerClear():
            intake.ledger_clear(audit, action)
        case plans.Tags():
            _retag(audit, action)
        case plans.Link():
            one, other = map(audit.note, action.notes)
            notes.link_both_ways(audit.draft, one, other, action.why)
            audit.tally.add("Integrity fixes", f"linked {' and '.join(action.notes)}")


def _retag(audit: AuditRun, action: plans.Tags) -> None:
    if (action.add or action.remove) and not action.path:
        raise UsageError("`add` and `remove` need a `path`")
    renamed = [note.path for note in audit.folder.notes if action.rename.keys() & set(note.tags)]
    retagged = partial(notes.retagged, add=action.add, remove=action.remove, rename=action.rename)
    for path in [action.path] if action.path else renamed:
        audit.draft.rewrite(audit.note(path), retagged)
        audit.tally.add("Integrity fixes", f"tags of {path}")
    audit.known_tags += action.known
