"""Which project a path belongs to, and which projects count as one."""

import os
from collections.abc import Container, Sequence
from pathlib import Path

from msgspec import Struct

from fusty.evidence.git import repository_of
from fusty.formats import FORMATS
from fusty.model import Scope
from fusty.settings.layers import PROJECT_FILE
from fusty.system.locations import Locations
from fusty.system.spelling import as_stored


class Target(Struct, frozen=True):
    """What a command was pointed at: a scope, or a part of one."""

    scope: Scope
    within: Path | None = None
    format: str = ""  # from --as


def is_personal(path: Path, locations: Locations) -> bool:
    """Whether a folder is the home folder or above it. Those hold every project, so they are never one."""
    return locations.home.is_relative_to(path)


def project_of(path: Path, locations: Locations, known: Container[Path] = ()) -> Path:
    """Return the nearest folder at or above a path that is a known project or is marked as one, or else its own."""
    start = Path(as_stored(str(path if os.path.isdir(path) else path.parent)))
    folders = [folder for folder in (start, *start.parents) if folder in known or not is_personal(folder, locations)]
    names = [found.file_names() for found in FORMATS.values()]
    strong_marks = [".git", PROJECT_FILE, *(mark for own in names for mark in own.project_marks)]
    for folder in folders:
        if folder in known or _has_any(folder, strong_marks):
            return folder
    weak_marks = [mark for own in names for mark in own.weak_project_marks]
    return next((folder for folder in folders if _has_any(folder, weak_marks)), start)


def _has_any(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def boundary_of(project: Path, locations: Locations) -> Path:
    """Return the folder that a project's files may refer to: its whole repository, since it may be one package."""
    repository = repository_of(project)
    return repository.top if repository and not is_personal(repository.top, locations) else project


def throttle_key_of(scope: Scope) -> str:
    """Return the key of a scope's back-off, answers and daily limit. The worktrees of a repository share one."""
    repository = None if scope.root else repository_of(scope.path)
    if repository is None:
        return scope.key
    common = repository.common_dir
    main = common.parent if common.name == ".git" else common
    return str(main / scope.path.relative_to(repository.top))
