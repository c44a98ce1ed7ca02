"""`fusty init`, `uninstall`, `hook` and `service`."""

import contextlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from fusty.cli.session import Session, at_terminal, confirm, dry_run_option, say, yes_option
from fusty.errors import FustyError, explain
from fusty.install import control, hooks, launch, rivals, services
from fusty.install.rivals import Rival
from fusty.projects.scopes import is_personal
from fusty.report.terminal import root_summary
from fusty.service import upkeep
from fusty.settings import edit
from fusty.store.state import State
from fusty.system.files import replace_file
from fusty.system.instance import daemon_pid
from fusty.system.places import Places, resolved
from fusty.text.words import plural

agents_argument = click.argument("agents", nargs=-1, type=click.Choice(list(hooks.AGENTS)), metavar="[AGENT]...")
_TRUST = "Codex runs a hook only once you trust it: open /hooks there."


@click.command()
@yes_option
@dry_run_option
def init(yes: bool, dry_run: bool) -> None:
    """Watch this project, install the hook for the agents that are here, and start the daemon."""
    session = Session()
    places, scans = session.places, session.scan(session.targets())
    project = next((s.scope.path for s in scans if not s.scope.root and not is_personal(s.scope.path, places)), None)
    agents, service = hooks.found(places), services.manager(places)
    managed = service.reachable()
    say("fusty will:")
    for scan in scans:
        if scan.scope.root or scan.scope.path == project:
            say(f"  watch {places.abbreviate(scan.scope.path)}{' in every project' if scan.scope.root else ''}")
            for snapshot in scan.snapshots:
                say(f"    {root_summary(snapshot.root, snapshot.reading.counts)}")
    for agent in agents:
        say(f"  add its hook to {places.abbreviate(hooks.settings_file(places, agent))}, and two skills")
    say(
        f"  install and start a {service.name} service"
        if managed
        else "  start its daemon, which the hook restarts when needed"
    )
    if dry_run or not confirm("Go ahead?", yes=yes):
        return
    roots = [snapshot.root for scan in scans for snapshot in scan.snapshots]
    yielding = [
        rival for rival in rivals.find(places, session.folder, roots) if not _settle(session, rival, ask=not yes)
    ]
    with edit.editing(places) as document:
        if project:
            edit.project_section(document, places, project).pop("watch", None)
        for rival in yielding:
            table = (
                edit.project_section(document, places, project)
                if project and rival.root.project == project
                else document
            )
            table["desktop_only"] = sorted({*table.get("desktop_only", ()), *rival.checks})
    upkeep.install_shim(places)
    failed = _each(agents, lambda agent: hooks.install(places, agent))
    session = Session()
    session.rounds.settle(target.scope for target in session.targets() if target.scope.origin != "unwatched")
    if managed:
        _hand_over(places, service)
    control.start(places)
    _say_what_next(session, agents)
    if failed:
        raise click.exceptions.Exit(1)


def _settle(session: Session, rival: Rival, *, ask: bool) -> bool:
    """True if fusty is to tell the agent; False leaves that to the other tool."""
    choice = "fusty, silencing it" if rival.override else "fusty too"
    if (
        not ask
        or not at_terminal()
        or not click.confirm(f"{rival.name}'s own hook says the same. Should {choice}, tell the agent?", err=True)
    ):
        say(f"{rival.name} goes on telling the agent; fusty keeps those lines to the desktop.")
        return False
    if (path := rival.override) and not path.exists() and resolved(path).is_relative_to(resolved(rival.root.path)):
        replace_file(path, b"")
        with State(session.places) as state:
            state.save_fact("silenced", [*state.fact("silenced", list[str], []), str(path)])
    elif path:
        say(f"{path} holds a message of your own, so it was left. Empty it to silence ctx.")
    return True


def _hand_over(places: Places, service: services.Manager) -> None:
    if not service.file.exists() or service.file.read_bytes() != service.definition():
        control.stop(places)
    services.install(service)


def _say_what_next(session: Session, agents: list[str]) -> None:
    places = session.places
    say(f"\nfusty is running (pid {daemon_pid(places)}).")
    if not agents:
        say("No agent was found. When you have one: `fusty hook install claude`, `codex` or `gemini`.")
    if "codex" in agents:
        say(_TRUST)
    if launch.typed(places) != "fusty":
        say("`fusty` is not on your PATH, and nudges name it. Install it with pipx or `uv tool install`.")
    waiting = sum(not s.policy.silence(line) for s in session.standings() if s.watched for line in s.lines)
    say(
        f"Already waiting: {plural(waiting, 'thing')} to look at. Try `fusty review`."
        if waiting
        else "Nothing needs attention yet."
    )


