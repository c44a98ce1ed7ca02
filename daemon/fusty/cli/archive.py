"""`fusty archive`."""

from collections.abc import Sequence

import click

from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.options import entries_argument
from fusty.formats.entry_ref import EntryRef
from fusty.operations.archive import draft_archiving
from fusty.operations.named_entries import catalogue_for


@click.command()
@entries_argument
@click.option("--superseded-by", metavar="ENTRY", help="What replaces it.")
@change_options
def archive(names: tuple[str, ...], superseded_by: str | None, options: ChangeOptions) -> None:
    """Archive each ENTRY: an id, a file, or FILE:LINE. Search still finds it with --include-archived."""
    approval = Approval(options)
    catalogue = catalogue_for(approval.changer, names)
    items = [catalogue.find(name, archived=False) for name in names]
    successor = catalogue.find(superseded_by, archived=False) if superseded_by else None
    archive_entries(approval, items, successor=successor)


def archive_entries(approval: Approval, items: Sequence[EntryRef], *, successor: EntryRef | None = None) -> None:
    """Archive the entries, if the person approves."""
    draft = draft_archiving(items, approval.changer.now, successor=successor)
    approval.carry_out(draft, entries=[item.described() for item in items])
