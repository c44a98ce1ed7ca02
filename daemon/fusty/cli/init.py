"""`fusty init`."""

import contextlib
import sys
from typing import NamedTuple

import click

from fusty.cli import first_look
from fusty.cli.console import confirm, say, say_error
from fusty.cli.options import dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.errors import FustyError
from fusty.install import hooks, launch, other_tools, services, setup
from fusty.install.other_tools import OtherTool
from fusty.install.setup import SetupPlan
from fusty.report.terminal import root_summary
from fusty.scan import Scan
from fusty.system import terminal
from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations


@click.command()
@yes_option
@dry_run_option
def init(yes: bool, dry_run: bool) -> None:
    """Watch this project, install the hook for the agents that are here, and start the daemon.

    It then shows what it found, and offers to fix it. With --yes it only names the commands that would.
    """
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
    every_hook_installed = setup.set_up(session, plan, still_speaking=still_speaking, on_error=say_error)
    _say_how_it_runs(locations, plan)
    first_look.show_and_offer(session.reopened(), plan, may_ask=not yes)
    if not every_hook_installed:
        sys.exit(1)


class _Step(NamedTuple):
    """One line of the preview, with the lines below it."""

    text: str
    is_done: bool = False


def _preview(locations: Locations, plan: SetupPlan) -> None:
    """Say what is in place already, and then what is left to do."""
    is_running = daemon_pid(locations) is not None
    steps = [_watching(locations, scan, is_running=is_running) for scan in plan.scans_to_watch]
    for agent in plan.agents:
        steps += _hooking(locations, hooks.HookInstaller(agent, locations))
    steps.append(_starting(plan, is_running=is_running))
    done = [step.text for step in steps if step.is_done]
    to_do = [step.text for step in steps if not step.is_done]
    if done:
        say("\n  ".join(["Already in place:", *done]))
    say("\n  ".join(["fusty will:", *(to_do or ["look at the files again, and show what it finds"])]))


def _watching(locations: Locations, scan: Scan, *, is_running: bool) -> _Step:
    is_global = scan.scope.root is not None
    is_done = is_running if is_global else scan.scope.origin == "added"
    verb = "it watches" if is_done else "watch"
    reach = " in every project" if is_global else ""
    roots = [root_summary(snapshot.root, snapshot.parsed.counts, locations) for snapshot in scan.snapshots]
    return _Step("\n    ".join([f"{verb} {locations.abbreviate(scan.scope.path)}{reach}", *roots]), is_done)


def _hooking(locations: Locations, installer: hooks.HookInstaller) -> list[_Step]:
    agent = installer.agent.title
    hook = f"a hook, in {locations.abbreviate(installer.file)}"
    with contextlib.suppress(FustyError, OSError):  # installing reports a file that is broken
        if installer.is_installed():
            if installer.outdated_skills():
                return [_Step(f"{agent} has {hook}", is_done=True), _Step(f"bring {agent}'s two skills up to date")]
            return [_Step(f"{agent} has {hook}, and two skills", is_done=True)]
    return [_Step(f"give {agent} {hook}, and two skills")]


def _starting(plan: SetupPlan, *, is_running: bool) -> _Step:
    service = plan.service
    if service and not services.is_installed(service):
        return _Step(f"install and start a {service.name} service")
    if is_running:
        return _Step("its daemon is running", is_done=True)
    if service:
        return _Step(f"start its {service.name} service")
    return _Step("start its daemon in the background; the hook restarts it after a reboot")


def _wants_fusty_to_speak(tool: OtherTool) -> bool:
    """Ask whether fusty is to tell the agent what the other tool already does. With no terminal, it is not."""
    how = "instead" if tool.override else "as well"
    question = f"{tool.name}'s own hook tells the agent the same things. Should fusty tell it {how}?"
    return terminal.can_ask() and click.confirm(question, err=True)


def _silence(locations: Locations, tool: OtherTool) -> None:
    if tool.override and not other_tools.silence(locations, tool):
        say(f"{tool.override} holds a message of your own, so it was left. Empty it to silence {tool.name}.")


def _say_how_it_runs(locations: Locations, plan: SetupPlan) -> None:
    say(f"\nfusty is running (pid {daemon_pid(locations)}). `fusty uninstall` takes it away again.")
    if not plan.agents:
        say(f"No agent was found. When you have one, name it to `fusty hook install`: {hooks.agent_choices()}.")
    for agent in plan.agents:
        if note := hooks.HookInstaller(agent, locations).hook.after_install:
            say(note)
    if plan.agents:
        say(hooks.UNATTENDED_RUNS)
    if launch.typed(locations) != "fusty":
        say("`fusty` is not on your PATH, and nudges name it. Link it into a folder that is.")
