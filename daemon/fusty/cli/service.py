"""`fusty service`."""

import click

from fusty.cli.console import say
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.install import control, services
from fusty.system.instance import daemon_pid


@click.group()
def service() -> None:
    """Install or uninstall the systemd or launchd service."""


@service.command("install")
@yes_option
@dry_run_option
def install_service(yes: bool, dry_run: bool) -> None:
    """Start the daemon at login, and again whenever it dies."""
    locations = open_session().locations
    manager = services.manager(locations)
    file = locations.abbreviate(manager.file)
    if dry_run:
        click.echo(manager.definition(), nl=False)
    elif manager.reachable():
        control.hand_over(locations, manager)
        control.start(locations)
        say(f"Installed {file}; the daemon is running (pid {daemon_pid(locations)}).")
    else:
        services.install(manager)
        say(f"Wrote {file}, but {manager.name} is not running for you, so use `fusty start`.")


@service.command("uninstall")
@yes_option
@dry_run_option
def uninstall_service(yes: bool, dry_run: bool) -> None:
    """Stop the service and remove it."""
    locations = open_session().locations
    manager = services.manager(locations)
    file = locations.abbreviate(manager.file)
    if not manager.file.exists():
        say(f"{file} is not installed.")
    elif dry_run:
        say(f"{file} would be removed.")
    else:
        if services.in_charge(locations):
            control.stop(locations)
        services.uninstall(manager)
        say("The service is removed. `fusty start` runs the daemon without one.")