def _each(agents: Iterable[str], action: Callable[[str], object]) -> bool:
    """One agent's broken file must not keep the others from being done. True if any failed."""
    failed = False
    for agent in agents:
        try:
            action(agent)
        except (FustyError, OSError) as error:
            say(f"fusty: {explain(error)}")
            failed = True
    return failed


@click.command()
@yes_option
@dry_run_option
def uninstall(yes: bool, dry_run: bool) -> None:
    """Stop the daemon, and remove the service, the hooks and the skills. Settings, backups and journal stay."""
    places = Session().places
    say("fusty will stop its daemon, and remove its service, hooks and skills.")
    if dry_run or not confirm("Go ahead?", yes=yes):
        return
    control.stop(places)
    services.uninstall(services.manager(places))
    failed = _each(hooks.AGENTS, lambda agent: hooks.uninstall(places, agent))
    if State.path(places).exists():
        with contextlib.suppress(FustyError), State(places) as state:
            for path in map(Path, state.fact("silenced", list[str], [])):
                with contextlib.suppress(OSError):
                    if not path.stat().st_size:
                        path.unlink()
                        for folder in path.parents[:3]:
                            folder.rmdir()
            state.save_fact("silenced", [])
    for path in (places.shim, places.state / "down.nudge"):
        path.unlink(missing_ok=True)
    # Receipts stay, so that what was delivered is not said again after a new `init`.
    for folder in (places.queue / "projects", places.queue / "global", places.summary, places.cache):
        shutil.rmtree(folder, ignore_errors=True)
    settings, backups = map(places.abbreviate, (places.config, places.state))
    say(f"Done. Your settings are still in {settings}, and your backups in {backups}.")
    if failed:
        raise click.exceptions.Exit(1)


@click.group()
def hook() -> None:
    """Install or uninstall the hook in an agent's settings."""


def _for_agents(agents: Iterable[str], verb: str, action: Callable[[Places, str], bool], *, dry_run: bool) -> None:
    places = Session().places

    def one(agent: str) -> None:
        file = places.abbreviate(hooks.settings_file(places, agent))
        outcome = f"would be {verb}" if dry_run else verb if action(places, agent) else "nothing to change"
        say(f"{hooks.AGENTS[agent].title}: {outcome} ({file}).")
        if agent == "codex" and outcome == "installed":
            say(_TRUST)

    if _each(agents, one):
        raise click.exceptions.Exit(1)


@hook.command("install")
@agents_argument
@yes_option
@dry_run_option
def install_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Add the hook and the skills for each AGENT, or for those that are here."""
    places = Session().places
    if not dry_run:
        upkeep.install_shim(places)
    if not (names := agents or hooks.found(places)):
        raise FustyError("no agent was found", "Name one: claude, codex or gemini.")
    _for_agents(names, "installed", hooks.install, dry_run=dry_run)


@hook.command("uninstall")
@agents_argument
@yes_option
@dry_run_option
def uninstall_hook(agents: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Remove the hook and the skills for each AGENT, or for all."""
    _for_agents(agents or hooks.AGENTS, "removed", hooks.uninstall, dry_run=dry_run)


@click.group()
def service() -> None:
    """Install or uninstall the systemd or launchd service."""


@service.command("install")
@yes_option
@dry_run_option
def install_service(yes: bool, dry_run: bool) -> None:
    """Start the daemon at login, and again whenever it dies."""
    places = Session().places
    manager = services.manager(places)
    if dry_run:
        click.echo(manager.definition(), nl=False)
    elif manager.reachable():
        _hand_over(places, manager)
        control.start(places)
        say(f"Installed {places.abbreviate(manager.file)}; the daemon is running (pid {daemon_pid(places)}).")
    else:
        services.install(manager)
        say(
            f"Wrote {places.abbreviate(manager.file)}, but {manager.name} is not running for you, so use `fusty start`."
        )


@service.command("uninstall")
@yes_option
@dry_run_option
def uninstall_service(yes: bool, dry_run: bool) -> None:
    """Stop the service and remove it."""
    places = Session().places
    manager = services.manager(places)
    if dry_run or not manager.file.exists():
        say(f"{places.abbreviate(manager.file)} {'would be removed' if manager.file.exists() else 'is not installed'}.")
        return
    if services.in_charge(places):
        control.stop(places)
    services.uninstall(manager)
    say("The service is removed. `fusty start` runs the daemon without one.")
