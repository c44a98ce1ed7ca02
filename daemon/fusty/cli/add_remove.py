"""`fusty add` and `fusty remove`."""

from pathlib import Path

import click

from fusty.cli.console import say
from fusty.cli.options import ANY_PATH, as_option, dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.operations import add_remove
from fusty.report.terminal import root_heading
from fusty.system.instance import daemon_pid


@click.command()
@click.argument("path", type=ANY_PATH)
@as_option
@click.option("--global", "everywhere", is_flag=True, help="Make it a root that speaks in every project.")
@yes_option
@dry_run_option
def add(path: Path, as_format: str | None, everywhere: bool, yes: bool, dry_run: bool) -> None:
    """Watch the project at PATH. With --as, watch PATH itself as a root in that format."""
    session = open_session()
    locations = session.locations
    addition = add_remove.plan_addition(session, path, as_format=as_format, everywhere=everywhere)
    name = locations.abbreviate(addition.watched)
    if dry_run:
        say(f"Would watch {name}.")
        return
    added = add_remove.add(session, addition)
    say(f"Watching {name}." if added.snapshots else f"Watching {name}, which has no knowledge files yet.")
    for snapshot in added.snapshots:
        click.echo(f"  {root_heading(snapshot.root, snapshot.parsed.counts, locations)}", err=True)
        if advice := added.advice_on(snapshot.root):
            say(advice)
    if daemon_pid(locations) is None:
        say("The daemon is not running: `fusty start`.")


@click.command()
@click.argument("path", type=ANY_PATH)
@yes_option
@dry_run_option
def remove(path: Path, yes: bool, dry_run: bool) -> None:
    """Stop watching the project or root at PATH. It is not discovered again; `fusty add` brings it back."""
    session = open_session()
    place = add_remove.plan_removal(session, path)
    name = session.locations.abbreviate(place)
    if dry_run:
        say(f"Would stop watching {name}.")
        return
    add_remove.remove(session, place)
    say(f"No longer watching {name}. Its files and backups are untouched.")
