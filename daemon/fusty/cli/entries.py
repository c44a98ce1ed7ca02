"""`fusty archive`, `restore` and `verify`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fusty.backups import losses
from fusty.backups.vault import Removal, Vault
from fusty.catalogue import Catalogue, Located
from fusty.changes import lost, shelving
from fusty.changes.draft import Draft
from fusty.cli.changing import Changer, change_options
from fusty.cli.session import say
from fusty.errors import UsageError
from fusty.formats.pyrite import PyriteReading
from fusty.model import Scope
from fusty.report import as_json
from fusty.report.terminal import moment
from fusty.service import standing
from fusty.text.words import plural, printable, shorten

names_argument = click.argument("names", nargs=-1, required=True, metavar="ENTRY...")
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


def catalogue_for(changer: Changer, names: Sequence[str]) -> Catalogue:
    """This project and the global roots, and the project of any file that is named."""
    files = [Path(file) for name in names if os.path.isfile(file := re.sub(r":\d+$", "", name))]
    session = changer.session
    outside = [target.scope.path for target in session.targets(files)] if files else []
    scans = changer.catalogue().scans
    others = [folder for folder in dict.fromkeys(outside) if all(scan.scope.path != folder for scan in scans)]
    return Catalogue([*scans, *(changer.catalogue(*others).scans if others else ())], session.folder)


def _title(verb: str, items: Sequence[Located]) -> str:
    return f'{verb} "{shorten(items[0].entry.title, 60)}"' if len(items) == 1 else f"{verb} {len(items)} entries"


def archive_these(changer: Changer, items: Sequence[Located], replaced_by: str = "") -> bool:
    draft = Draft(_title("Archive", items))
    for item in items:
        shelving.archive(draft, item, changer.now, replaced_by)
    return changer.carry_out(draft, entries=[item.described() for item in items])


def verify_these(changer: Changer, items: Sequence[Located]) -> bool:
    draft = Draft(_title("Verify", items))
    for kind, reading in {item.entry.type: item.snapshot.reading for item in items}.items():
        if isinstance(reading, PyriteReading) and (guidance := reading.guidance(kind)):
            say("\n".join((f"What kb.yaml asks of a {kind}:", *(f"  - {line}" for line in guidance))))
    for item in items:
        shelving.verify(draft, item, changer.session.today)
    return changer.carry_out(
        draft, "It is already stamped with today's date.", entries=[item.described() for item in items]
    )


@click.command()
@names_argument
@click.option("--superseded-by", metavar="ENTRY", help="What replaces it.")
@change_options
def archive(names: tuple[str, ...], superseded_by: str | None, **options: Any) -> None:
    """Archive each ENTRY: an id, a file, or FILE:LINE. Search still finds it with --include-archived."""
    changer = Changer(**options)
    catalogue, replaced_by = catalogue_for(changer, names), ""
    items = [catalogue.find(name, archived=False) for name in names]
    if superseded_by:
        new = catalogue.find(superseded_by, archived=False)
        by_id = new.root == items[0].root and new.root.style != "adr" and not new.entry.key and new.entry.name
        replaced_by = new.entry.title if new.entry.key else by_id or os.path.relpath(new.file, items[0].file.parent)
    archive_these(changer, items, replaced_by)


@click.command()
@names_argument
@change_options
def verify(names: tuple[str, ...], **options: Any) -> None:
    """Record that each ENTRY still holds: stamp today's date on it, or renew a lesson."""
    changer = Changer(**options)
    catalogue = catalogue_for(changer, names)
    verify_these(changer, [catalogue.find(name, archived=False) for name in names])


def _removals(changer: Changer, scopes: Sequence[Scope]) -> list[Removal]:
    places = changer.session.places
    if not Vault.path(places).exists():
        return []
    standing.refresh(changer.session.rounds, scopes, even_if_empty=True)
    changer.scopes |= {scope.key: scope for scope in scopes}
    with Vault(places) as vault:
        return sorted((removal for scope in scopes for removal in vault.removals(scope.key)), key=lambda r: r.at)


def restore_lost(changer: Changer, scopes: Sequence[Scope], names: Sequence[str]) -> bool:
    removals = _removals(changer, scopes)
    if unknown := set(names) - {name for removal in removals for name in (removal.id, removal.loss)}:
        raise UsageError(
            f"nothing that was removed has the id {', '.join(unknown)}", "See `fusty restore --lost --list`."
        )
    chosen = [r for r in removals if ({r.id, r.loss} & set(names) if names else r.loss)]
    # With no alarm, the likeliest wish is the last thing that went without a good reason.
    chosen = (
        chosen or [r for r in removals if r.excuse in ("", "trimmed", "consolidated") and (r.entries or r.emptied)][-1:]
    )
    paths = ", ".join(dict.fromkeys(removal.path for removal in chosen))
    draft = Draft(f"Put back what went from {shorten(paths, 80)}")
    if chosen:
        with Vault(changer.session.places) as vault:
            lost.put_back(draft, vault, chosen)
    return changer.carry_out(draft, "Nothing is lost. `fusty restore --lost --list` shows all that can be put back.")


def _list(changer: Changer, removals: Sequence[Removal]) -> None:
    if changer.output == "json":
        rows = [
            {
                "id": r.id,
                "loss": r.loss or None,
                "at": moment(r.at),
                "root": r.before.root.path,
                "path": r.path,
                "titles": losses.titles(r),
                "lines": len(r.lines),
                "excuse": r.excuse,
            }
            for r in removals
        ]
        click.echo(as_json.document(removals=rows))
        return
    for removal in removals:
        size = plural(len(removal.entries), "entry") if removal.entries else plural(len(removal.lines), "line")
        why = "LOST" if removal.loss else _EXCUSES[removal.excuse]
        titles = shorten("; ".join(losses.titles(removal)), 60)
        click.echo(printable(f"{removal.id}  {moment(removal.at)}  {removal.path}: {size} ({why})  {titles}"))
    if not removals:
        say("Nothing has been removed here since fusty started watching.")


@click.command()
@click.argument("names", nargs=-1, metavar="[ENTRY]...")
@click.option(
    "--lost", "from_backups", is_flag=True, help="Put back lost text from the backups: all, or those named by id."
)
@click.option("--list", "listing", is_flag=True, help="With --lost: list every removal that can be put back.")
@change_options
def restore(names: tuple[str, ...], from_backups: bool, listing: bool, **options: Any) -> None:
    """Bring back each archived ENTRY, or with --lost, text that went missing. What was written since is kept."""
    changer = Changer(**options)
    if from_backups or listing:
        folder = next((Path(name) for name in names if os.path.exists(name)), None)
        scopes = changer.session.scopes(folder)
        if listing:
            _list(changer, _removals(changer, scopes))
        else:
            restore_lost(changer, scopes, [name for name in names if not os.path.exists(name)])
        return
    if not names:
        raise UsageError("name an entry, or pass --lost", "`fusty search --include-archived` finds archived entries.")
    catalogue = catalogue_for(changer, names)
    items = [catalogue.find(name, archived=True) for name in names]
    draft = Draft(_title("Restore", items))
    for item in items:
        shelving.restore(draft, item)
    changer.carry_out(draft, entries=[item.described() for item in items])
