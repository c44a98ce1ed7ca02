"""`fusty add` and `fusty remove`: starting and ceasing to watch a project or a root."""

import os
from pathlib import Path

from msgspec import Struct

from fusty.errors import UsageError
from fusty.evidence.snapshot import Snapshot
from fusty.formats import format_of
from fusty.model import Root, Scope
from fusty.operations.catch_up import poke_daemon
from fusty.operations.session import Session
from fusty.operations.targets import existing, project_at, target_for, unfollowed
from fusty.projects.known_names import known_names
from fusty.projects.scopes import Target, is_personal
from fusty.settings import edit
from fusty.system.locations import resolved


class Addition(Struct, frozen=True, kw_only=True):
    """What `add` is about to watch."""

    path: Path  # that the person named
    project: Path  # that is or holds that path
    format: str | None  # in which to declare the path a root, if it is to be one
    everywhere: bool  # as a global root

    @property
    def watched(self) -> Path:
        """The global root or the project that will be watched."""
        return self.path if self.everywhere else self.project


class Added(Struct, frozen=True):
    """The roots that were found in what is now watched."""

    snapshots: list[Snapshot]
    is_global: bool

    def advice_on(self, root: Root) -> str:
        """Return what to say if this root usually serves every project and was added to only one, or else ""."""
        return "" if self.is_global else format_of(root).traits.usually_global


def plan_addition(session: Session, path: Path, *, as_format: str | None, everywhere: bool) -> Addition:
    """Work out what watching the path means, and refuse what cannot be watched. Nothing is changed."""
    real = existing(path)
    # A root that the person names may be a link, and stays part of the project that holds the link.
    named = unfollowed(path) if as_format and path.is_symlink() else real
    target_for(session, real, as_format)  # refuses a link to nothing
    root = _root_at(session, real)
    if as_format or root or not real.is_dir():
        project = project_at(session, real if named == real else named.parent).path
    else:
        project = real
    if everywhere:
        return Addition(path=named, project=project, format=as_format or _format_of(root, real), everywhere=True)
    if is_personal(project, session.locations):
        cause = "the home folder holds every project, so it cannot be one"
        raise UsageError(cause, "Use --global for a root there.", path=project)
    return Addition(path=named, project=project, format=as_format, everywhere=False)


def _format_of(root: Root | None, path: Path) -> str:
    if root is None:
        raise UsageError("fusty cannot tell its format", "Name it with --as.", path=path)
    return root.format


def add(session: Session, addition: Addition) -> Added:
    """Write the addition to the settings, and scan it at once so that the queue is right without the daemon."""
    _save_addition(session, addition)
    session = session.reopened()
    global_scopes = [
        scope for scope in session.global_scopes if scope.root and addition.path in (scope.root.location, scope.path)
    ]
    session.refresher.choose_scopes(session.global_scopes)
    outcomes = session.refresher.refresh_until_stable(global_scopes or [Scope(addition.project, "added")])
    poke_daemon(session.locations)
    scans = [outcome.scan for outcome in outcomes if outcome.scan]
    return Added([snapshot for scan in scans for snapshot in scan.snapshots], is_global=bool(global_scopes))


def _save_addition(session: Session, addition: Addition) -> None:
    locations = session.locations
    with edit.editing(locations, known_names()) as document:
        if session.config.watches(addition.path) is False:
            edit.forget_project(document, locations, addition.path)
        if addition.everywhere:
            table = document
            root_path = str(addition.path)
        else:
            table = edit.project_section(document, locations, addition.project)
            table.pop("watch", None)
            root_path = os.path.relpath(addition.path, addition.project)
        if addition.format:
            edit.declare_root(table, root_path, addition.format)


def plan_removal(session: Session, path: Path) -> Path:
    """Return the absolute path to stop watching. It need not exist any more, provided that fusty knows it."""
    real = resolved(path)
    known = set()
    for record in session.records():
        known.add(record.scope.path)
        known.update(seen.root.location for seen in record.roots)
    if real not in known and real not in session.config.projects:
        existing(path)
    return real


def remove(session: Session, path: Path) -> None:
    """Stop watching the project or root at an absolute path, and clear what it had in the queue."""
    project = project_at(session, path).path
    _save_removal(session, path, project)
    session = session.reopened()
    still_watched = session.refresher.choose_scopes(session.global_scopes)
    session.refresher.refresh_until_stable(scope for scope in still_watched if scope.path == project)
    poke_daemon(session.locations)


def _save_removal(session: Session, path: Path, project: Path) -> None:
    """Delete any declaration of the path as a root, and turn it off unless that declaration was all that led to it."""
    locations = session.locations
    with edit.editing(locations, known_names()) as document:
        was_declared = edit.forget_root(document, locations, locations.home, path)
        if project in session.config.projects and project != path:
            section = edit.project_section(document, locations, project)
            was_declared |= edit.forget_root(section, locations, project, path)
        if not was_declared or path in session.config.projects or _root_at(session, path):
            edit.project_section(document, locations, path)["watch"] = False


def _root_at(session: Session, path: Path) -> Root | None:
    """Return the root that has this folder or file to itself, if fusty finds one."""
    roots = session.finder().roots(Target(project_at(session, path), path))
    return next((root for root in roots if root.location == path and not format_of(root).traits.shares_folder), None)
