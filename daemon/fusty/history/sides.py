"""The two sides of `--since`: a scan of a commit, and one of the tracked files as they stand in the work tree."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.errors import UsageError
from fusty.evidence.git import GitError, Repository, repository_of
from fusty.history.exports import Export, tracked_sides
from fusty.model import Finding, Scope
from fusty.projects.scopes import Target
from fusty.reading.cache import ABSENT, PRESENT
from fusty.scan import Scan, Scanner
from fusty.settings.layers import PROJECT_FILE, Layered
from fusty.system.files import private_folder

_FETCH_HISTORY = "In CI, fetch the history first (`fetch-depth: 0`)."


class Sides(Struct, frozen=True, kw_only=True):
    """Two scans of one project. Each is of a temporary copy, which can be read only until the context ends."""

    then: Scan
    now: Scan
    commit: str | None  # None before the first commit, when `then` is empty
    repository: Repository  # the real one
    now_repository: Repository  # its top is the copy of the work tree
    submodules: list[str]

    def is_in_submodule(self, finding: Finding) -> bool:
        """Whether a finding of `now` is about a file of another repository."""
        path = self.now_repository.relative(os.path.normpath(os.path.join(finding.root, finding.path)))
        return any(f"{path}/".startswith(f"{folder}/") for folder in self.submodules)

    def real_path(self, path: Path) -> Path:
        """Return the path in the work tree that a path of `now` stands for."""
        return Path(self._real_text(str(path)))

    def in_work_tree(self, findings: list[Finding]) -> Scan:
        """Return `now` with these findings, and with the work tree's paths. It is for showing, and not for reading."""
        snapshots = []
        for snapshot in self.now.snapshots:
            root = snapshot.root
            root = replace(root, path=self.real_path(root.path), project=self.real_path(root.project))
            parsed = replace(snapshot.parsed, root=root)
            snapshots.append(snapshot.variation(parsed, self._real_settings(snapshot.settings)))
        for error in self.now.finder.settings.errors:
            error.args = (self._real_text(str(error)),)
        return replace(
            self.now,
            scope=replace(self.now.scope, path=self.real_path(self.now.scope.path)),
            snapshots=snapshots,
            findings=[self._real_finding(finding) for finding in findings],
            settings=self._real_settings(self.now.settings),
            warnings=[self._real_text(warning) for warning in self.now.warnings],
        )

    def _real_finding(self, finding: Finding) -> Finding:
        texts = ("root", "path", "message", "evidence", "remedy")
        return replace(finding, **{name: self._real_text(getattr(finding, name)) for name in texts})

    def _real_settings(self, settings: Layered) -> Layered:
        layers = tuple(replace(layer, source=self._real_text(layer.source)) for layer in settings.layers)
        return replace(settings, layers=layers)

    def _real_text(self, text: str) -> str:
        return text.replace(str(self.now_repository.top), str(self.repository.top))


@contextlib.contextmanager
def both_sides(revision: str, scanner: Scanner, target: Target, today: date) -> Iterator[Sides]:
    """Scan a target as a commit has it, and as the work tree has it. Neither scan sees untracked knowledge."""
    repository = repository_of(target.scope.path)
    if repository is None:
        raise UsageError("--since needs a git repository", "Run it inside one.", path=target.scope.path)
    with tempfile.TemporaryDirectory(dir=private_folder(scanner.locations.cache), prefix="since-") as folder:
        try:
            sides = _scan_sides(revision, scanner, repository, target, today, Path(os.path.realpath(folder)))
        except GitError as error:
            cause = f"git could not read `{revision}`: {error}"
            remedy = f"In a partial clone, `git diff {revision}` fetches what is missing; in CI, drop `filter`."
            raise UsageError(cause, remedy, path=repository.top) from None
        yield sides


def _scan_sides(
    revision: str, scanner: Scanner, repository: Repository, target: Target, today: date, folder: Path
) -> Sides:
    git = scanner.git
    head = git.head(repository)
    commit = git.resolve(repository, revision)
    if commit is None and (head or revision != "HEAD"):
        raise UsageError(f"git knows no commit `{revision}`", _FETCH_HISTORY, path=repository.top)
    with contextlib.suppress(GitError):
        scanner.histories.of(repository)  # an export reads the cache of commits, but never writes it
    settings_file = str(target.scope.path.relative_to(repository.top) / PROJECT_FILE)
    then_files, now_files = tracked_sides(git, repository, commit, settings_file=settings_file)
    # Each copy has the work tree's name, in case a finding gives it.
    then = Export(
        git, repository, then_files, top=folder / "then" / repository.top.name, commit=commit, cache=folder.parent
    )
    now = Export(git, repository, now_files, top=folder / "now" / repository.top.name, commit=head, cache=folder.parent)
    return Sides(
        then=scan_export(then, scanner, repository, target, today),
        now=scan_export(now, scanner, repository, target, today),
        commit=commit,
        repository=repository,
        now_repository=now.repository,
        submodules=now_files.submodules,
    )


def scan_export(export: Export, scanner: Scanner, repository: Repository, target: Target, today: date) -> Scan:
    """Write an export and scan it, again and again until no file that the scan read was left empty."""
    export.write()
    top = export.repository.top
    project = top / target.scope.path.relative_to(repository.top)
    within = target.within and top / target.within.relative_to(repository.top)
    own_settings = scanner.config.projects.get(target.scope.path)
    config = replace(scanner.config, projects={project: own_settings} if own_settings else {})
    copied_target = Target(Scope(project, "added"), within, target.format)
    export_scanner = Scanner(scanner.locations, config, scanner.on_failure, repository_only=True)
    while True:
        scan = export_scanner.scan(copied_target, today, export=export.repository)
        read = (path for path, stamp in scan.finder.cache.stamps.items() if stamp not in (ABSENT, PRESENT))
        if not export.fill(export.repository.relative(path) or "" for path in read):
            return scan
        export_scanner.forget(copied_target.scope.key)
