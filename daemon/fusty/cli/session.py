"""What every command starts from: the environment, the clock, the settings and the paths it was given."""

import os
import time
from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fusty.cli.console import say
from fusty.errors import UsageError
from fusty.model import Root, Scope
from fusty.projects.scopes import Target, project_of
from fusty.settings.layers import Config, Layer, load_config, load_or_last_good
from fusty.settings.schema import FORMATS
from fusty.system.locations import Locations, resolved

if TYPE_CHECKING:
    from fusty.operations.refresh import Refresher
    from fusty.operations.standing import ProjectStatus
    from fusty.projects.root_finder import RootFinder
    from fusty.scan import Scan, Scanner
    from fusty.store.state import MarkKind, ScopeRecord


as_option = click.option("--as", "as_format", type=click.Choice(FORMATS), help="Read PATH in this format.")


class Session:
    def __init__(
        self, today: datetime | None = None, *, repository_only: bool = False, forgiving: bool = False
    ) -> None:
        """A `forgiving` session goes on with the last good settings if the file is broken."""
        self._load = load_or_last_good if forgiving else load_config
        self.locations = Locations(os.environ)
        self.repository_only = repository_only
        self._today = today.date() if today else None
        self._warned: set[str] = set()

    @property
    def now(self) -> float:
        """With --today, the same time of day on that date."""
        return datetime.combine(self._today, datetime.now().time()).timestamp() if self._today else time.time()

    @property
    def today(self) -> date:
        return self._today or date.today()

    @cached_property
    def config(self) -> Config:
        config = Config(Layer("")) if self.repository_only else self._load(self.locations)
        self.warn([*config.warnings, *([str(config.fault)] if config.fault else [])])
        return config

    def warn(self, warnings: Sequence[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                say(f"warning: {warning}")

    @cached_property
    def scanner(self) -> "Scanner":
        from fusty.scan import Scanner, unknown_checks

        for layer in (self.config.own, *self.config.projects.values()):
            self.warn(unknown_checks(layer))
        return Scanner(self.locations, self.config, repository_only=self.repository_only)

    def finder(self) -> "RootFinder":
        from fusty.evidence.git import Git
        from fusty.projects.root_finder import RootFinder

        git = Git(self.config.settings.daemon.git_seconds)
        return RootFinder(self.locations, self.config, git, repository_only=self.repository_only)

    def records(self) -> "list[ScopeRecord]":
        """What the daemon knows. Asking creates nothing."""
        from fusty.store.state import State

        if self.repository_only or not State.path(self.locations).exists():
            return []
        with State(self.locations) as state:
            return state.scopes()

    def marks(self, kind: "MarkKind", days: float = float("inf")) -> set[str]:
        from fusty.store.state import State

        if not State.path(self.locations).exists():
            return set()
        with State(self.locations) as state:
            return {key for key, at in state.marks(kind).items() if self.now - at <= days * 86400}

    def mark(self, kind: "MarkKind", keys: Sequence[str]) -> None:
        from fusty.store.state import State

        with State(self.locations) as state:
            state.mark(kind, keys, self.now)

    @cached_property
    def global_scopes(self) -> list[Scope]:
        return self.finder().global_scopes()

    @property
    def folder(self) -> Path:
        try:
            return Path.cwd()
        except FileNotFoundError:
            raise UsageError("the current folder no longer exists", "Change to another.") from None

    def project(self, path: Path | None = None) -> Scope:
        added = {project for project in self.config.projects if self.config.watches(project)}
        project = project_of(path or self.folder, self.locations, added)
        return Scope(project, "added" if project in added else "unwatched")

    def existing(self, path: Path) -> Path:
        if not os.path.exists(path) and not os.path.islink(path):
            raise UsageError("no such file or folder", "Check the path.", path=path)
        real = resolved(path)
        # A linked file is still checked as part of the project that holds the link.
        return real if os.path.isdir(real) else resolved(path.absolute().parent) / path.name

    def targets(self, paths: Sequence[Path | None] = (), as_format: str | None = None) -> list[Target]:
        """With no path: the current project and the global roots."""
        named = [self.existing(path) for path in paths if path] or ([self.folder] if as_format else [])
        if not named:
            here = self.project()
            others = [Target(scope) for scope in self.global_scopes]
            return others if any(scope.path == here.path for scope in self.global_scopes) else [Target(here), *others]
        return list(dict.fromkeys(self.target(path, as_format) for path in named))

    def target(self, path: Path, as_format: str | None = None) -> Target:
        target = self._target(path, as_format or "")
        # In a root, a dead link is a finding. Anywhere else it must not pass for a place with no knowledge.
        if not os.path.exists(path) and not self.scanner.scan(target, self.today).findings:
            raise UsageError("it is a link to nothing", "Repair it, or mount the disk that it leads to.", path=path)
        return target

    def _target(self, path: Path, as_format: str) -> Target:
        if not as_format:
            for scope in self.global_scopes:
                if scope.root and _holds(scope.root, path):
                    return Target(scope, None if path == scope.root.location else path)
        scope = self.project(path)
        return Target(scope, None if path == scope.path else path, as_format)

    def all_targets(self) -> list[Target]:
        """Every watched project that still exists, and the global roots."""
        added = [Scope(path, "added") for path in self.config.projects if self.config.watches(path)]
        known = [record.scope for record in self.records() if self.config.watches(record.scope.path) is None]
        roots = {scope.path for scope in self.global_scopes}
        projects = [
            scope for scope in added + known if not scope.root and scope.path not in roots and scope.path.is_dir()
        ]
        return [Target(scope) for scope in (*projects, *self.global_scopes)]

    def scan(self, targets: Sequence[Target]) -> "list[Scan]":
        from fusty.cli.progress import progress
        from fusty.scan import without_repeats

        scanner, scans = self.scanner, []
        with progress("Reading", len(targets)) as advance:
            for target in targets:
                scans.append(scanner.scan(target, self.today))
                advance()
        self.warn([warning for scan in scans for warning in scan.warnings])
        return without_repeats(scans)

    @cached_property
    def refresher(self) -> "Refresher":
        from fusty.operations.refresh import Refresher

        return Refresher(self.locations, self.config, lambda: self.now, self.scanner)

    def scopes(self, path: Path | None = None) -> list[Scope]:
        """Everything that can speak in this folder, or the one scope that holds the path."""
        from fusty.delivery.queue import Queue

        scopes = [target.scope for target in self.targets([path])]
        # In a repository nested in a watched project, the shim prints that project's nudges.
        nearest = None if path else Queue(self.locations).nearest_project(self.folder)
        if nearest and all(scope.path != nearest for scope in scopes):
            scopes.insert(0, Scope(nearest, "added" if self.config.watches(nearest) else "unwatched"))
        known = [r.scope for r in self.records() if r.scope.root and not path]
        return list({scope.key: scope for scope in (*scopes, *known, *scopes)}.values())

    def standings(self, path: Path | None = None) -> "list[ProjectStatus]":
        from fusty.cli.progress import progress
        from fusty.operations import standing

        with progress("Reading"):
            return standing.of(self.refresher, self.scopes(path))


def _holds(root: Root, path: Path) -> bool:
    """An agent's own folder has much in it besides the files at its top."""
    return path.is_relative_to(root.location) and (not root.variant or root.path in (path, path.parent))
