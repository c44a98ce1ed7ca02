"""`fusty restore --lost`."""

from collections.abc import Sequence

import click

from fusty.cli.approval import Approval
from fusty.cli.console import say
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.history import losses
from fusty.history.vault import Removal, VersionStore
from fusty.model import Scope
from fusty.operations import lost
from fusty.operations.catch_up import refresh_watched
from fusty.report import as_json
from fusty.report.terminal import moment
from fusty.text.words import plural, printable, shorten

_EXCUSES = {
    "": "too small for an alarm",
    "fusty": "by fusty",
    "git": "by git",
    "scratch": "from a file that is meant to be emptied",
    "trimmed": "from a file that was too big",
    "consolidated": "consolidated",
    "edited": "edited",
    "accepted": "accepted",
}


def _removals(approval: Approval, scopes: Sequence[Scope]) -> list[Removal]:
    locations = approval.session.locations
    if not VersionStore.path(locations).exists():
        return []
    refresh_watched(approval.session.refresher, scopes, even_if_empty=True)
    approval.changer.track(scope for scope in scopes)
    with VersionStore(locations) as vault:
        return sorted((removal for scope in scopes for removal in vault.removals(scope.key)), key=lambda r: r.at)


def restore_lost(approval: Approval, scopes: Sequence[Scope], names: Sequence[str]) -> bool:
    removals = _removals(approval, scopes)
    if unknown := set(names) - {name for removal in removals for name in (removal.id, removal.loss)}:
        raise UsageError(
            f"nothing that was removed has the id {', '.join(unknown)}", "See `fusty restore --lost --list`."
        )
    chosen = [r for r in removals if ({r.id, r.loss} & set(names) if names else r.loss)]
    if not chosen:  # with no alarm, the likeliest wish is the last thing that went without a good reason
        chosen = [r for r in removals if r.excuse in ("", "trimmed", "consolidated") and (r.entries or r.emptied)][-1:]
    paths = ", ".join(dict.fromkeys(removal.path for removal in chosen))
    draft = Draft(f"Put back what went from {shorten(paths, 80)}")
    if chosen:
        with VersionStore(approval.session.locations) as vault:
            lost.put_back(draft, vault, chosen)
    return approval.carry_out(draft, "Nothing is lost. `fusty restore --lost --list` shows all that can be put back.")


def list_removals(approval: Approval, scopes: Sequence[Scope]) -> None:
    removals = _removals(approval, scopes)
    if approval.options.output == "json":
        click.echo(as_json.document(removals=list(map(_described, removals))))
        return
    for removal in removals:
        size = plural(len(removal.entries), "entry") if removal.entries else plural(len(removal.lines), "line")
        why = "LOST" if removal.loss else _EXCUSES[removal.excuse]
        titles = shorten("; ".join(losses.titles(removal)), 60)
        click.echo(printable(f"{removal.id}  {moment(removal.at)}  {removal.path}: {size} ({why})  {titles}"))
    if not removals:
        say("Nothing has been removed here since fusty started watching.")


def _described(removal: Removal) -> dict[str, object]:
    return {
        "id": removal.id,
        "loss": removal.loss or None,
        "at": moment(removal.at),
        "root": removal.before.root.path,
        "path": removal.path,
        "titles": losses.titles(removal),
        "lines": len(removal.lines),
        "excuse": removal.excuse,
    }
