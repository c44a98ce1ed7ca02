"""`fusty archive`, `restore` and `verify`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import click

from fusty.catalogue import Catalogue, EntryRef
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.cli.lost import list_removals, restore_lost
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.pyrite import PyriteRoot
from fusty.operations import shelving
from fusty.operations.targets import scopes_for, targets_for
from fusty.text.words import shorten

names_argument = click.argument("names", nargs=-1, required=True, metavar="ENTRY...")


def catalogue_for(approval: Approval, names: Sequence[str]) -> Catalogue:
    """This project and the global roots, and the project of any file that is named."""
    files = [Path(file) for name in names if os.path.isfile(file := re.sub(r":\d+$", "", name))]
    session = approval.session
    outside = [target.scope.path for target in targets_for(session, files)] if files else []
    scans = approval.changer.catalogue().scans
    others = [folder for folder in dict.fromkeys(outside) if all(scan.scope.path != folder for scan in scans)]
    return Catalogue([*scans, *(approval.changer.catalogue(*others).scans if others else ())], session.folder)


def _title(verb: str, items: Sequence[EntryRef]) -> str:
    return f'{verb} "{shorten(items[0].entry.title, 60)}"' if len(items) == 1 else f"{verb} {len(items)} entries"


def archive_these(approval: Approval, items: Sequence[EntryRef], replaced_by: str = "") -> bool:
    draft = Draft(_title("Archive", items))
    for item in items:
        shelving.archive(draft, item, approval.changer.now, replaced_by)
    return approval.carry_out(draft, entries=[item.described() for item in items])


def verify_these(approval: Approval, items: Sequence[EntryRef]) -> bool:
    draft = Draft(_title("Verify", items))
    for kind, parsed in {item.entry.type: item.snapshot.parsed for item in items}.items():
        if isinstance(parsed, PyriteRoot) and (guidance := parsed.guidance(kind)):
            say("\n".join((f"What kb.yaml asks of a {kind}:", *(f"  - {line}" for line in guidance))))
    for item in items:
        shelving.verify(draft, item, approval.session.today)
    return approval.carry_out(
        draft, "It is already stamped with today's date.", entries=[item.described() for item in items]
    )


@click.command()
@names_argument
@click.option("--superseded-by", metavar="ENTRY", help="What replaces it.")
@change_options
def archive(names: tuple[str, ...], superseded_by: str | None, options: ChangeOptions) -> None:
    """Archive each ENTRY: an id, a file, or FILE:LINE. Search still finds it with --include-archived."""
    approval = Approval(options)
    catalogue, replaced_by = catalogue_for(approval, names), ""
    items = [catalogue.find(name, archived=False) for name in names]
    if superseded_by:
        new = catalogue.find(superseded_by, archived=False)
        by_id = new.root == items[0].root and new.root.variant != "adr" and new.entry.is_file and new.entry.name
        replaced_by = (
            new.entry.title if not new.entry.is_file else by_id or os.path.relpath(new.file, items[0].file.parent)
        )
    archive_these(approval, items, replaced_by)


@click.command()
@names_argument
@change_options
def verify(names: tuple[str, ...], options: ChangeOptions) -> None:
    """Record that each ENTRY still holds: stamp today's date on it, or renew a lesson."""
    approval = Approval(options)
    catalogue = catalogue_for(approval, names)
    verify_these(approval, [catalogue.find(name, archived=False) for name in names])


@click.command()
@click.argument("names", nargs=-1, metavar="[ENTRY]...")
@click.option(
    "--lost", "from_backups", is_flag=True, help="Put back lost text from the backups: all, or those named by id."
)
@click.option("--list", "listing", is_flag=True, help="With --lost: list every removal that can be put back.")
@change_options
def restore(names: tuple[str, ...], from_backups: bool, listing: bool, options: ChangeOptions) -> None:
    """Bring back each archived ENTRY, or with --lost, text that went missing. What was written since is kept."""
    approval = Approval(options)
    if from_backups or listing:
        folder = next((Path(name) for name in names if os.path.exists(name)), None)
        scopes = scopes_for(approval.session, folder)
        if listing:
            list_removals(approval, scopes)
        else:
            restore_lost(approval, scopes, [name for name in names if not os.path.exists(name)])
        return
    if not names:
        raise UsageError("name an entry, or pass --lost", "`fusty search --include-archived` finds archived entries.")
    catalogue = catalogue_for(approval, names)
    items = [catalogue.find(name, archived=True) for name in names]
    draft = Draft(_title("Restore", items))
    for item in items:
        shelving.restore(draft, item)
    approval.carry_out(draft, entries=[item.described() for item in items])
