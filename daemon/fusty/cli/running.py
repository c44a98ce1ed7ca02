"""`fusty daemon`, `start` and `stop`."""

import os
from datetime import date

import click

from fusty.cli.console import say
from fusty.cli.options import today_option
from fusty.cli.session import open_session
from fusty.errors import UsageError
from fusty.system.instance import daemon_pid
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

        say(f"Checked {plural(run_once(open_session(today, forgiving=True).refresher), 'place')}.")
    elif today:
        raise UsageError("--today needs --once", "A running daemon follows the clock.")
    else:
        from fusty.watch.daemon import run

        run(Locations(os.environ), detached=detached)


@click.command()
def start() -> None:
    """Start the daemon in the background. From now on the hook restarts it if it dies."""
    from fusty.install import control

    session = open_session(forgiving=True)
    _ = session.config  # a mistake in the settings is better reported here than in the log
    started = control.start(session.locations)
    say(f"The daemon {'has started' if started else 'is already running'} (pid {daemon_pid(session.locations)}).")


@click.command()
def stop() -> None:
    """Stop the daemon. The hook will not restart it until `fusty start`."""
    from fusty.install import control

    say("The daemon has stopped." if control.stop(Locations(os.environ)) else "The daemon was not running.")
