"""Beginning an audit, carrying out each thing that it decides, and finishing it."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.aria import archiving
from fusty.formats.aria.layout import Pointer
from fusty.formats.aria.reindexing import reindex
from fusty.operations import plans
from fusty.operations.aria import captures, connections, cross_project, filing, idea_routing, log_entry, promotion, tags
from fusty.operations.aria.audit_run import AuditRun
from fusty.operations.aria.audited_folder import AuditedFolder, find_folder
from fusty.operations.aria.tally import LogField, Tally
from fusty.system.locations import Locations, resolved


def begin(
    draft: Draft, plan: plans.PlanFile, source: str, catalogue: Catalogue, locations: Locations, now: datetime
) -> AuditRun | None:
    """Start the audit that a plan describes, if it describes one. An empty plan is an audit that found nothing."""
    if plan.items and not any(isinstance(action, plans.Disposition) for action in plan.items):
        return None
    folder = find_folder(catalogue, locations, resolved(plan.root) if plan.root else None)
    if folder:
        return AuditRun(draft, folder, now, Tally())
    if plan.items or plan.root:
        remedy = "Run it where you ran `fusty audit`."
        raise UsageError("it is an audit's plan, and there is no ARIA folder here", remedy, path=source)
    return None


def carry_out(audit: AuditRun, action: plans.Disposition) -> None:
    """Add an action's edits to the audit's draft, and count it."""
    _HANDLERS[type(action)](audit, action)


def finish(audit: AuditRun, plan: plans.PlanFile) -> None:
    """End a plan's audit, with the plan's own remarks in the log."""
    if plan.themes:
        audit.tally.add(LogField.THEMES, plan.themes)
    if plan.notes:
        audit.tally.add(LogField.NOTES, plan.notes)
    reindex_and_log(audit.draft, audit.tally, audit.today, at_start=audit.folder, latest=audit.folder)


def reindex_and_log(draft: Draft, tally: Tally, today: date, *, at_start: AuditedFolder, latest: AuditedFolder) -> None:
    """Rebuild the index from the latest scan, and log the audit of the folder as it was at the start."""
    reindex(draft, latest.parsed, at_start.limits, today, tally.known_tags)
    log_entry.write(draft, at_start, tally, today)


def _defer(audit: AuditRun, action: plans.Defer) -> None:
    audit.tally.count(audit.waiting(action.id), "deferred")


def _reject(audit: AuditRun, action: plans.Reject) -> None:
    item = audit.waiting(action.id)
    # An idea's reason stands under a key that says it was rejected. A backlog entry has no such key.
    reason = action.reason if item.entry.is_file else f"rejected: {action.reason}"
    archiving.put_away(audit.draft, item, audit.now, Pointer.DISMISSAL_REASON, reason)
    audit.tally.count(item, "rejected")


_HANDLERS: dict[type[plans.Disposition], Callable[[AuditRun, Any], None]] = {
    plans.Promote: promotion.promote,
    plans.Merge: promotion.merge,
    plans.Reject: _reject,
    plans.Defer: _defer,
    plans.Reclassify: filing.reclassify,
    plans.Route: idea_routing.route,
    plans.Bundle: idea_routing.bundle,
    plans.Graduate: captures.graduate,
    plans.LedgerClear: captures.ledger_clear,
    plans.StubAndReference: cross_project.promote,
    plans.Decline: cross_project.decline,
    plans.Tags: tags.retag,
    plans.Link: connections.link,
    plans.MigrateIdeas: filing.migrate_ideas,
}
