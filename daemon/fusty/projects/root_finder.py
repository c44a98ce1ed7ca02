"""Finding the roots of a project, and the global ones, and having each read by its format."""

import os
from pathlib import Path

from msgspec.structs import replace

from fusty.evidence.git import Git, Repository
from fusty.formats import FORMATS, format_of
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Problem, ProblemKind, Root, Scope, malformed
from fusty.projects import declared_roots, overlap
from fusty.projects.project_settings import ProjectSettings
from fusty.projects.scopes import Target, boundary_of, is_personal
from fusty.projects.surroundings import ScanSurroundings, marks_of_formats
from fusty.reading.cache import ScanCache
from fusty.reading.reader import Reader
from fusty.reading.search_folder import SearchFolder
from fusty.settings.layers import PROJECT_FILE, Config, Layer
from fusty.system import privacy
from fusty.system.locations import Locations
from fusty.text.globs import is_excluded, is_wholly_excluded, rebase

# Stands in for a format, so that a fault in a settings file has a root to speak from.
_SETTINGS = "settings"


def settings_root(folder: Path) -> Root:
    """Return the root that a folder's faults are reported under, when they belong to no real root."""
    return Root(folder, _SETTINGS, project=folder, boundary=folder)


class RootFinder:
    """Finds roots for one scan. `ScanSurroundings` explains `repository_only` and `export`."""

    def __init__(
        self,
        locations: Locations,
        config: Config,
        git: Git,
        cache: ScanCache | None = None,
        *,
        repository_only: bool = False,
        export: Repository | None = None,
        last_good: dict[Path, Layer] | None = None,
    ) -> None:
        self.config = config
        self.cache = cache or ScanCache()
        self.surroundings = ScanSurroundings(
            locations, git, self.cache, repository_only=repository_only, export=export, removed=config.removed
        )
        self.settings = ProjectSettings(config, self.surroundings, {} if last_good is None else last_good)
        self._locations = locations
        self._problems: dict[Path, list[Problem]] = {}

    def problems_of(self, project: Path) -> list[Problem]:
        """Return the faults met so far in a project that belong to none of its roots."""
        problems = [*self.settings.problems.get(project, ()), *self._problems.get(project, ())]
        return self._with_privacy_named(problems, project)

    def _with_privacy_named(self, problems: list[Problem], folder: Path) -> list[Problem]:
        """Return the problems in a folder, with the true cause and remedy for any that the system's privacy made."""
        named = []
        for problem in problems:
            is_unreadable = problem.kind is ProblemKind.UNREADABLE
            if is_unreadable and privacy.is_withheld(folder / problem.path, self._locations.home):
                problem = replace(problem, cause=privacy.CAUSE, remedy=privacy.remedy(), missing=False)
            named.append(problem)
        return named

    def global_scopes(self) -> list[Scope]:
        """Return a scope for each root that speaks in every project, and one for any fault in the person's settings."""
        locations = self.surroundings.locations
        if locations is None:
            return []
        declared = self.config.settings.roots
        roots = [declared_roots.personal_root(root, locations.home, None, locations) for root in declared]
        home = self.surroundings.reader(Root(locations.home, "", project=locations.home, boundary=None))
        for found in FORMATS.values():
            roots += found.find_global(home, locations)
        faults = home.problems
        if fault := self.config.fault:
            faults.append(malformed(fault.file, fault.line, fault.cause, fault.remedy))
        if faults:
            self._problems[locations.config] = faults
            roots.append(settings_root(locations.config))
        scopes: dict[str, Scope] = {}
        for root in roots:
            if self.config.watches(root.location) is not False:
                scope = Scope(root.path, "global", replace(root, project=root.path))
                scopes.setdefault(scope.key, scope)
        return list(scopes.values())

    def roots(self, target: Target) -> list[Root]:
        """Return the roots of a project or global scope, or those that overlap the part of it that was named."""
        scope = target.scope
        if scope.root and scope.root.format == _SETTINGS:
            self.global_scopes()  # for the faults that it finds
            return []
        if scope.root:
            return [scope.root]
        export = self.surroundings.export
        boundary = export.top if export else boundary_of(scope.path, self._locations)
        if target.format:
            return [declared_roots.named_root(target.within or scope.path, target.format, scope.path, boundary)]
        roots = self._distinct(self._candidates(target, boundary), scope.path)
        return [root for root in roots if not target.within or overlap.overlaps(root, target.within)]

    def _candidates(self, target: Target, boundary: Path) -> list[Root]:
        """Return all the roots that are declared or found in a project, the declared ones first."""
        project, within = target.scope.path, target.within
        roots = self._declared_in(project, boundary)
        if not is_personal(project, self._locations) or target.scope.origin == "added":
            roots += self._found_in(project, project, boundary)
        if not within or not os.path.isdir(within):
            return roots
        # The folder that was named may lie deeper than a search of the project goes.
        if not any(overlap.owns_its_folder(root) and within.is_relative_to(root.path) for root in roots):
            deeper = self._found_in(within, project, boundary)
            roots += [root for root in deeper if not format_of(root).traits.shares_folder]
        return roots

    def _found_in(self, folder: Path, project: Path, boundary: Path) -> list[Root]:
        search = SearchFolder(folder, project, boundary, self.cache, self.surroundings, marks_of_formats())
        roots = [root for found in FORMATS.values() for root in found.find(search)]
        for problem in search.reader.problems:
            # What lies in a root is left for the reading of that root to report.
            in_a_root = any(overlap.overlaps(root, folder / problem.path) for root in roots)
            if not in_a_root and not problem.minor:
                self._problems.setdefault(project, []).append(problem)
        return roots

    def _declared_in(self, project: Path, boundary: Path) -> list[Root]:
        personal = declared_roots.declared_in(self.config.projects.get(project))
        roots = [declared_roots.personal_root(declared, project, boundary, self._locations) for declared in personal]
        for declared in declared_roots.declared_in(self.settings.shared_layer(project, boundary)):
            if root := declared_roots.shared_root(declared, project, boundary):
                roots.append(root)
            else:
                cause = f"the root `{declared.path}` is outside the project"
                remedy = "Add it for yourself with `fusty add PATH --as FORMAT`."
                self._problems.setdefault(project, []).append(malformed(PROJECT_FILE, None, cause, remedy))
        return roots

    def _distinct(self, roots: list[Root], project: Path) -> list[Root]:
        """Return the wanted roots, such that each file belongs to one, with the project's exclusions handed down."""
        exclusions = self.settings.of(project).values.exclude
        kept: list[Root] = []
        for root in roots:
            if overlap.is_taken(root, kept) or overlap.is_swallowed(root, roots) or not self.wants(root):
                continue
            inherited = rebase(exclusions, os.path.relpath(root.path, root.project)) if exclusions else ()
            # The root's own patterns come last, so that a project's `!` does not undo them.
            kept.append(replace(root, exclude=inherited + root.exclude))
        return kept

    def wants(self, root: Root) -> bool:
        """Whether a root is neither excluded by the settings nor removed by the person."""
        if root.location == root.project:
            return True
        path = os.path.relpath(root.location, root.project)
        exclusions = self.settings.of(root.project).values.exclude
        excluded = is_excluded(path, exclusions) if root.file else is_wholly_excluded(path, exclusions)
        return not excluded and self.config.watches(root.location) is not False

    def read(self, root: Root) -> tuple[ParsedRoot, Reader]:
        """Have a root read by its format. One that cannot be opened gives only the problem, and is never "empty"."""
        reader = self.surroundings.reader(root)
        _report_if_closed(reader)
        if reader.problems:
            return ParsedRoot(root=root, problems=self._with_privacy_named(reader.problems[:1], root.path)), reader
        parsed = format_of(root).read(reader)
        return replace(parsed, problems=self._with_privacy_named(reader.problems, root.path)), reader


def _report_if_closed(reader: Reader) -> None:
    """Report a root that is missing, is of the wrong kind, or may not be entered."""
    root = reader.root
    if not reader.exists(root.file):
        remedy = "`fusty restore --lost` puts back what fusty kept of it. Or stop watching it with `fusty remove`."
        reader.report(root.file, "it is missing", remedy, missing=True)
    elif reader.stat(root.file) and not root.file:
        if not os.path.isdir(root.path):
            reader.report("", "it is not a folder", "Restore it.")
        elif not os.access(root.path, os.R_OK | os.X_OK):
            reader.report("", "permission denied", "Make it readable.")
