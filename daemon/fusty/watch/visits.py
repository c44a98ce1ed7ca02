"""The notes that the shim leaves when an agent starts, and adopting the projects that they name."""

import contextlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import Struct

from fusty.model import Scope
from fusty.projects.root_finder import RootFinder
from fusty.projects.scopes import Target, is_personal, project_of
from fusty.system.locations import Locations


class Visit(Struct, frozen=True):
    agent: str
    folder: Path
    at: float


def read(locations: Locations) -> list[Visit]:
    """Oldest first. Notes stay, because the shim compares their dates and `doctor` reads them."""
    found = []
    with contextlib.suppress(OSError), os.scandir(locations.visits) as scan:
        for note in scan:
            with contextlib.suppress(OSError):
                text = os.fsdecode(Path(note.path).read_bytes())
                if text.startswith("/") and text.endswith("\n") and "\0" not in text:
                    found.append(Visit(note.name.partition(".")[0], Path(text[:-1]), note.stat().st_mtime))
    return sorted(found, key=lambda visit: visit.at)


def latest(notes: Iterable[Visit], oldest: float) -> list[Visit]:
    """One for each folder."""
    return list({visit.folder: visit for visit in notes if visit.at > oldest}.values())


def expire(locations: Locations, oldest: float) -> None:
    with contextlib.suppress(OSError):
        for note in locations.visits.iterdir():
            if note.stat().st_mtime < oldest:
                note.unlink()


def scope_for(visit: Visit, known: Collection[Scope], finder: RootFinder, locations: Locations) -> Scope | None:
    """The watched project that was visited, or a new one if the folder holds knowledge."""
    projects, config = {scope.path: scope for scope in known if not scope.root}, finder.config
    project = project_of(visit.folder, locations, projects)
    if project in projects or not os.path.isdir(visit.folder):
        return projects.get(project)
    taken = [*locations.agents.values(), *(scope.path for scope in known if scope.root)]
    removed = any(config.watches(folder) is False for folder in (project, *project.parents))
    discovering = config.settings.discover and config.settings.watch
    if not discovering or removed or is_personal(project, locations) or project in taken:
        return None
    scope = Scope(project, "discovered")
    return scope if finder.roots(Target(scope)) else None
