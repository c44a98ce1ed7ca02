"""`fusty undo`: reverting a change in the journal, to the exact bytes."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.edits.draft import Plan, Write
from fusty.edits.executor import reversed_writes
from fusty.edits.journal import Change
from fusty.edits.swap import bytes_at
from fusty.errors import FustyError
from fusty.model import Scope
from fusty.operations.change_places import ChangePlaces
from fusty.operations.changing import Changer
from fusty.operations.session import Session


class PastChange(Struct, frozen=True):
    """A change that was carried out, and may have been undone since."""

    change: Change  # with the paths that its files have now
    undone: bool
    places: list[Path]  # the projects and global roots that it touched
    is_here: bool  # one of them is the current project or a global root


def past_changes(changer: Changer) -> list[PastChange]:
    """Return the changes in the journal, newest first."""
    journal = changer.executor.journal
    finder = ChangePlaces(changer.session, journal)
    found = []
    for staged in reversed(journal.changes("done", "undone")):
        change = finder.after_renames(staged)
        places = finder.places_of(change)
        found.append(PastChange(change, undone=staged.stage == "undone", places=places, is_here=finder.is_here(places)))
    return found


def change_to_undo(changer: Changer, change_id: str | None) -> Change:
    """Return the change with this id. With none, return the newest that stands here, or else anywhere."""
    standing = [past for past in past_changes(changer) if not past.undone and change_id in (None, past.change.id)]
    if not standing:
        which = f"change {change_id}" if change_id else "change"
        raise FustyError(f"there is no {which} to undo", "`fusty undo --list` shows the journal.")
    change = next((past for past in standing if past.is_here), standing[0]).change
    _require_projects(change)
    return change


def _require_projects(change: Change) -> None:
    """Refuse a change whose project is gone, since undoing it would make the old folder anew."""
    for project in change.projects:
        if not project.path.exists() and any(step.path.is_relative_to(project.path) for step in change.steps):
            remedy = "If it was renamed, run `fusty undo` inside it."
            raise FustyError(f"the project of change {change.id} is no longer here", remedy, path=project.path)


def with_its_review(changer: Changer, last: Change) -> list[Change]:
    """Return a change and the earlier ones of the same review, newest first, as far as no other edit lies between."""
    if not last.sitting:
        return [last]
    standing = [past.change for past in past_changes(changer) if not past.undone]
    changes: list[Change] = []
    undone_so_far: dict[Path, bytes | None] = {}
    for change in (change for change in standing if change.sitting == last.sitting and change.order <= last.order):
        writes = changer.executor.journal.writes(change, "done")
        if changes and any(undone_so_far.get(write.path, bytes_at(write.path)) != write.new for write in writes):
            break
        changes.append(change)
        undone_so_far |= {write.path: write.old for write in writes}
    return changes


def plan_undoing(changer: Changer, changes: Sequence[Change]) -> Plan:
    """Return what undoing these changes, newest first, would come to, for the person to approve."""
    journal = changer.executor.journal
    if len(changes) == 1:
        return Plan(f"Undo: {changes[0].title}", reversed_writes(journal.writes(changes[0], "done")))
    by_path: dict[Path, Write] = {}
    for write in (write for change in changes for write in reversed_writes(journal.writes(change, "done"))):
        by_path[write.path] = replace(write, old=by_path.get(write.path, write).old)
    writes = [write for write in by_path.values() if write.old != write.new or write.new_spelling]
    notes = [f"{change.id}  {change.title}" for change in changes]
    return Plan(f"Undo these {len(changes)} changes of one review", writes, notes)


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
