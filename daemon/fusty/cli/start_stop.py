"""`fusty start` and `fusty stop`."""

import click

from fusty.cli.console import say
from fusty.cli.session import open_session
from fusty.install import control
from fusty.system.instance import daemon_pid


@click.command()
def start() -> None:
    """Start the daemon in the background. From now on the hook restarts it if it dies."""
    session = open_session(forgiving=True)
    _ = session.config  # read now, since a mistake in the settings is better reported here than in the log
    outcome = "has started" if control.start(session.locations) else "is already running"
    say(f"The daemon {outcome} (pid {daemon_pid(session.locations)}).")


@click.command()
def stop() -> None:
    """Stop the daemon. The hook will not restart it until `fusty start`."""
    was_running = control.stop(open_session().locations)
    say("The daemon has stopped." if was_running else "The daemon was not running.")
