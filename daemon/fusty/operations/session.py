"""What every command starts from: fusty's folders, the clock, the settings, and a scanner and refresher over them.

Each part is made, and its module imported, only when it is first used, because a warm `search` needs few of them.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fusty.errors import UsageError
from fusty.model import Scope
from fusty.projects.known_names import known_names
from fusty.projects.scopes import Target
from fusty.settings.layers import Config, Layer
from fusty.settings.loading import load_config, load_or_last_good
from fusty.system.locations import Locations

if TYPE_CHECKING:
    from fusty.operations.refresh import Refresher
    from fusty.projects.root_finder import RootFinder
    from fusty.scan import Scan, Scanner
    from fusty.store.state import ScopeRecord

# Is given a label and a number of steps, and yields a function to call after each step.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]


class Session:
    """One run of a command. It never prints: warnings and progress go to the callbacks that it is given.

    With `today`, it acts as if it were that day. With `repository_only`, it reads none of the person's own settings
    or state. A `forgiving` session goes on with the last good settings if the file is broken.
    """

    def __init__(
        self,
        locations: Locations,
        *,
        on_warning: Callable[[str], None],
        progress: Progress,
        today: date | None = None,
        repository_only: bool = False,
        forgiving: bool = False,
    ) -> None:
        self.locations = locations
        self.progress = progress
        self.pretended_day = today
        self._on_warning = on_warning
        self._repository_only = repository_only
        self.forgiving = forgiving
        self._warned: set[str] = set()

    def reopened(self) -> "Session":
        """Return a session like this one that reads the settings afresh, for use after they have changed."""
        return Session(
            self.locations,
            on_warning=self._on_warning,
            progress=self.progress,
            today=self.pretended_day,
            repository_only=self._repository_only,
            forgiving=self.forgiving,
        )

    @property
    def now(self) -> float:
        """The present as a timestamp. On a pretended day, the same time of day on that date."""
        if self.pretended_day:
            return datetime.combine(self.pretended_day, datetime.now().time()).timestamp()
        return time.time()

    @property
    def today(self) -> date:
        """The real date, or the pretended one."""
        return self.pretended_day or date.today()

    @property
    def folder(self) -> Path:
        """The folder in which the command was run."""
        try:
            return Path.cwd()
        except FileNotFoundError:
            raise UsageError("the current folder no longer exists", "Change to another.") from None

    def warn(self, warnings: Iterable[str]) -> None:
        """Pass on each warning that has not been given yet."""
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                self._on_warning(warning)

    @cached_property
    def config(self) -> Config:
        """The person's own settings. Reading them gives a warning for each mistake."""
        if self._repository_only:
            return Config(Layer(""), known_names())
        config = (
            load_or_last_good(self.locations, known_names())
            if self.forgiving
            else load_config(self.locations, known_names())
        )
        self.warn(config.warnings)
        if config.fault:
            self.warn([str(config.fault)])
        return config

    def finder(self) -> "RootFinder":
        """Return a new finder of roots, for work that needs no checks."""
        from fusty.evidence.git import Git
        from fusty.projects.root_finder import RootFinder

        git = Git(self.config.settings.daemon.git_seconds)
        return RootFinder(self.locations, self.config, git, repository_only=self._repository_only)

    @cached_property
    def global_scopes(self) -> list[Scope]:
        """The roots that speak in every project."""
        return self.finder().global_scopes()

    @cached_property
    def scanner(self) -> "Scanner":
        """The scanner for these settings. Making it gives a warning for each unknown check that they name."""
        from fusty.checks.runner import unknown_checks
        from fusty.scan import Scanner

        for layer in (self.config.own, *self.config.projects.values()):
            self.warn(unknown_checks(layer))
        return Scanner(self.locations, self.config, self._on_warning, repository_only=self._repository_only)

    def scan(self, targets: Sequence[Target], *, with_left_behind: bool = False) -> "list[Scan]":
        """Scan the targets, storing nothing. A root that two of them lead to is given once.

        `with_left_behind` adds the roots that stayed under a project's earlier paths, which only the state knows.
        """
        from fusty.scan import without_repeats

        scanner = self.scanner  # made first, so that its warnings do not land in the progress bar
        former_paths = {record.scope.key: record.former_paths for record in self.records()} if with_left_behind else {}
        scans = []
        with self.progress("Reading", len(targets)) as advance:
            for target in targets:
                scans.append(scanner.scan(target, self.today, former_paths=former_paths.get(target.scope.key, ())))
                advance()
        for scan in scans:
            self.warn(scan.warnings)
        return without_repeats(scans)

    @cached_property
    def refresher(self) -> "Refresher":
        """What brings the stored findings and the queue up to date, on this session's clock."""
        from fusty.operations.refresh import Refresher

        return Refresher(self.locations, self.config, lambda: self.now, self.scanner)

    def records(self) -> "list[ScopeRecord]":
        """Return what the daemon has stored about each scope. Asking creates no database."""
        from fusty.store.state import State

        if self._repository_only or not State.path(self.locations).exists():
            return []
        with State(self.locations) as state:
            return state.scopes()


def require_sound_settings(scans: "Iterable[Scan]") -> None:
    """Raise the first fault that these scans met in a project's settings file."""
    for scan in scans:
        if scan.finder.settings.errors:
            raise scan.finder.settings.errors[0]
