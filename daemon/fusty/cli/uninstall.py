"""`fusty uninstall`."""

import sys

import click

from fusty.cli.console import confirm, say, say_error
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.install import setup


@click.command()
@yes_option
@dry_run_option
def uninstall(yes: bool, dry_run: bool) -> None:
    """Stop the daemon, and remove the service, the hooks and the skills. Settings, backups and journal stay."""
    locations = open_session().locations
    say("fusty will stop its daemon, and remove its service, hooks and skills.")
    if dry_run or not confirm("Go ahead?", yes=yes):
        return
    every_hook_removed = setup.uninstall(locations, on_error=say_error)
    settings = locations.abbreviate(locations.config)
    backups = locations.abbreviate(locations.state)
    say(f"Done. Your settings are still in {settings}, and your backups in {backups}.")
    if not every_hook_removed:
        sys.exit(1)
