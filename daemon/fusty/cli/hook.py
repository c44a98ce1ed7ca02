"""`fusty hook`."""

import sys
from collections.abc import Callable, Iterable

import click

from fusty.cli.console import say, say_error
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.errors import FustyError
from fusty.install import hooks, setup
from fusty.system.locations import Locations
from fusty.watch import housekeeping

agents_argument = click.argument("agents", nargs=-1, type=click.Choice(hooks.agents_with_hooks()), metavar="[AGENT]...")


@click.group()
def hook() -> None:
    """Install or uninstall the hook in an agent's settings."""


@hook.command("install")
@agents_argument
@yes_option
@dry_run_option
def install_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Add the hook and the skills for each AGENT, or for those that are here."""
    locations = open_session().locations
    if not dry_run:
        housekeeping.install_shim(locations)
    names = agents or hooks.agents_here(locations)
    if not names:
        raise FustyError("no agent was found", f"Name one: {hooks.agent_choices()}.")

    def install(agent: str) -> None:
        installer = hooks.HookInstaller(agent, locations)
        if dry_run:
            _say_outcome(locations, installer, "would be installed")
        elif installer.install():
            _say_outcome(locations, installer, "installed")
            if note := installer.hook.after_install:
                say(note)
        else:
            _say_outcome(locations, installer, "nothing to change")

    _do_for_each(names, install)
    say(hooks.UNATTENDED_RUNS)


@hook.command("uninstall")
@agents_argument
@yes_option
@dry_run_option
def uninstall_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Remove the hook and the skills for each AGENT, or for all."""
    locations = open_session().locations

    def uninstall(agent: str) -> None:
        installer = hooks.HookInstaller(agent, locations)
        if dry_run:
            _say_outcome(locations, installer, "would be removed")
        elif installer.uninstall():
            _say_outcome(locations, installer, "removed")
        else:
            _say_outcome(locations, installer, "nothing to change")

    _do_for_each(agents or hooks.agents_with_hooks(), uninstall)


def _do_for_each(agents: Iterable[str], action: Callable[[str], None]) -> None:
    """Do the action for every agent, and exit with 1 afterwards if it failed for any."""
    if not setup.for_each_agent(agents, action, on_error=say_error):
        sys.exit(1)


def _say_outcome(locations: Locations, installer: hooks.HookInstaller, outcome: str) -> None:
    file = locations.abbreviate(installer.file)
    say(f"{installer.agent.title}: {outcome} ({file}).")
