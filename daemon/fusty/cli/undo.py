"""`fusty undo`."""

import click

from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.operations import undo as undoing
from fusty.operations.undo import PastChange
from fusty.report import as_json
from fusty.report.terminal import time_text
from fusty.text.words import printable


@click.command()
@click.argument("change_id", required=False, metavar="[ID]")
@click.option("--list", "listing", is_flag=True, help="List the changes that the journal has.")
@change_options
def undo(change_id: str | None, listing: bool, options: ChangeOptions) -> None:
    """Revert the last change, or the one named, to the exact bytes. It refuses to overwrite later edits.

    The last change is the latest to this project or a global root or, if they have none, the latest anywhere.
    If it was made in `fusty review`, all the changes of that review go back with it.
    """
    approval = Approval(options)
    if listing:
        _list_changes(approval)
        return
    change = undoing.change_to_undo(approval.changer, change_id)
    changes = [change] if change_id else undoing.with_its_review(approval.changer, change)
    plan = undoing.plan_undoing(approval.changer, changes)
    if approval.approves(plan):
        for each in changes:
            undoing.undo(approval.changer, each)
        say("Undone.")
        approval.print_result(plan, change.id)
    else:
        approval.print_result(plan, None)


def _list_changes(approval: Approval) -> None:
    changes = undoing.past_changes(approval.changer)
    if approval.options.output == "json":
        click.echo(as_json.document(changes=[_change_json(past) for past in changes]))
    elif changes:
        for past in changes:
            click.echo(_change_text(approval, past))
    else:
        say("fusty has changed nothing yet.")


def _change_text(approval: Approval, past: PastChange) -> str:
    change = past.change
    places = ", ".join(approval.session.locations.abbreviate(place) for place in past.places)
    ending = "  undone" if past.undone else ""
    return printable(f"{change.id}  {time_text(change.at)}  {change.title}  (in {places}){ending}")


def _change_json(past: PastChange) -> dict[str, object]:
    change = past.change
    files = [step.path for step in change.steps]
    return {
        "id": change.id,
        "at": time_text(change.at),
        "title": change.title,
        "undone": past.undone,
        "files": files,
        "projects": past.places,
    }
