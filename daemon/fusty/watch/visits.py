"""The files that the shim leaves when an agent starts, and discovering the projects that they name."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.model import Scope
from fusty.projects.root_finder import RootFinder
from fusty.projects.scopes import Target, is_personal, project_of
from fusty.settings.layers import Config
from fusty.system.locations import Locations


class Visit(Struct, frozen=True):
    """One start of an agent in a folder."""

    agent: str
    folder: Path
    at: float


class KnownScopes:
    """The watched scopes by folder, so that placing a visit costs the same however many there are."""

    def __init__(self, scopes: Iterable[Scope]) -> None:
        self.projects: dict[Path, Scope] = {}
        self.global_roots: set[Path] = set()
        for scope in scopes:
            if scope.root:
                self.global_roots.add(scope.path)
            else:
                self.projects[scope.path] = scope


def read(locations: Locations) -> list[Visit]:
    """Return every visit, oldest first. The files stay: the shim compares their dates, and `doctor` reads them."""
    found = []
    with contextlib.suppress(OSError):
        for path in locations.visits.iterdir():
            if visit := _read_one(path):
                found.append(visit)
    return sorted(found, key=lambda visit: visit.at)


def _read_one(path: Path) -> Visit | None:
    """Return the visit in a file named AGENT.NUMBER, or None unless the file holds one whole absolute path."""
    try:
        text = os.fsdecode(path.read_bytes())
        written_at = path.stat().st_mtime
    except OSError:
        return None
    if not text.startswith("/") or not text.endswith("\n") or "\0" in text:
        return None
    agent, _, _ = path.name.partition(".")
    return Visit(agent=agent, folder=Path(text.removesuffix("\n")), at=written_at)


def latest(visits: Iterable[Visit], oldest: float) -> list[Visit]:
    """Return the last visit to each folder, leaving out those up to `oldest`."""
    by_folder = {visit.folder: visit for visit in visits if visit.at > oldest}
    return list(by_folder.values())


def expire(locations: Locations, oldest: float) -> None:
    """Delete the visits from before `oldest`."""
    with contextlib.suppress(OSError):
        for path in locations.visits.iterdir():
            if path.stat().st_mtime < oldest:
                path.unlink()


def scope_for(visit: Visit, known: KnownScopes, finder: RootFinder, locations: Locations) -> Scope | None:
    """Return the watched project that was visited, or a new one if the folder holds knowledge."""
    project = project_of(visit.folder, locations, known.projects)
    if project in known.projects:
        return known.projects[project]
    if not os.path.isdir(visit.folder) or not _settings_allow_discovery(project, finder.config):
        return None
    if is_personal(project, locations) or _is_user_wide(project, known, locations):
        return None
    scope = Scope(project, "discovered")
    return scope if finder.roots(Target(scope)) else None


def _settings_allow_discovery(project: Path, config: Config) -> bool:
    """Whether discovery is on, and the person has removed neither this folder nor one above it."""
    was_removed = any(config.watches(folder) is False for folder in (project, *project.parents))
    return config.settings.discover and config.settings.watch and not was_removed


def _is_user_wide(folder: Path, known: KnownScopes, locations: Locations) -> bool:
    """Whether it is an agent's own folder or a global root, and so no project."""
    return any(folder == agent.folder(locations) for agent in AGENTS.values()) or folder in known.global_roots
