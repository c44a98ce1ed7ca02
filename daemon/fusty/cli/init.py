"""`fusty init`."""

import sys

import click

from fusty.cli.console import confirm, say, say_error
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.install import hooks, launch, other_tools, setup
from fusty.install.other_tools import OtherTool
from fusty.install.setup import SetupPlan, SetupResult
from fusty.report.terminal import root_summary
from fusty.system import terminal
from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations
from fusty.text.words import plural


@click.command()
@yes_option
@dry_run_option
def init(yes: bool, dry_run: bool) -> None:
    """Watch this project, install the hook for the agents that are here, and start the daemon."""
    session = open_session()
    locations = session.locations
    plan = setup.plan_setup(session)
    _preview(locations, plan)
    if dry_run or not confirm("Go ahead?", yes=yes):
        return
    still_speaking = []
    for tool in setup.overlapping_tools(session, plan):
        if not yes and _wants_fusty_to_speak(tool):
            _silence(locations, tool)
        else:
            say(f"{tool.name} goes on telling the agent; fusty keeps those lines to the desktop.")
            still_speaking.append(tool)
    result = setup.set_up(session, plan, still_speaking=still_speaking, on_error=say_error)
    _say_what_next(locations, plan, result)
    if not result.every_hook_installed:
        sys.exit(1)


def _preview(locations: Locations, plan: SetupPlan) -> None:
    say("fusty will:")
    for scan in plan.scans_to_watch:
        reach = " in every project" if scan.scope.root else ""
        say(f"  watch {locations.abbreviate(scan.scope.path)}{reach}")
        for snapshot in scan.snapshots:
            say(f"    {root_summary(snapshot.root, snapshot.parsed.counts)}")
    for agent in plan.agents:
        say(f"  add its hook to {locations.abbreviate(hooks.HookInstaller(agent, locations).file)}, and two skills")
    if plan.service:
        say(f"  install and start a {plan.service.name} service")
    else:
        say("  start its daemon, which the hook restarts")


def _wants_fusty_to_speak(tool: OtherTool) -> bool:
    """Ask whether fusty is to tell the agent what the other tool already does. With no terminal, it is not."""
    how = "instead" if tool.override else "as well"
    question = f"{tool.name}'s own hook tells the agent the same things. Should fusty tell it {how}?"
    return terminal.can_ask() and click.confirm(question, err=True)


def _silence(locations: Locations, tool: OtherTool) -> None:
    if tool.override and not other_tools.silence(locations, tool):
        say(f"{tool.override} holds a message of your own, so it was left. Empty it to silence {tool.name}.")


def _say_what_next(locations: Locations, plan: SetupPlan, result: SetupResult) -> None:
    say(f"\nfusty is running (pid {daemon_pid(locations)}).")
    if not plan.agents:
        say(f"No agent was found. When you have one, name it to `fusty hook install`: {hooks.agent_choices()}.")
    for agent in plan.agents:
        if note := hooks.HookInstaller(agent, locations).hook.after_install:
            say(note)
    if plan.agents:
        say(hooks.UNATTENDED_RUNS)
    if launch.typed(locations) != "fusty":
        say("`fusty` is not on your PATH, and nudges name it. Install it with pipx or `uv tool install`.")
    if result.waiting:
        say(f"Already waiting: {plural(result.waiting, 'thing')} to look at. Try `fusty review`.")
    else:
        say("Nothing needs attention yet.")
