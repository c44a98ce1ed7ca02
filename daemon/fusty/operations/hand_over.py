"""Handing a finding to the person's own agent."""

import shutil
from pathlib import Path

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.operations.project_status import ProjectLine
from fusty.operations.session import Session

# No word of a repository's may stand here: a prompt is an order, and the id is all that the agent needs.
_PROMPT = (
    "Tidy up fusty's finding {id}, with the fusty-tidy skill if you have it. `fusty why {id}` explains it. "
    "Show me what you propose, and make the change with `fusty apply`, so that I can undo it."
)


class Launch(Struct, frozen=True):
    """How to start one agent on a finding."""

    title: str
    command: list[str]
    folder: Path


def prompt_for(item: ProjectLine) -> str:
    """Return what to say to an agent about a line."""
    return _PROMPT.format(id=item.line.id)


def launches_for(session: Session, item: ProjectLine) -> list[Launch]:
    """Return a launch for each agent that the person uses and whose program is on their PATH."""
    scope = item.status.scan.scope
    folder = session.folder if scope.root else scope.path  # a global root speaks in every project
    launches = []
    for agent in AGENTS.values():
        if not agent.prompted_by or not agent.is_installed(session.locations):
            continue
        name, *options = agent.prompted_by
        if program := shutil.which(name):
            command = [str(session.folder / program), *options, prompt_for(item)]
            launches.append(Launch(agent.title, command, folder))
    return launches
