"""Which project a path belongs to, and which projects count as one."""

import os
from collections.abc import Container
from pathlib import Path

from msgspec import Struct

from fusty.evidence.git import repository_of
from fusty.formats.agent.layout import INSTRUCTION_NAMES
from fusty.model import Scope
from fusty.settings.layers import PROJECT_FILE
from fusty.system.locations import Locations

_STRONG_MARKS = (".git", PROJECT_FILE, ".context", ".ctxrc", ".devt")
_WEAK_MARKS = (*INSTRUCTION_NAMES, "kb.yaml", ".obsidian", ".serena", "memory-bank", "intake/insights-backlog.md")


class Target(Struct, frozen=True):
    """What a command was pointed at: a scope, or a part of one."""

    scope: Scope
    within: Path | None = None
    format: str = ""  # from --as


def is_personal(path: Path, locations: Locations) -> bool:
    """The home folder and those above it hold every project, so they are never one."""
    return locations.home.is_relative_to(path)


def project_of(path: Path, locations: Locations, known: Container[Path] = ()) -> Path:
    start = path if os.path.isdir(path) else path.parent
    folders = [folder for folder in (start, *start.parents) if folder in known or not is_personal(folder, locations)]

    def marked(folder: Path, marks: tuple[str, ...]) -> bool:
        return any(os.path.lexists(folder / mark) for mark in marks)

    strong = (folder for folder in folders if folder in known or marked(folder, _STRONG_MARKS))
    weak = (folder for folder in folders if marked(folder, _WEAK_MARKS))
    return next(strong, None) or next(weak, start)


def boundary_of(project: Path, locations: Locations) -> Path:
    """A package in a larger repository may refer to the rest of it."""
    repository = repository_of(project)
    return repository.top if repository and not is_personal(repository.top, locations) else project


def throttle_key_of(scope: Scope) -> str:
    """Worktrees of one repository share their back-off, answers and daily limit."""
    repository = None if scope.root else repository_of(scope.path)
    if repository is None:
        return scope.key
    main = repository.common_dir.parent if repository.common_dir.name == ".git" else repository.common_dir
    return str(main / scope.path.relative_to(repository.top))
