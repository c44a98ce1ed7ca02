"""`fusty reindex`."""

from pathlib import Path

import click

from fusty.catalogue import Catalogue
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.options import path_argument
from fusty.operations.reindex import draft_reindexing


@click.command()
@path_argument
@change_options
def reindex(path: Path | None, options: ChangeOptions) -> None:
    """Rebuild ARIA's index.md, and any index table that a ctx file has."""
    approval = Approval(options)
    rebuild_indexes(approval, approval.changer.catalogue(path))


def rebuild_indexes(approval: Approval, catalogue: Catalogue) -> None:
    """Rebuild every index in the catalogue, if the person approves."""
    approval.carry_out(draft_reindexing(catalogue, approval.session.today), "Every index here is up to date.")
