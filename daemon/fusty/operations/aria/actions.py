"""Carrying out what an audit decided."""

from functools import partial

from fusty.errors import UsageError
from fusty.operations import plans
from fusty.operations.aria import archive, ideas, intake, notes, promotion
from fusty.operations.aria.audit_run import Sitting


def carry_out(sitting: Sitting, action: plans.Disposition) -> None:
    match action:
        case plans.Promote():
            promotion.promote(sitting, action)
        case plans.Merge():
            promotion.merge(sitting, action)
        case plans.StubAndReference() | plans.Decline():
            promotion.across_projects(sitting, action)
        case plans.Defer():
            sitting.count(sitting.waiting(action.id), "deferred")
        case plans.Reject():
            item = sitting.waiting(action.id)
            reason = f"rejected: {action.reason}" if item.entry.key else action.reason
            archive.put_away(sitting.draft, item, sitting.now, "dismissal-reason", reason)
            sitting.count(item, "rejected")
        case plans.Reclassify():
            ideas.reclassify(sitting, item := sitting.waiting(action.id), action.to)
            sitting.count(item, "reclassified")
        case plans.Route():
            ideas.route(sitting, [action.id], action.to, "", action.text)
        case plans.Bundle():
            ideas.route(sitting, action.entries, action.to, action.title, action.text)
        case plans.MigrateIdeas():
            ideas.migrate(sitting)
        case plans.Graduate():
            intake.graduate(sitting, action)
        case plans.LedgerClear():
            intake.ledger_clear(sitting, action)
        case plans.Tags():
            _retag(sitting, action)
        case plans.Link():
            one, other = map(sitting.note, action.notes)
            notes.link_both_ways(sitting.draft, one, other, action.why)
            sitting.tally.add("Integrity fixes", f"linked {' and '.join(action.notes)}")


def _retag(sitting: Sitting, action: plans.Tags) -> None:
    if (action.add or action.remove) and not action.path:
        raise UsageError("`add` and `remove` need a `path`")
    renamed = [note.path for note in sitting.folder.notes if action.rename.keys() & set(note.tags)]
    retagged = partial(notes.retagged, add=action.add, remove=action.remove, rename=action.rename)
    for path in [action.path] if action.path else renamed:
        sitting.draft.change(sitting.note(path), retagged)
        sitting.tally.add("Integrity fixes", f"tags of {path}")
    sitting.known_tags += action.known
