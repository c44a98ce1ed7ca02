"""`fusty undo`."""

import os
from pathlib import Path

import click

from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.edits.draft import Plan
from fusty.edits.executor import reversed_writes
from fusty.edits.journal import Change
from fusty.errors import FustyError
from fusty.report import as_json
from fusty.report.terminal import moment
from fusty.text.words import printable


@click.command()
@click.argument("name", required=False, metavar="[ID]")
@click.option("--list", "listing", is_flag=True, help="List the changes that the journal has.")
@change_options
def undo(name: str | None, listing: bool, options: ChangeOptions) -> None:
    """Revert the last change, or the one named, to the exact bytes. It refuses to overwrite later edits."""
    approval = Approval(options)
    journal = approval.changer.executor.journal
    if listing:
        _list(approval)
        return
    if not (found := [change for change, _ in journal.changes("done") if name in (None, change.id)]):
        raise FustyError(
            f"there is no change {f'{name} ' if name else ''}to undo", "`fusty undo --list` shows the journal."
        )
    change, undone = found[-1], None
    plan = Plan(f"Undo: {change.title}", reversed_writes(journal.writes(change, "done")))
    if approval.approves(plan):
        folders = {folder for step in change.steps for folder in step.path.parents}
        records = approval.session.records()
        scopes = [record.scope for record in records if any(known.root.path in folders for known in record.roots)]
        approval.changer.refresh(scopes)
        approval.changer.executor.undo(change)
        approval.changer.refresh(scopes)
        say("Undone.")
        undone = change.id
    approval.print_result(plan, undone)


def _list(approval: Approval) -> None:
    changes = approval.changer.executor.journal.changes("done", "undone")[::-1]
    if approval.options.output == "json":
        click.echo(as_json.document(changes=[_described(change, stage) for change, stage in changes]))
        return
    for change, stage in changes:
        where = approval.short_path(Path(os.path.commonpath([step.path for step in change.steps])))
        ending = "  undone" if stage == "undone" else ""
        click.echo(printable(f"{change.id}  {moment(change.at)}  {change.title}  ({where}){ending}"))
    if not changes:
        say("fusty has changed nothing yet.")


def _described(change: Change, stage: str) -> dict[str, object]:
    files = [step.path for step in change.steps]
    return {
        "id": change.id,
        "at": moment(change.at),
        "title": change.title,
        "undone": stage == "undone",
        "files": files,
    }
