"""`fusty restore`, from the archive or, with --lost or --at, from the history."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.errors import UsageError
from fusty.history.removals import Excuse
from fusty.model import Scope
from fusty.operations.named_entries import catalogue_for
from fusty.operations.restore import draft_restoring
from fusty.operations.restore_at import draft_restoring_at
from fusty.operations.restore_lost import ListedRemoval, draft_putting_back, list_removals
from fusty.operations.targets import scopes_for
from fusty.report import as_json
from fusty.report.terminal import time_text
from fusty.text.words import plural, printable, shorten

_REASONS: dict[Excuse, str] = {
    "": "too small for an alarm",
    "fusty": "by fusty",
    "git": "by git",
    "scratch": "from a file that is meant to be emptied",
    "trimmed": "from a file that was too big",
    "consolidated": "consolidated",
    "edited": "edited",
    "rewritten": "rewritten, and git has the old text",
    "stub": "a stub that stood in several places",
    "accepted": "accepted",
    "managed": "by the tool that manages it",
}
_TITLES_WIDTH = 60


@click.command()
@click.argument("names", nargs=-1, metavar="[ENTRY]...")
@click.option(
    "--lost", "from_backups", is_flag=True, help="Put back lost text from the backups: all, or those named by id."
)
@click.option("--list", "listing", is_flag=True, help="With --lost: list every removal that can be put back.")
@click.option(
    "--at", "when", metavar="WHEN", help="Put back a whole file as it was at a time, or before a change's id."
)
@change_options
def restore(
    names: tuple[str, ...], from_backups: bool, listing: bool, when: str | None, options: ChangeOptions
) -> None:
    """Bring back each archived ENTRY, or with --lost, text that went missing. What was written since is kept.

    `fusty restore PATH --at WHEN` puts back a whole file instead. WHEN is 2h, 3d, a date, a date and a time, or an id
    from `fusty log`.
    """
    approval = Approval(options)
    if when is not None:
        if len(names) != 1 or from_backups or listing:
            raise UsageError("--at takes one file, and no --lost", "Run `fusty restore PATH --at WHEN`.")
        approval.carry_out(draft_restoring_at(approval.changer, Path(names[0]), when), "It is already as it was then.")
        return
    if not from_backups and not listing:
        _restore_archived(approval, names)
        return
    # Here a name is the id of a removal or a loss, or else a path that says where to look.
    paths = [Path(name) for name in names if os.path.exists(name)]
    ids = [name for name in names if not os.path.exists(name)]
    scopes = scopes_for(approval.session, paths[0] if paths else None)
    if listing:
        _list_removals(approval, scopes)
    else:
        restore_lost(approval, scopes, ids)


def _restore_archived(approval: Approval, names: Sequence[str]) -> None:
    if not names:
        raise UsageError("name an entry, or pass --lost", "`fusty search --include-archived` finds archived entries.")
    catalogue = catalogue_for(approval.changer, names)
    items = [catalogue.find(name, archived=True) for name in names]
    approval.carry_out(draft_restoring(items), entries=[item.described() for item in items])


def restore_lost(approval: Approval, scopes: Sequence[Scope], ids: Sequence[str]) -> None:
    """Put back the removals and losses with these ids, or all that is lost, if the person approves."""
    draft = draft_putting_back(approval.changer, scopes, ids)
    approval.carry_out(draft, "Nothing is lost. `fusty restore --lost --list` shows all that can be put back.")


def _list_removals(approval: Approval, scopes: Sequence[Scope]) -> None:
    removals = list_removals(approval.changer, scopes)
    if approval.options.output == "json":
        click.echo(as_json.document(removals=[_removal_json(removal) for removal in removals]))
    elif removals:
        for removal in removals:
            click.echo(_removal_text(removal))
    else:
        say("There is nothing to put back here. For text that moved to another file or project, see `fusty log`.")


def _removal_text(listed: ListedRemoval) -> str:
    removal = listed.removal
    entries = removal.counted_entries
    size = plural(len(entries), "entry") if entries else plural(len(removal.lost), "line")
    reason = "LOST" if removal.loss else _REASONS[listed.excuse]
    titles = shorten("; ".join(listed.titles), _TITLES_WIDTH)
    return printable(f"{removal.id}  {time_text(removal.at)}  {removal.path}: {size} ({reason})  {titles}")


def _removal_json(listed: ListedRemoval) -> dict[str, object]:
    removal = listed.removal
    return {
        "id": removal.id,
        "loss": removal.loss or None,
        "at": time_text(removal.at),
        "root": listed.root.path,
        "path": removal.path,
        "titles": listed.titles,
        "lines": len(removal.lost),
        "excuse": listed.excuse,
    }
