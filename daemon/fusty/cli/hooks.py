"""`fusty hook`."""

from collections.abc import Callable, Iterable

import click

from fusty.cli.console import say
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.errors import FustyError, explain
from fusty.install import hooks
from fusty.system.locations import Locations
from fusty.watch import housekeeping

agents_argument = click.argument("agents", nargs=-1, type=click.Choice(list(hooks.AGENTS)), metavar="[AGENT]...")
TRUST = "Codex runs a hook only once you trust it: open /hooks there."


def for_each(agents: Iterable[str], action: Callable[[str], object]) -> bool:
    """One agent's broken file must not keep the others from being done. True if any failed."""
    failed = False
    for agent in agents:
        try:
            action(agent)
        except (FustyError, OSError) as error:
            say(f"fusty: {explain(error)}")
            failed = True
    return failed


@click.group()
def hook() -> None:
    """Install or uninstall the hook in an agent's settings."""


def _for_agents(agents: Iterable[str], verb: str, action: Callable[[Locations, str], bool], *, dry_run: bool) -> None:
    locations = open_session().locations

    def one(agent: str) -> None:
        file = locations.abbreviate(hooks.settings_file(locations, agent))
        outcome = f"would be {verb}"
        if not dry_run:
            outcome = verb if action(locations, agent) else "nothing to change"
        say(f"{hooks.AGENTS[agent].title}: {outcome} ({file}).")
        if agent == "codex" and outcome == "installed":
            say(TRUST)

    if for_each(agents, one):
        raise click.exceptions.Exit(1)


@hook.command("install")
@agents_argument
@yes_option
@dry_run_option
def install_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Add the hook and the skills for each AGENT, or for those that are here."""
    locations = open_session().locations
    if not dry_run:
        housekeeping.install_shim(locations)
    if not (names := agents or hooks.found(locations)):
        raise FustyError("no agent was found", "Name one: claude, codex or gemini.")
    _for_agents(names, "installed", hooks.install, dry_run=dry_run)


@hook.command("uninstall")
@agents_argument
@yes_option
@dry_run_option
def uninstall_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Remove the hook and the skills for each AGENT, or for all."""
    _for_agents(agents or hooks.AGENTS, "removed", hooks.uninstall, dry_run=dry_run)
