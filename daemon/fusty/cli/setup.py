"""`fusty init` and `fusty uninstall`."""

import shutil
from pathlib import Path

import click

from fusty.cli.console import confirm, say
from fusty.cli.hooks import TRUST, for_each
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.install import control, hooks, launch, other_tools, services
from fusty.install.other_tools import OtherTool
from fusty.operations import standing
from fusty.operations.session import Session
from fusty.operations.targets import targets_for
from fusty.projects.scopes import is_personal
from fusty.report.terminal import root_summary
from fusty.scan import Scan
from fusty.settings import edit
from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations
from fusty.system.terminal import can_ask
from fusty.text.words import plural
from fusty.watch import housekeeping


@click.command()
@yes_option
@dry_run_option
def init(yes: bool, dry_run: bool) -> None:
    """Watch this project, install the hook for the agents that are here, and start the daemon."""
    session = open_session()
    locations, scans = session.locations, session.scan(targets_for(session))
    project = next((s.scope.path for s in scans if not s.scope.root and not is_personal(s.scope.path, locations)), None)
    agents, service = hooks.found(locations), services.manager(locations)
    managed = service.reachable()
    _preview(locations, [scan for scan in scans if scan.scope.root or scan.scope.path == project], agents)
    say(f"  install and start a {service.name} service" if managed else "  start its daemon, which the hook restarts")
    if dry_run or not confirm("Go ahead?", yes=yes):
        return
    roots = [snapshot.root for scan in scans for snapshot in scan.snapshots]
    others = other_tools.find(locations, session.folder, roots)
    _save(locations, project, [tool for tool in others if not _settle(session, tool, ask=not yes)])
    housekeeping.install_shim(locations)
    failed = for_each(agents, lambda agent: hooks.install(locations, agent))
    session = open_session()
    session.refresher.refresh_until_stable(
        target.scope for target in targets_for(session) if target.scope.origin != "unwatched"
    )
    if managed:
        control.hand_over(locations, service)
    control.start(locations)
    _say_what_next(session, agents)
    if failed:
        raise click.exceptions.Exit(1)


def _preview(locations: Locations, scans: list[Scan], agents: list[str]) -> None:
    say("fusty will:")
    for scan in scans:
        say(f"  watch {locations.abbreviate(scan.scope.path)}{' in every project' if scan.scope.root else ''}")
        for snapshot in scan.snapshots:
            say(f"    {root_summary(snapshot.root, snapshot.parsed.counts)}")
    for agent in agents:
        say(f"  add its hook to {locations.abbreviate(hooks.settings_file(locations, agent))}, and two skills")


def _save(locations: Locations, project: Path | None, still_speaking: list[OtherTool]) -> None:
    with edit.editing(locations) as document:
        own = edit.project_section(document, locations, project) if project else document
        if project:
            own.pop("watch", None)
        for tool in still_speaking:
            table = own if tool.root.project == project else document
            table["desktop_only"] = sorted({*table.get("desktop_only", ()), *tool.checks})


def _settle(session: Session, tool: OtherTool, *, ask: bool) -> bool:
    """True if fusty is to tell the agent; False leaves that to the other tool."""
    offer = "instead" if tool.override else "as well"
    question = f"{tool.name}'s own hook tells the agent the same things. Should fusty tell it {offer}?"
    if not (ask and can_ask() and click.confirm(question, err=True)):
        say(f"{tool.name} goes on telling the agent; fusty keeps those lines to the desktop.")
        return False
    if tool.override and not other_tools.silence(session.locations, tool):
        say(f"{tool.override} holds a message of your own, so it was left. Empty it to silence {tool.name}.")
    return True


def _say_what_next(session: Session, agents: list[str]) -> None:
    locations = session.locations
    say(f"\nfusty is running (pid {daemon_pid(locations)}).")
    if not agents:
        say("No agent was found. When you have one: `fusty hook install claude`, `codex` or `gemini`.")
    if "codex" in agents:
        say(TRUST)
    if launch.typed(locations) != "fusty":
        say("`fusty` is not on your PATH, and nudges name it. Install it with pipx or `uv tool install`.")
    waiting = sum(not s.policy.silence(line) for s in standing.here(session) if s.watched for line in s.lines)
    say(
        f"Already waiting: {plural(waiting, 'thing')} to look at. Try `fusty review`."
        if waiting
        else "Nothing needs attention yet."
    )


@click.command()
@yes_option
@dry_run_option
def uninstall(yes: bool, dry_run: bool) -> None:
    """Stop the daemon, and remove the service, the hooks and the skills. Settings, backups and journal stay."""
    locations = open_session().locations
    say("fusty will stop its daemon, and remove its service, hooks and skills.")
    if dry_run or not confirm("Go ahead?", yes=yes):
        return
    control.stop(locations)
    services.uninstall(services.manager(locations))
    failed = for_each(hooks.AGENTS, lambda agent: hooks.uninstall(locations, agent))
    other_tools.unsilence_all(locations)
    for path in (locations.shim, locations.state / "down.nudge"):
        path.unlink(missing_ok=True)
    # Receipts stay, so that what was delivered is not said again after a new `init`.
    for folder in (locations.queue / "projects", locations.queue / "global", locations.summary, locations.cache):
        shutil.rmtree(folder, ignore_errors=True)
    settings, backups = map(locations.abbreviate, (locations.config, locations.state))
    say(f"Done. Your settings are still in {settings}, and your backups in {backups}.")
    if failed:
        raise click.exceptions.Exit(1)
