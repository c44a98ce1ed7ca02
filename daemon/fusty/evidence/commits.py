"""Which commits touched which paths: a few git calls per repository, cached by commit."""

import contextlib
import time
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from posixpath import basename

from msgspec import Struct

from fusty.evidence.git import Git, GitError, Repository
from fusty.model import short_id
from fusty.store import codec
from fusty.system.files import private_folder, replace_file

_VERSION = 1
_MOST_COMMITS = 10_000
_BATCH = 2000
_KEPT_IN_MEMORY = 4
_DIFF = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-ext-diff", "--no-textconv", "--format=%x01%H %at")


class Commit(Struct, frozen=True, array_like=True, gc=False):
    id: str
    at: int = 0
    paths: tuple[str, ...] = ()


class _Record(Struct):
    version: int = _VERSION
    head: str = ""
    shallow: list[str] = []
    commits: list[Commit] = []  # newest first, without those at which a shallow clone is cut
    tree: dict[str, str] = {}
    submodules: list[str] = []
    renames: dict[str, dict[str, str]] = {}


class CommitHistory:
    def __init__(self, repository: Repository, record: _Record) -> None:
        self.repository = repository
        self.record = record
        self.commits = record.commits
        self.tree = record.tree
        self.touched: dict[str, list[int]] = {}
        for position, commit in enumerate(record.commits):
            for path in commit.paths:
                self.touched.setdefault(path, []).append(position)

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self.touched)

    @cached_property
    def names(self) -> frozenset[str]:
        """The name of every file and folder at HEAD."""
        folders = {path.rpartition("/")[0] for path in self.tree}
        return frozenset(map(basename, self.tree)) | {name for folder in folders for name in folder.split("/")}

    def under(self, path: str) -> list[str]:
        """The path itself, or else everything ever recorded in a folder of that name."""
        if path in self.touched:
            return [path]
        paths, prefix = self._sorted_paths, f"{path}/" if path else ""
        return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]

    def submodule_of(self, path: str) -> str | None:
        return next((folder for folder in self.record.submodules if f"{path}/".startswith(f"{folder}/")), None)


class CommitHistories:
    def __init__(self, git: Git, cache: Path) -> None:
        self.git = git
        self._folder = cache / "history"
        self._recent: dict[Repository, CommitHistory] = {}

    def of(self, repository: Repository) -> CommitHistory:
        """Raises GitError. A repository with no commits has an empty history."""
        head, shallow = self.git.head(repository) or "", sorted(repository.shallow())
        history = self._recent.pop(repository, None)
        record = history.record if history else self._load(repository)
        if (record.head, record.shallow) != (head, shallow):
            history, record = None, self._refreshed(repository, record, head, shallow) if head else _Record()
        self._recent[repository] = history = history or CommitHistory(repository, record)
        if len(self._recent) > _KEPT_IN_MEMORY:
            del self._recent[next(iter(self._recent))]
        return history

    def release(self) -> None:
        """Give the memory back; the disk cache remains."""
        self._recent.clear()

    def renames(self, history: CommitHistory, commits: set[str]) -> dict[str, dict[str, str]]:
        """For each commit, old names to new. Comparing contents is slow, so it is done only on demand."""
        known = history.record.renames
        if unknown := sorted(commits - known.keys()):
            with contextlib.suppress(GitError):
                options = ("-M", "--name-status", "--diff-filter=R")
                found = self._diff(history.repository, unknown, *options)
                for commit in unknown:
                    fields = found[commit].paths if commit in found else ()
                    known[commit] = dict(zip(fields[1::3], fields[2::3], strict=False))
                self._save(history.repository, history.record)
        return known

    def _refreshed(self, repository: Repository, old: _Record, head: str, shallow: list[str]) -> _Record:
        listed = self.git.run(repository, "rev-list", "--date-order", "--no-merges", f"-{_MOST_COMMITS}", head)
        # The commit at which a clone is cut seems to add every file, so it proves nothing about any.
        ids = [commit for commit in listed.decode().split() if commit not in shallow]
        known = {commit.id: commit for commit in old.commits}
        unknown, deadline = ([commit for commit in ids if commit not in known], time.monotonic() + self.git.seconds / 2)
        for start in range(0, len(unknown), _BATCH):
            if start and time.monotonic() > deadline:
                ids = ids[: ids.index(unknown[start])]
                break
            known |= self._diff(repository, unknown[start : start + _BATCH], "--name-only", "--no-renames")
        tree = self.git.tree(repository, head)
        record = _Record(
            head=head,
            shallow=shallow,
            commits=[known.get(commit) or Commit(commit) for commit in ids],
            tree={path: object_id for path, (_, object_id) in tree.items()},
            submodules=[path for path, (mode, _) in tree.items() if mode == "160000"],
            renames=old.renames,
        )
        self._save(repository, record)
        return record

    def _diff(self, repository: Repository, ids: list[str], *options: str) -> dict[str, Commit]:
        found: list[tuple[str, list[str]]] = []
        for field in self.git.fields(repository, *_DIFF, *options, lines=ids):
            field = field.removeprefix("\n")
            if field.startswith("\x01") and field[1:].partition(" ")[2].isdigit():
                found.append((field[1:], []))
            elif found:
                found[-1][1].append(field)
        commits = (Commit(header.split()[0], int(header.split()[1]), tuple(paths)) for header, paths in found)
        return {commit.id: commit for commit in commits}

    def _file(self, repository: Repository) -> Path:
        return self._folder / f"{short_id(str(repository.git_dir))}.json"

    def _load(self, repository: Repository) -> _Record:
        with contextlib.suppress(OSError, ValueError):
            record = codec.loads(self._file(repository).read_bytes(), _Record)
            if record.version == _VERSION:
                return record
        return _Record()

    def _save(self, repository: Repository, record: _Record) -> None:
        if not repository.pinned:
            with contextlib.suppress(OSError):  # it is only a cache
                private_folder(self._folder.parent)
                replace_file(self._file(repository), codec.dumps(record), durable=False)
