"""`fusty purge`."""

import click

from fusty.cli.approval import Approval, ChangeOptions
from fusty.cli.console import say
from fusty.cli.options import dry_run_option
from fusty.errors import FustyError
from fusty.operations import purge as purging
from fusty.operations.purge import Purge, Request
from fusty.system import sandbox, terminal
from fusty.text.words import plural, shorten

_EXCERPT_WIDTH = 200


@click.command()
@click.argument("names", nargs=-1, metavar="[ENTRY]...")
@click.option("--text", "texts", multiple=True, help="Remove this text, such as a secret. Pass - to type it unseen.")
@dry_run_option
def purge(names: tuple[str, ...], texts: tuple[str, ...], dry_run: bool) -> None:
    """Remove text from fusty's backups, journal and indexes, for good. It needs a terminal.

    Each ENTRY (an id, a file, or FILE:LINE) is also deleted from your files, with no archive and no undo.
    """
    if not dry_run and not terminal.can_ask():
        raise FustyError("purge cannot be undone, so it needs a terminal", "Run it yourself. Nothing was changed.")
    request = purging.request_for(names, [_ask_unseen() if text == "-" else text for text in texts])
    confirm_and_purge(Approval(ChangeOptions(dry_run=dry_run)), request, dry_run=dry_run)


def confirm_and_purge(approval: Approval, request: Request, *, dry_run: bool = False) -> None:
    """Say what a purge would lose, and carry it out if the person agrees."""
    if not dry_run:
        sandbox.require_writable(approval.session.locations.state)
    prepared = purging.prepare(approval.changer, request, dry_run=dry_run)
    _warn(approval, prepared)
    if dry_run or not click.confirm("Purge it? Git's history is not touched.", err=True):
        return
    purging.carry_out(approval.changer, prepared)
    say("Purged.")


def _ask_unseen() -> str:
    return str(click.prompt("Text", hide_input=True, err=True))


def _warn(approval: Approval, prepared: Purge) -> None:
    traces = prepared.traces
    say("This will be lost for good:")
    for deletion in prepared.deletions:
        size = plural(len(deletion.text.splitlines()), "line")
        say(f"  {deletion.description} ({size}): {shorten(deletion.text, _EXCERPT_WIDTH)}")
    say(f"  that text, in {plural(len(traces.backups), 'backup')} and in the search index")
    for item in traces.changes:
        say(f"  the means to undo {item.change.id} ({item.change.title})")
    for path in traces.damaged_databases:
        say(f"  {path.name}, a damaged database that cannot be searched")
    for file in prepared.still_in:
        say(f"It is still in {approval.short_path(file)}. Remove it there first, or it will be backed up again.")
    for file in prepared.kept_versions:
        say(f"It is also in {approval.short_path(file)}, a version that fusty left for you to merge. Delete that too.")
