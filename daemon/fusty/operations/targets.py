"""From the paths that a command was given to the projects, targets and scopes that it works on."""

import os
from collections.abc import Sequence
from pathlib import Path

from fusty.errors import UsageError
from fusty.formats import format_of
from fusty.model import Scope
from fusty.operations.session import Session
from fusty.projects.scopes import Target, project_of
from fusty.system.locations import resolved


def existing(path: Path) -> Path:
    """Return the absolute form of a path that the person gave, or refuse it if nothing is there.

    A link to a file is not followed, since that file is still checked as part of the project that holds the link.
    """
    if not os.path.lexists(path):
        raise UsageError("no such file or folder", "Check the path.", path=path)
    real = resolved(path)
    return real if os.path.isdir(real) else unfollowed(path)


def unfollowed(path: Path) -> Path:
    """Return the absolute path, with every link resolved but the last part."""
    return resolved(path.absolute().parent) / path.name


def project_at(session: Session, path: Path | None = None) -> Scope:
    """Return the project that holds the path, or the current folder."""
    added = set(_added_projects(session))
    project = project_of(path or session.folder, session.locations, added)
    return Scope(project, "added" if project in added else "unwatched")


def _added_projects(session: Session) -> list[Path]:
    return [project for project in session.config.projects if session.config.watches(project)]


def targets_for(session: Session, paths: Sequence[Path | None] = (), as_format: str | None = None) -> list[Target]:
    """Return a target for each path. With no path, return the current project and the global roots."""
    named = [existing(path) for path in paths if path]
    if not named and as_format:
        named = [session.folder]
    if not named:
        return _targets_here(session)
    return list(dict.fromkeys(target_for(session, path, as_format) for path in named))


def _targets_here(session: Session) -> list[Target]:
    project = project_at(session)
    global_targets = [Target(scope) for scope in session.global_scopes]
    if any(scope.path == project.path for scope in session.global_scopes):
        return global_targets
    return [Target(project), *global_targets]


def target_for(session: Session, path: Path, as_format: str | None = None) -> Target:
    """Return the target at an absolute path: all or part of a global root, or else of a project."""
    target = None if as_format else _in_global_root(session, path)
    if target is None:
        project = project_at(session, path)
        target = Target(project, None if path == project.path else path, as_format or "")
    # In a root, a dead link is a finding. Anywhere else it must not pass for a place with no knowledge.
    if not os.path.exists(path) and not session.scanner.scan(target, session.today).findings:
        raise UsageError("it is a link to nothing", "Repair it, or mount the disk that it leads to.", path=path)
    return target


def _in_global_root(session: Session, path: Path) -> Target | None:
    for scope in session.global_scopes:
        if scope.root and format_of(scope.root).covers(scope.root, path):
            return Target(scope, None if path == scope.root.location else path)
    return None


def watched_targets(session: Session) -> list[Target]:
    """Return every watched project that still exists, and the global roots."""
    added = [Scope(path, "added") for path in _added_projects(session)]
    discovered = [record.scope for record in session.records() if session.config.watches(record.scope.path) is None]
    global_paths = {scope.path for scope in session.global_scopes}
    projects = [scope for scope in added + discovered if not scope.root and scope.path not in global_paths]
    present = [project for project in projects if project.path.is_dir()]
    return [Target(scope) for scope in present + session.global_scopes]


def scopes_for(session: Session, path: Path | None = None) -> list[Scope]:
    """Return the one scope that holds the path. With no path, return all that can speak in the current folder."""
    from fusty.delivery.queue import Queue

    scopes = [target.scope for target in targets_for(session, [path])]
    if path:
        return scopes
    # In a repository nested in a watched project, the shim prints that project's nudges.
    nearest = Queue(session.locations).nearest_project(session.folder)
    if nearest and all(scope.path != nearest for scope in scopes):
        scopes.insert(0, Scope(nearest, "added" if session.config.watches(nearest) else "unwatched"))
    by_key = {scope.key: scope for scope in scopes}
    for record in session.records():
        if record.scope.root:
            by_key.setdefault(record.scope.key, record.scope)
    return list(by_key.values())
