"""Where an idea can really go, which depends on finding its project and the files in it."""

import os
from pathlib import Path

from msgspec import Struct

from fusty.formats.aria.ideas import Idea
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.plans import Destination

_ALWAYS_OFFERED: tuple[Destination, ...] = ("tracker", "adr", "rule")
_OFFERED_IF_PRESENT: dict[Destination, str] = {"roadmap": "ROADMAP.md", "todo": "TODO.md"}
_PROJECT_MARKS = (".git", "CLAUDE.md")


class Destinations(Struct, frozen=True):
    """The folder of an idea's project, if it was found, and the destinations that are files in it."""

    project: Path | None
    files: dict[Destination, Path]

    @property
    def offered(self) -> list[Destination]:
        """All the places that the idea can go."""
        return [*_ALWAYS_OFFERED, *self.files]


def destinations_of(idea: Idea, folder: AuditedFolder) -> Destinations:
    """Return where an idea can go. Its project is the one in ARIA's settings, or else the one that the person is in."""
    project = listed_project(idea.project, folder) or _current_project(folder)
    if project is None:
        return Destinations(project=None, files={})
    files: dict[Destination, Path] = {}
    for destination, name in _OFFERED_IF_PRESENT.items():
        present = [path for path in (project / name, project / "docs" / name) if os.path.isfile(path)]
        if present:
            files[destination] = present[0]
    config = folder.parsed.config
    is_shared = config is not None and idea.project in config.pairs("projects_shared_knowledge")
    backlog_folder = project / "_project-knowledge" if is_shared else project
    files["backlog"] = backlog_folder / "IDEAS-BACKLOG.md"
    return Destinations(project, files)


def listed_project(tag: str, folder: AuditedFolder) -> Path | None:
    """Return the folder that ARIA's settings give for a project, if it exists."""
    config = folder.parsed.config
    if config is None or not config.projects.get(tag):
        return None
    locations = folder.locations
    bases = [folder.root.path.parent, locations.home / "Projects"]
    if projects_root := config.fields.text("pm_projects_root"):
        bases.insert(0, locations.expand(projects_root))
    listed = locations.expand(config.projects[tag])
    for base in bases:
        if os.path.isdir(base / listed):
            return Path(os.path.normpath(base / listed))
    return None


def _current_project(folder: AuditedFolder) -> Path | None:
    """Return the nearest project at or above the current folder. The home folder and those above it are none."""
    current = folder.catalogue.folder
    for place in (current, *current.parents):
        is_marked = any(os.path.lexists(place / mark) for mark in _PROJECT_MARKS)
        if is_marked and not folder.locations.home.is_relative_to(place):
            return place
    return None
