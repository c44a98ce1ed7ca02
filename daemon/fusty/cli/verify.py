"""`fusty verify`."""

from collections.abc import Sequence

import click

from fusty.catalogue import Catalogue
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.cli.options import entries_argument
from fusty.formats.entry_ref import EntryRef
from fusty.operations.named_entries import catalogue_for
from fusty.operations.verify import draft_verifying, evidence_for, guidance_for
from fusty.text.words import printable


@click.command()
@entries_argument
@change_options
def verify(names: tuple[str, ...], options: ChangeOptions) -> None:
    """Record that each ENTRY still holds: stamp today's date on it, or renew a lesson."""
    approval = Approval(options)
    catalogue = catalogue_for(approval.changer, names)
    verify_entries(approval, catalogue, [catalogue.find(name, archived=False) for name in names])


def verify_entries(approval: Approval, catalogue: Catalogue, items: Sequence[EntryRef]) -> None:
    """Show how their code has changed and what is asked of such entries, and stamp them if the person approves."""
    for item in items:
        for line in evidence_for(catalogue, item):
            say(printable(line))
    for line in guidance_for(items):
        say(line)
    draft = draft_verifying(items, approval.session.today)
    approval.carry_out(draft, "It is already stamped with today's date.", entries=[item.described() for item in items])
