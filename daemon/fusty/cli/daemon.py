"""`fusty daemon`."""

import os
from datetime import date

import click

from fusty.cli.console import say
from fusty.cli.options import today_option
from fusty.cli.session import open_session
from fusty.errors import UsageError
from fusty.system.locations import Locations
from fusty.text.words import plural


@click.command()
@click.option("--once", is_flag=True, help="Do one full round, then exit.")
@click.option("--detached", is_flag=True, hidden=True)
@today_option
def daemon(once: bool, detached: bool, today: date | None) -> None:
    """Run the daemon in the foreground."""
    if once:
        from fusty.watch.once import run as run_once

        checked = run_once(open_session(today, forgiving=True).refresher)
        say(f"Checked {plural(checked, 'watched folder')}.")
    elif today:
        raise UsageError("--today needs --once", "A running daemon follows the clock.")
    else:
        from fusty.watch.daemon import run

        run(Locations(os.environ), detached=detached)
