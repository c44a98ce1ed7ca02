"""`fusty context`: what agents started in one folder load, and what they never see."""

from fusty.agents.context import Context
from fusty.formats.agent.survey import project_root, whole_context
from fusty.operations.session import Session
from fusty.operations.targets import project_at
from fusty.projects.scopes import boundary_of
from fusty.scan import Scan


def contexts_here(session: Session, agent: str | None) -> list[Context]:
    """Return the context of one agent, or else of each in use, for a start in the current folder."""
    project = project_at(session).path
    finder = session.scanner.finder()
    parsed, reader = finder.read(project_root(project, boundary_of(project, session.locations)))
    names = [agent] if agent else parsed.loading.in_use(finder.settings.of(project).values.agents)
    return [whole_context(name, parsed, reader, session.folder) for name in names]


def contexts_of(scan: Scan) -> list[Context]:
    """Return the context of each agent in use, for a start at the top of a scanned project that has instructions."""
    project = scan.scope.path
    name = project_root(project, project).name
    snapshot = next((snapshot for snapshot in scan.snapshots if snapshot.root.name == name), None)
    if snapshot is None or scan.scope.root:
        return []
    return [whole_context(agent, snapshot.parsed, snapshot.reader, project) for agent in snapshot.agents]
