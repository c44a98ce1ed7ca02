"""One look at the disk: finding a scope's roots, reading each, and working out its settings."""

import contextlib
import os
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fusty.evidence.git import Git, GitError, Repository, repository_of
from fusty.formats import REGISTRY, codemap, markdown, playbook
from fusty.formats.agent import layout
from fusty.formats.aria import config as aria_config
from fusty.formats.common import malformed
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Problem, Root, Scope
from fusty.projects.scopes import Target, boundary_of, is_personal
from fusty.reading.cache import ScanCache
from fusty.reading.reader import Reader, whole_text
from fusty.reading.search_folder import FOREIGN, SearchFolder, survey
from fusty.settings.layers import PROJECT_FILE, Config, Layer, Layered, SettingsError, parse_project_file
from fusty.settings.schema import DeclaredRoot
from fusty.system.locations import Locations, resolved
from fusty.text.globs import is_excluded, is_wholly_excluded, rebase

# Stands in for a format, so that a fault in a settings file has a root to speak from.
SETTINGS = "settings"
_NESTED_NAMES = (*layout.INSTRUCTION_NAMES, *codemap.NAMES)
_HOLDS_OTHERS = ("pyrite", "aria", "markdown")


class RootFinder:
    """With `repository_only`, nothing of the person's own is read. `export` stands in for the real repository."""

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
        self._locations = locations
        self.locations = None if repository_only else locations
        self.config = config
        self.git = git
        self.cache = cache or ScanCache()
        self.problems: dict[Path, list[Problem]] = {}  # by project: faults that belong to no root
        self.broken_settings: list[SettingsError] = []
        self.layers: dict[Path, Layer | None] = {}
        self._export = export
        self._last_good = {} if last_good is None else last_good
        self._nested: dict[Path, list[str]] = {}
        self._ignored: dict[Path, frozenset[str]] = {}

    def repository(self, folder: Path) -> Repository | None:
        repository = self._export or repository_of(resolved(folder))
        if repository and not self._export:
            # The log is appended to whenever HEAD moves, so a rescan notices a commit that sent no event.
            head, log = (str(repository.git_dir / name) for name in ("HEAD", "logs/HEAD"))
            self.cache.glanced.add(log)
            for path in (head, log):
                with contextlib.suppress(OSError):
                    self.cache.note(path, os.lstat(path))
        return repository

    def main_checkout(self, folder: Path) -> Path:
        return repository.main_checkout if (repository := repository_of(folder)) else folder

    def ignored(self, folder: Path) -> frozenset[str]:
        if folder not in self._ignored:
            options = ("--others", "--ignored", "--directory")
            whole = os.path.lexists(folder / ".git") and any(
                os.path.exists(folder / name) for name in (".gitignore", ".git/info/exclude")
            )
            listed = self._listed(folder, *options) if whole else None
            self._ignored[folder] = frozenset(path.rstrip("/") for path in listed or ())
        return self._ignored[folder]

    def nested(self, folder: Path) -> list[str]:
        if folder not in self._nested:
            patterns = [f":(glob)**/{name}" for name in _NESTED_NAMES]
            paths = None if self._export else self._listed(folder, "--cached", "--others", "--", *patterns)
            if paths is None:
                found = survey(folder, 0 if is_personal(folder, self._locations) else 5, self.cache)
                paths = [os.path.join(at, name) for at in found for name in _NESTED_NAMES if name in found[at]]
            self._nested[folder] = sorted(
                path
                for path in set(paths)
                if not any(part.startswith(".") or part in FOREIGN for part in path.split("/")[:-1])
            )
        return self._nested[folder]

    def _listed(self, folder: Path, *options: str) -> list[str] | None:
        repository = self.repository(folder)
        if repository is None or is_personal(repository.top, self._locations):
            return None
        try:
            inside = repository.relative(resolved(folder)) or "."
            return self.git.fields(repository, "-C", inside, "ls-files", "-z", "--exclude-standard", *options)
        except GitError:
            return None

    def global_scopes(self) -> list[Scope]:
        if not (locations := self.locations):
            return []
        roots = [self._declared(root, locations.home, None) for root in self.config.settings.roots]
        if (aria := aria_config.load(locations, self.cache, self)) and aria.folder:
            roots.append(Root(aria.folder, "aria", aria.folder, aria.folder))
        faults = list(aria.problems) if aria and not aria.folder else []
        if fault := self.config.fault:
            faults.append(malformed(fault.file, fault.line, fault.cause, fault.remedy))
        if faults:
            self.problems[locations.config] = faults
            roots.append(Root(locations.config, SETTINGS, locations.config, locations.config))
        roots += layout.user_roots(locations, self.cache, self)
        scopes: dict[str, Scope] = {}
        for root in roots:
            scope = Scope(root.path, "global", replace(root, project=root.path))
            if self.config.watches(root.location) is not False:
                scopes.setdefault(scope.key, scope)
        return list(scopes.values())

    def roots(self, target: Target) -> list[Root]:
        scope, within = target.scope, target.within
        if scope.root and scope.root.format == SETTINGS:
            self.global_scopes()  # for the faults that it finds
            return []
        if scope.root:
            return [scope.root]
        project, boundary = scope.path, boundary_of(scope.path, self._locations)
        if self._export:
            boundary = self._export.top
        if target.format:
            return [self._named(within or project, target.format, project, boundary)]
        found = self._declared_in(project, boundary)
        if not is_personal(project, self._locations) or scope.origin == "added":
            found += self._found_in(project, project, boundary)
        if within and os.path.isdir(within) and not any(self._covers(root, within) for root in found):
            found += [
                root for root in self._found_in(within, project, boundary) if root.format not in ("agent", "codemap")
            ]
        return [root for root in self._distinct(found, project) if not within or overlaps(root, within)]

    @staticmethod
    def _covers(root: Root, path: Path) -> bool:
        return root.format not in ("agent", "codemap") and not root.file and path.is_relative_to(root.path)

    def _found_in(self, folder: Path, project: Path, boundary: Path) -> list[Root]:
        search = SearchFolder(folder, project, boundary, self.cache, self)
        roots = [root for found_by in REGISTRY.values() for root in found_by.find(search)]
        # What a root's own reading will report again is left to it.
        own = [p for p in search.reader.problems if not any(overlaps(root, folder / p.path) for root in roots)]
        self.problems.setdefault(project, []).extend(problem for problem in own if not problem.minor)
        return roots

    def _declared_in(self, project: Path, boundary: Path) -> list[Root]:
        personal, shared = self.config.projects.get(project), self._project_layer(project, boundary)
        roots = [self._declared(root, project, boundary, named=True) for root in _roots_of(personal)]
        for declared in _roots_of(shared):
            root = self._declared(declared, project, boundary)
            if resolved(root.location).is_relative_to(boundary):
                roots.append(root)
            else:
                cause = f"the root `{declared.path}` is outside the project"
                remedy = "Add it for yourself with `fusty add PATH --as FORMAT`."
                self.problems.setdefault(project, []).append(malformed(PROJECT_FILE, None, cause, remedy))
        return roots

    def _declared(self, declared: DeclaredRoot, base: Path, boundary: Path | None, *, named: bool = False) -> Root:
        personal = named or boundary is None
        path = Path(os.path.normpath(base / (self._locations.expand(declared.path) if personal else declared.path)))
        root = self._named(path, declared.format, base, boundary if not personal else None)
        if named and boundary and resolved(path).is_relative_to(boundary):
            root = replace(root, boundary=boundary)
        return replace(root, include=tuple(declared.include), exclude=tuple(declared.exclude))

    @staticmethod
    def _named(path: Path, format_name: str, project: Path, boundary: Path | None) -> Root:
        """With no boundary given, the person named it, and it may be a link to anywhere."""
        if format_name == "playbook" and os.path.isdir(path):
            path = path / (".devt" if os.path.isdir(path / ".devt") else "") / playbook.FILE
        elif format_name == "ctx" and os.path.isdir(path / ".context"):
            path = path / ".context"
        single = format_name in ("log", "playbook") or (not os.path.isdir(path) and path.suffix in (".md", ".mdc"))
        folder = path.parent if single else path
        boundary = boundary or (resolved(path).parent if single else resolved(path))
        root = Root(folder, format_name, project, boundary, path.name if single else "", declared=True)
        return replace(root, variant=markdown.style_of(root)) if format_name == "markdown" else root

    def _distinct(self, roots: list[Root], project: Path) -> list[Root]:
        """Each file belongs to one root, and a root declared comes before one found."""
        excluded = self.settings(project).values.exclude
        kept: list[Root] = []
        for root in roots:
            sweeping = root.format in ("agent", "codemap") and not root.file
            twins = (other for other in kept if resolved(other.location) == resolved(root.location))
            taken = any(twin.format == root.format or (twin.declared and not sweeping) for twin in twins)
            inner = not root.declared and root.format in (*_HOLDS_OTHERS, "log")
            if not taken and not (inner and any(_holds(other, root) for other in roots)) and self.wants(root):
                # The root's own patterns come last, so that a project's `!` does not undo them.
                inherited = rebase(excluded, os.path.relpath(root.path, root.project)) if excluded else ()
                kept.append(replace(root, exclude=inherited + root.exclude))
        return kept

    def wants(self, root: Root) -> bool:
        """False for a root that the settings exclude, or that the person removed."""
        if root.location == root.project:
            return True
        path = os.path.relpath(root.location, root.project)
        exclusions = self.settings(root.project).values.exclude
        excluded = is_excluded(path, exclusions) if root.file else is_wholly_excluded(path, exclusions)
        return not excluded and self.config.watches(root.location) is not False

    def _project_layer(self, project: Path, boundary: Path | None) -> Layer | None:
        if project not in self.layers:
            reader = Reader(Root(project, "", project, boundary or project), self.cache, self)
            text = reader.parse(PROJECT_FILE, whole_text) if os.access(project, os.X_OK) else None
            try:
                layer = None if text is None else parse_project_file(text, str(project / PROJECT_FILE))
                self._last_good.pop(project, None)
            except SettingsError as error:
                reader.problems.append(malformed(PROJECT_FILE, error.line, error.cause, error.remedy))
                self.broken_settings.append(error)
                layer = self._last_good.get(project)
            if layer:
                self._last_good[project] = layer
            self.layers[project] = layer
            self.problems.setdefault(project, []).extend(reader.problems)
        return self.layers[project]

    def settings(self, project: Path, own: Layer | None = None) -> Layered:
        return self.config.layered(project, own, self._project_layer(project, None))

    def read(self, root: Root) -> tuple[ParsedRoot, Reader]:
        reader = Reader(root, self.cache, self, outside_links_are_usual=root.format == "agent")
        if not reader.exists(root.file):
            reader.report(
                root.file, "it is missing", "Restore it, or stop watching it with `fusty remove`.", missing=True
            )
        elif reader.stat(root.file) and not root.file:
            if not os.path.isdir(root.path):
                reader.report("", "it is not a folder", "Restore it.")
            elif not os.access(root.path, os.R_OK | os.X_OK):
                reader.report("", "permission denied", "Make it readable.")
        if reader.problems:
            return ParsedRoot(root=root, problems=reader.problems[:1]), reader
        parsed = REGISTRY[root.format].read(reader)
        return replace(parsed, problems=reader.problems), reader


def overlaps(root: Root, path: Path) -> bool:
    """Whether the root lies under the path, or the path under the root."""
    return root.location.is_relative_to(path) or path.is_relative_to(root.location)


def _roots_of(layer: Layer | None) -> list[DeclaredRoot]:
    return msgspec.convert(layer.values.get("roots", []), list[DeclaredRoot]) if layer else []


def _holds(outer: Root, inner: Root) -> bool:
    can_hold = outer.format in _HOLDS_OTHERS and not outer.file and outer is not inner
    if not can_hold or not inner.location.is_relative_to(outer.path):
        return False
    inside = inner.location.relative_to(outer.path).parts
    if any(part.startswith(".") for part in inside) or outer.include:
        return False
    if not inside:
        return _HOLDS_OTHERS.index(outer.format) < _HOLDS_OTHERS.index(inner.format)
    return not is_excluded("/".join(inside), outer.exclude) and (outer.format != "markdown" or inner.format != "pyrite")
