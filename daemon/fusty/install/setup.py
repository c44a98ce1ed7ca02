"""`fusty init` and `fusty uninstall`: setting up the settings, hooks, service and daemon, and taking them away."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from fusty.delivery.lines import NudgeLine
from fusty.errors import FustyError
from fusty.evidence.git import repository_of
from fusty.install import control, hooks, other_tools, services
from fusty.install.other_tools import OtherTool
from fusty.model import Finding, Level
from fusty.operations.project_status import statuses_for
from fusty.operations.session import Session
from fusty.operations.targets import targets_for
from fusty.projects.known_names import known_names
from fusty.projects.scopes import is_personal
from fusty.scan import Scan
from fusty.settings import edit
from fusty.system.locations import Locations
from fusty.watch import housekeeping

OnError = Callable[[FustyError | OSError], None]


class SetupPlan(Struct, frozen=True, kw_only=True):
    """What `init` is about to do."""

    project: Path | None  # None in the home folder, which holds every project and cannot be one
    scans: list[Scan]  # of the current folder's project and the global roots
    agents: list[str]
    service: services.Manager | None  # None if no service manager runs for this person

    @property
    def scans_to_watch(self) -> list[Scan]:
        """The scans of the project and the global roots that will be watched."""
        return [scan for scan in self.scans if scan.scope.root or scan.scope.path == self.project]

    @property
    def is_shallow_clone(self) -> bool:
        """Whether git has only the end of the project's history, which hides most stale claims."""
        repository = repository_of(self.project) if self.project else None
        return bool(repository and repository.shallow())


class FirstLook(Struct, frozen=True, kw_only=True):
    """What fusty finds in this project and the global roots."""

    files: list[Path]  # those that it read, the project's first
    waiting: list[NudgeLine]  # the lines that can speak, worst first
    minor_points: int

    @property
    def findings(self) -> list[Finding]:
        """The findings of the lines that can speak."""
        return [finding for line in self.waiting for finding in line.findings]


def plan_setup(session: Session) -> SetupPlan:
    """Find the project, the agents and the service manager that are here. Nothing is changed."""
    locations = session.locations
    scans = session.scan(targets_for(session))
    folders = [scan.scope.path for scan in scans if not scan.scope.root]
    service = services.manager(locations)
    return SetupPlan(
        project=next((folder for folder in folders if not is_personal(folder, locations)), None),
        scans=scans,
        agents=hooks.agents_here(locations),
        service=service if service.reachable() else None,
    )


def overlapping_tools(session: Session, plan: SetupPlan) -> list[OtherTool]:
    """Return the other tools whose own hooks already tell the agent what fusty would."""
    roots = [snapshot.root for scan in plan.scans for snapshot in scan.snapshots]
    return list(other_tools.find(session.locations, session.folder, roots))


def set_up(session: Session, plan: SetupPlan, *, still_speaking: Sequence[OtherTool], on_error: OnError) -> bool:
    """Watch the project, install the hooks, and start the daemon. Return whether every hook went in.

    What the tools that are `still_speaking` tell the agent, fusty keeps to the desktop.
    """
    locations = session.locations
    _save_settings(locations, plan.project, still_speaking)
    housekeeping.install_shim(locations)
    installed = for_each_agent(plan.agents, lambda agent: hooks.HookInstaller(agent, locations).install(), on_error)
    session = session.reopened()
    scopes = [target.scope for target in targets_for(session)]
    session.refresher.refresh_until_stable(scope for scope in scopes if scope.origin != "unwatched")
    if plan.service:
        control.hand_over(locations, plan.service)
    control.start(locations)
    return installed


def _save_settings(locations: Locations, project: Path | None, still_speaking: Sequence[OtherTool]) -> None:
    with edit.editing(locations, known_names()) as document:
        section = document
        if project:
            section = edit.project_section(document, locations, project)
            section.pop("watch", None)
        for tool in still_speaking:
            table = section if tool.root.project == project else document
            table["desktop_only"] = sorted({*table.get("desktop_only", ()), *tool.checks})


def look_around(session: Session) -> FirstLook:
    """Scan the watched scopes that speak here, and return what they hold."""
    statuses = [status for status in statuses_for(session) if status.watched]
    snapshots = [snapshot for status in statuses for snapshot in status.scan.snapshots]
    files = [snapshot.root.absolute(document.path) for snapshot in snapshots for document in snapshot.parsed.documents]
    waiting = [line for status in statuses for line in status.lines if not status.policy.silence(line)]
    minor = [line for status in statuses for line in status.lines if line.level == Level.INFO]
    return FirstLook(
        files=list(dict.fromkeys(files)),
        waiting=sorted(waiting, key=lambda line: -line.level),
        minor_points=sum(len(line.findings) for line in minor),
    )


def uninstall(locations: Locations, on_error: OnError) -> bool:
    """Reverse `set_up`, keeping the settings, backups and journal. Return whether every hook could be removed."""
    control.stop(locations)
    services.uninstall(services.manager(locations))
    removed = for_each_agent(
        hooks.agents_with_hooks(), lambda agent: hooks.HookInstaller(agent, locations).uninstall(), on_error
    )
    other_tools.unsilence_all(locations)
    for path in (locations.shim, locations.state / "down.nudge"):
        path.unlink(missing_ok=True)
    # Receipts stay, so that what was delivered is not said again after a new `init`.
    for folder in (locations.queue / "projects", locations.queue / "global", locations.summary, locations.cache):
        shutil.rmtree(folder, ignore_errors=True)
    return removed


def for_each_agent(agents: Iterable[str], action: Callable[[str], object], on_error: OnError) -> bool:
    """Do the action for each agent, and return whether it worked for all.

    One agent's broken file must not keep the others from being done, so errors go to `on_error`.
    """
    all_worked = True
    for agent in agents:
        try:
            action(agent)
        except (FustyError, OSError) as error:
            on_error(error)
            all_worked = False
    return all_worked
