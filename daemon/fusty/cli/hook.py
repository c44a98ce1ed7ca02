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

agents_argument = click.argument("agents", nargs=-1, type=click.Choice(list(hooks.AGENTS)), metavar="[AGENT]...")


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
    names = agents or hooks.found(locations)
    if not names:
        raise FustyError("no agent was found", "Name one: claude, codex or gemini.")

    def install(agent: str) -> None:
        if dry_run:
            _say_outcome(locations, agent, "would be installed")
        elif hooks.install(locations, agent):
            _say_outcome(locations, agent, "installed")
            if note := setup.note_after_install(agent):
                say(note)
        else:
            _say_outcome(locations, agent, "nothing to change")

    _do_for_each(names, install)


@hook.command("uninstall")
@agents_argument
@yes_option
@dry_run_option
def uninstall_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Remove the hook and the skills for each AGENT, or for all."""
    locations = open_session().locations

    def uninstall(agent: str) -> None:
        if dry_run:
            _say_outcome(locations, agent, "would be removed")
        elif hooks.uninstall(locations, agent):
            _say_outcome(locations, agent, "removed")
        else:
            _say_outcome(locations, agent, "nothing to change")

    _do_for_each(agents or hooks.AGENTS, uninstall)


def _do_for_each(agents: Iterable[str], action: Callable[[str], None]) -> None:
    """Do the action for every agent, and exit with 1 afterwards if it failed for any."""
    if not setup.for_each_agent(agents, action, on_error=say_error):
        sys.exit(1)


def _say_outcome(locations: Locations, agent: str, outcome: str) -> None:
    file = locations.abbreviate(hooks.settings_file(locations, agent))
    say(f"{hooks.AGENTS[agent].title}: {outcome} ({file}).")
