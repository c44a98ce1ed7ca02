"""`fusty undo`: reverting a change in the journal, to the exact bytes."""

from msgspec import Struct

from fusty.edits.draft import Plan
from fusty.edits.executor import reversed_writes
from fusty.edits.journal import Change
from fusty.errors import FustyError
from fusty.model import Scope
from fusty.operations.changing import Changer
from fusty.operations.session import Session


class PastChange(Struct, frozen=True):
    """A change that was carried out, and may have been undone since."""

    change: Change
    undone: bool


def past_changes(changer: Changer) -> list[PastChange]:
    """Return the changes in the journal, newest first."""
    changes = changer.executor.journal.changes("done", "undone")
    return [PastChange(staged.change, undone=staged.stage == "undone") for staged in reversed(changes)]


def change_to_undo(changer: Changer, change_id: str | None) -> Change:
    """Return the change with this id or, with none, the newest that still stands."""
    for past in past_changes(changer):
        if not past.undone and change_id in (None, past.change.id):
            return past.change
    which = f"change {change_id}" if change_id else "change"
    raise FustyError(f"there is no {which} to undo", "`fusty undo --list` shows the journal.")


def plan_undoing(changer: Changer, change: Change) -> Plan:
    """Return what undoing the change would write, for the person to approve."""
    return Plan(f"Undo: {change.title}", reversed_writes(changer.executor.journal.writes(change, "done")))


def undo(changer: Changer, change: Change) -> None:
    """Revert the change, and bring the queue up to date."""
    scopes = _scopes_touched(changer.session, change)
    # Refreshed first too, so that what others removed is not put down to the undoing.
    changer.refresh(scopes)
    changer.executor.undo(change)
    changer.refresh(scopes)


def _scopes_touched(session: Session, change: Change) -> list[Scope]:
    """Return the watched scopes that have a root above one of the change's files."""
    folders = {folder for step in change.steps for folder in step.path.parents}
    return [record.scope for record in session.records() if any(known.root.path in folders for known in record.roots)]
