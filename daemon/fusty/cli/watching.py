"""`fusty add` and `fusty remove`."""

import os
from pathlib import Path

import click

from fusty.cli.console import say
from fusty.cli.options import as_option, dry_run_option, yes_option
from fusty.cli.session import open_session
from fusty.errors import UsageError
from fusty.model import Root, Scope
from fusty.operations.catch_up import poke_daemon
from fusty.operations.session import Session
from fusty.operations.targets import existing, project_at, target_for
from fusty.projects.scopes import Target, is_personal
from fusty.report.terminal import root_heading
from fusty.settings import edit
from fusty.system.instance import daemon_pid
from fusty.system.locations import resolved

path_argument = click.argument("path", type=click.Path(path_type=Path, readable=False))


def _root_at(session: Session, path: Path) -> Root | None:
    roots = session.finder().roots(Target(project_at(session, path), path))
    return next((root for root in roots if root.location == path and root.format not in ("agent", "codemap")), None)


@click.command()
@path_argument
@as_option
@click.option("--global", "everywhere", is_flag=True, help="Make it a root that speaks in every project.")
@yes_option
@dry_run_option
def add(path: Path, as_format: str | None, everywhere: bool, yes: bool, dry_run: bool) -> None:
    """Watch the project at PATH. With --as, watch PATH itself as a root in that format."""
    session = open_session()
    locations, real = session.locations, existing(path)
    # A root that the person names may be a link, and stays part of the project that holds the link.
    named = resolved(path.absolute().parent) / path.name if path.is_symlink() and as_format else real
    target_for(session, real, as_format)  # refuses a link to nothing
    found = _root_at(session, real)
    if everywhere and not as_format and not found:
        raise UsageError("fusty cannot tell its format", "Name it with --as.", path=real)
    inner = as_format or found or not real.is_dir()
    project = project_at(session, named.parent if named != real else real).path if inner else real
    if not everywhere and is_personal(project, locations):
        raise UsageError(
            "the home folder holds every project, so it cannot be one", "Use --global for a root there.", path=project
        )
    if dry_run:
        say(f"Would watch {locations.abbreviate(named if everywhere else project)}.")
        return
    with edit.editing(locations) as document:
        if session.config.watches(named) is False:
            edit.forget_project(document, locations, named)
        if everywhere:
            edit.declare_root(document, str(named), as_format or (found.format if found else ""))
        else:
            section = edit.project_section(document, locations, project)
            section.pop("watch", None)
            if as_format:
                edit.declare_root(section, os.path.relpath(named, project), as_format)
    session = open_session()
    scopes = [s for s in session.global_scopes if s.root and named in (s.root.location, s.path)]
    session.refresher.reconcile(session.global_scopes)
    outcomes = session.refresher.refresh_until_stable(scopes or [Scope(project, "added")])
    poke_daemon(locations)
    snapshots = [snapshot for outcome in outcomes if outcome.scan for snapshot in outcome.scan.snapshots]
    ending = "." if snapshots else ", which has no knowledge files yet."
    say(f"Watching {locations.abbreviate(named if everywhere else project)}{ending}")
    for snapshot in snapshots:
        click.echo(f"  {root_heading(snapshot.root, snapshot.parsed.counts, locations)}", err=True)
        if snapshot.root.format == "aria" and not scopes:
            say("An ARIA folder usually serves every project. To hear from it everywhere, add it with --global.")
    if daemon_pid(locations) is None:
        say("The daemon is not running: `fusty start`.")


@click.command()
@path_argument
@yes_option
@dry_run_option
def remove(path: Path, yes: bool, dry_run: bool) -> None:
    """Stop watching the project or root at PATH. It is not discovered again; `fusty add` brings it back."""
    session = open_session()
    locations, real = session.locations, resolved(path)
    known = {place for r in session.records() for place in (r.scope.path, *(k.root.location for k in r.roots))}
    if real not in known and real not in session.config.projects:
        existing(path)
    if dry_run:
        say(f"Would stop watching {locations.abbreviate(real)}.")
        return
    project = project_at(session, real).path
    with edit.editing(locations) as document:
        declared = edit.forget_root(document, locations, locations.home, real)
        if project in session.config.projects and project != real:
            declared |= edit.forget_root(edit.project_section(document, locations, project), locations, project, real)
        if not declared or real in session.config.projects or _root_at(session, real):
            edit.project_section(document, locations, real)["watch"] = False
    session = open_session()
    session.refresher.refresh_until_stable(
        scope for scope in session.refresher.reconcile(session.global_scopes) if scope.path == project
    )
    poke_daemon(locations)
    say(f"No longer watching {locations.abbreviate(real)}. Its files and backups are untouched.")
