"""What lies around a root, as one scan sees it: its repository, what git ignores, and files nested in the project."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from fusty.evidence.git import Git, GitError, Repository, repository_of
from fusty.formats import FORMATS, format_of
from fusty.model import Root
from fusty.projects.nesting import NESTED_SUFFIXES, NestedFiles, nested_folders, nested_names
from fusty.projects.scopes import is_personal
from fusty.reading.cache import ScanCache
from fusty.reading.reader import Reader
from fusty.reading.search_folder import TESTS_AND_EXAMPLES, Marks, survey
from fusty.system.locations import Locations, followed

_DEPTH_WITHOUT_GIT = 5
_DEPTH_IN_TESTS = 1


class ScanSurroundings:
    """Answers what formats ask about the world around a root, asking git at most once for each question.

    With `repository_only`, nothing of the person's own is read. `export` stands in for the real repository.
    """

    def __init__(
        self,
        locations: Locations,
        git: Git,
        cache: ScanCache,
        *,
        repository_only: bool,
        export: Repository | None,
        removed: Sequence[Path],
    ) -> None:
        self.locations = None if repository_only else locations
        self.git = git
        self.cache = cache
        self.export = export
        self.removed = removed
        self._own_locations = locations
        self._nested: dict[Path, NestedFiles] = {}
        self._ignored: dict[Path, frozenset[str]] = {}

    def reader(self, root: Root) -> Reader:
        """Return a reader of a root's files, which notes all that it looks at in this scan's cache."""
        links_are_usual = format_of(root).traits.links_outside_are_usual
        return Reader(root, self.cache, self, outside_links_are_usual=links_are_usual)

    def repository(self, folder: Path) -> Repository | None:
        """Return the repository that holds a folder, and note its HEAD as something that the scan depends on."""
        if self.export:
            return self.export
        repository = repository_of(followed(folder))
        if repository:
            # The log is appended to whenever HEAD moves, so a tick notices a commit that sent no event.
            self.cache.glance_at_contents(str(repository.git_dir / "logs/HEAD"))
            for mark in repository.operation_marks:  # nudges about claims wait for these to go
                self.cache.glance(mark)
            # With reftable there is no such log and HEAD never changes, but this list does whenever a ref moves.
            tables = str(repository.git_dir / "reftable/tables.list")
            for path in (str(repository.git_dir / "HEAD"), tables):
                with contextlib.suppress(OSError):
                    self.cache.note(path, os.lstat(path))
        return repository

    def git_top(self, folder: Path) -> Path | None:
        """Return the top of the work tree that holds a folder, if there is one."""
        repository = self.export or repository_of(folder)
        return repository.top if repository else None

    def is_tracked(self, path: Path) -> bool:
        """Whether git tracks a file, or a link or submodule on the way to it. If git cannot say, it may well."""
        top = self.git_top(path.parent)
        if top is None or is_personal(top, self._own_locations):
            return False
        if followed(path) != path or not path.is_relative_to(top):
            return True
        # On a file system that ignores case, a tracked file may be spelled otherwise.
        listed = self._git_files(top, "--cached", "--", f":(icase,literal){path.relative_to(top)}")
        return listed is None or bool(listed)

    def main_checkout(self, folder: Path) -> Path:
        """Return the top of the main worktree of a folder's repository, or the folder itself outside git."""
        repository = repository_of(folder)
        return repository.main_checkout if repository else folder

    def would_ignore(self, file: Path) -> bool:
        """Whether git ignores a file that it does not track, whether or not that exists yet."""
        folder = followed(file.parent)
        repository = repository_of(folder)
        name = repository.relative(folder / file.name) if repository else None
        if repository is None or not name:
            return False
        try:
            return bool(self.git.fields(repository, "check-ignore", "-z", "--stdin", lines=[name], end="\0"))
        except GitError:
            return False

    def ignored(self, folder: Path) -> frozenset[str]:
        """Return what git ignores, if the folder is a whole repository."""
        if folder not in self._ignored:
            has_rules = any(os.path.exists(folder / name) for name in (".gitignore", ".git/info/exclude"))
            listed = None
            if has_rules and os.path.lexists(folder / ".git"):
                listed = self._git_files(folder, "--others", "--ignored", "--directory")
            self._ignored[folder] = frozenset(path.rstrip("/") for path in listed or ())
        return self._ignored[folder]

    def nested(self, folder: Path) -> list[str]:
        """Return the files that some format looks for by name at any depth, if they are the project's own."""
        return self._nested_in(folder).by_name

    def in_nested_folders(self, folder: Path) -> list[str]:
        """Return the files in the hidden folders that some format looks for in each of a project's subfolders."""
        return self._nested_in(folder).in_folders

    def _nested_in(self, folder: Path) -> NestedFiles:
        if folder not in self._nested:
            self._nested[folder] = NestedFiles.among(self._may_be_nested(folder))
        return self._nested[folder]

    def _may_be_nested(self, folder: Path) -> list[str]:
        # One pattern serves for all the hidden folders, since git tries each pattern on every file.
        patterns = [*(f":(glob)**/{name}" for name in nested_names()), ":(glob)*/**/.*/**/*.md*"]
        listed = self._git_files(folder, "--cached", "--others", "--", *patterns)
        if listed is None:
            return self._sought_without_git(folder)
        # An export shares the work tree's index, which may list files that the export does not have.
        return [path for path in listed if not self.export or os.path.lexists(folder / path)]

    def _sought_without_git(self, top: Path) -> list[str]:
        depth = 0 if is_personal(top, self._own_locations) else _DEPTH_WITHOUT_GIT
        marks = marks_of_formats()
        folders = survey(top, depth, self.cache, marks)
        tests = [
            os.path.join(inner, name)
            for inner, names in folders.items()
            for name in names
            if name in TESTS_AND_EXAMPLES
        ]
        for inner in tests if depth else ():
            if not os.path.islink(top / inner):
                below = survey(top / inner, _DEPTH_IN_TESTS, self.cache, marks)
                folders |= {os.path.normpath(f"{inner}/{path}"): names for path, names in below.items()}
        wanted = nested_names()
        hidden = {path.partition("/")[0] for path in nested_folders()}
        reader = Reader(Root(top, format="", project=top, boundary=top), self.cache, self)
        paths = []
        for inner, names in folders.items():
            paths += [os.path.join(inner, name) for name in names if name in wanted]
            for name in hidden.intersection(names) if inner else ():
                paths += reader.walk(f"{inner}/{name}", NESTED_SUFFIXES)
        return paths

    def _git_files(self, folder: Path, *options: str) -> list[str] | None:
        """Return what `git ls-files` lists in a folder, or None if git cannot say."""
        repository = self.repository(folder)
        if repository is None or is_personal(repository.top, self._own_locations):
            return None
        inside = repository.relative(followed(folder)) or "."
        try:
            return self.git.fields(repository, "-C", inside, "ls-files", "-z", "--exclude-standard", *options)
        except GitError:
            return None


def marks_of_formats() -> Marks:
    """Return the names that the registered formats look for among a project's folders."""
    all_names = [found.file_names() for found in FORMATS.values()]
    return Marks(
        wanted=frozenset(name for names in all_names for name in (*names.root_marks, *names.nested)),
        of_inner_repositories=frozenset(name for names in all_names for name in names.repository_marks),
    )
