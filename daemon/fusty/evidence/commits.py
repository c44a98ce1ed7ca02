"""Which commits touched which paths: a few git calls per repository, cached by commit."""

import contextlib
import os
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from fusty.errors import FustyError
from fusty.evidence.git import Git, GitError, Repository
from fusty.model import short_id
from fusty.store import codec
from fusty.system.files import locked, replace_file

T = TypeVar("T")

_VERSION = 1
# It changes when fusty is installed anew. Asking for the version would slow every scan.
_INSTALLATION = os.stat(__file__).st_mtime_ns
_MOST_ANSWERS = 5000
_MOST_COMMITS = 10_000
_COMMITS_IN_A_BATCH = 2000
_HISTORIES_KEPT_IN_MEMORY = 4
# It is locked while the cache is written, and holds a mark that each erasure changes.
_LOCK_FILE = "history.lock"
_SAVE_PATIENCE_SECONDS = 1
_SUBMODULE_MODE = "160000"
_LAST_CHARACTER = "\U0010ffff"
# In the output of `_DIFF`, the field "\x01ID TIME" starts each commit, and the fields after it are its paths.
_DIFF = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-ext-diff", "--no-textconv", "--format=%x01%H %at")
_HEADER_MARK = "\x01"

Renames = dict[str, str]  # new paths, by old path


class Commit(Struct, frozen=True, array_like=True, gc=False):
    """A commit, when it was written, and the paths that it touched."""

    id: str
    at: int = 0
    paths: tuple[str, ...] = ()


class _Record(Struct):
    """What is cached on disk about one work tree. It holds while `head` and `shallow` stay the same."""

    version: int = _VERSION
    head: str = ""
    shallow: list[str] = []
    commits: list[Commit] = []  # newest first, without those at which a shallow clone is cut
    tree: dict[str, str] = {}  # the object id of each path at HEAD
    submodules: list[str] = []
    renames: dict[str, Renames] = {}  # by commit, for those that have been asked about
    answers: dict[str, str] = {}  # as JSON, by the question; they hold for this HEAD alone
    answered_by: int = 0  # the installation of fusty that gave the answers


class CommitHistory:
    """A repository's latest commits, and for each path, which of them touched it."""

    def __init__(self, repository: Repository, record: _Record) -> None:
        self.repository = repository
        self.record = record
        self.commits = record.commits
        self.tree = record.tree
        self.has_unsaved_answers = False
        self.positions_by_path: dict[str, list[int]] = {}  # positions in `commits`, and so newest first
        for position, commit in enumerate(record.commits):
            for path in commit.paths:
                self.positions_by_path.setdefault(path, []).append(position)

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self.positions_by_path)

    @cached_property
    def _sorted_tree(self) -> list[str]:
        return sorted(self.tree)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {commit.id: position for position, commit in enumerate(self.commits)}

    def position_of(self, commit: Commit) -> int:
        """Return how many of the commits are newer than this one."""
        return self._positions[commit.id]

    def at_head_under(self, path: str) -> list[str]:
        """Return the path itself if HEAD has such a file, or else the files that HEAD has in a folder of that name."""
        return [path] if path in self.tree else _in_folder(self._sorted_tree, path)

    def is_at_head(self, path: str) -> bool:
        """Whether HEAD has a file or folder."""
        return bool(self.at_head_under(path))

    def paths_under(self, path: str) -> list[str]:
        """Return the path itself, or else everything ever recorded in a folder of that name."""
        return [path] if path in self.positions_by_path else _in_folder(self._sorted_paths, path)

    def submodule_of(self, path: str) -> str | None:
        """Return the submodule that is, or holds, this path."""
        for folder in self.record.submodules:
            if f"{path}/".startswith(f"{folder}/"):
                return folder
        return None


class CommitHistories:
    """Gives each repository's history: from memory, else from the cache on disk, asking git only for what is new."""

    def __init__(self, git: Git, cache: Path) -> None:
        self.git = git
        self._folder = self.folder_in(cache)
        self._lock_file = cache / _LOCK_FILE
        self._erasure_mark = self._read_erasure_mark()
        self._recent: dict[Repository, CommitHistory] = {}  # the least recently used is first

    @staticmethod
    def folder_in(cache: Path) -> Path:
        """Return where the histories are cached."""
        return cache / "history"

    @classmethod
    def erase(cls, cache: Path) -> None:
        """Delete the cached histories, whose answers quote knowledge files. No earlier instance will save again."""
        with locked(cache / _LOCK_FILE):
            for path in cls.folder_in(cache).glob("*"):
                path.unlink(missing_ok=True)
            (cache / _LOCK_FILE).write_bytes(os.urandom(8))

    @property
    def is_outdated(self) -> bool:
        """Whether the cache has been erased since this was made, so that it may hold text which was purged."""
        return self._read_erasure_mark() != self._erasure_mark

    def _read_erasure_mark(self) -> bytes:
        with contextlib.suppress(OSError):
            return self._lock_file.read_bytes()
        return b""

    def of(self, repository: Repository) -> CommitHistory:
        """Return the history up to HEAD, which is empty if there are no commits. Raises GitError."""
        head = self.git.head(repository) or ""
        shallow = sorted(repository.shallow())
        history = self._recent.pop(repository, None)
        record = history.record if history else self._load(repository)
        if record.head != head or record.shallow != shallow:
            record = self._refresh(repository, record, head=head, shallow=shallow) if head else _Record()
            history = None
        if history is None:
            history = CommitHistory(repository, record)
        self._keep_in_memory(history)
        return history

    def release(self) -> None:
        """Give the memory back; the disk cache remains."""
        self._recent.clear()

    def renames(self, history: CommitHistory, commits: set[str]) -> dict[str, Renames]:
        """Return what these commits renamed, by commit. Comparing contents is slow, so it is done only on demand.

        Commits that were asked about before are there too. If git fails, the new ones are missing.
        """
        known = history.record.renames
        unknown = sorted(commits - known.keys())
        if not unknown:
            return known
        with contextlib.suppress(GitError):
            found = self._diff(history.repository, unknown, "-M", "--name-status", "--diff-filter=R")
            for commit_id in unknown:
                known[commit_id] = _parse_renames(found[commit_id].paths) if commit_id in found else {}
            self._save(history.repository, history.record)
        return known

    def remembered(self, history: CommitHistory, question: str, kind: type[T], work_out: Callable[[], T]) -> T:
        """Return an answer that depends only on HEAD and the question, working it out at most once for each HEAD."""
        answers = history.record.answers
        if question in answers:
            with contextlib.suppress(ValueError):  # another release may have cached another shape
                return codec.loads(answers[question].encode(), kind)
        answer = work_out()
        if len(answers) >= _MOST_ANSWERS:
            del answers[next(iter(answers))]
        answers[question] = codec.dumps(answer).decode()
        history.has_unsaved_answers = True
        return answer

    def save_answers(self, history: CommitHistory) -> None:
        """Put any new answers in the cache on disk."""
        if history.has_unsaved_answers:
            history.has_unsaved_answers = False
            self._save(history.repository, history.record)

    def _keep_in_memory(self, history: CommitHistory) -> None:
        self._recent[history.repository] = history
        if len(self._recent) > _HISTORIES_KEPT_IN_MEMORY:
            least_recent = next(iter(self._recent))
            del self._recent[least_recent]

    def _refresh(self, repository: Repository, old: _Record, *, head: str, shallow: list[str]) -> _Record:
        """Save and return the record for a new HEAD, reusing what the old one knew."""
        listed = self.git.run(repository, "rev-list", "--date-order", "--no-merges", f"-{_MOST_COMMITS}", head)
        # The commit at which a clone is cut seems to add every file, so it proves nothing about any.
        ids = [commit_id for commit_id in listed.decode().split() if commit_id not in shallow]
        commits = self._read_commits(repository, ids, already_read=old.commits)
        tree = self.git.tree(repository, head)
        record = _Record(
            head=head,
            shallow=shallow,
            commits=commits,
            tree={path: entry.object_id for path, entry in tree.items()},
            submodules=[path for path, entry in tree.items() if entry.mode == _SUBMODULE_MODE],
            renames=old.renames,
            answered_by=_INSTALLATION,
        )
        self._save(repository, record)
        return record

    def _read_commits(self, repository: Repository, ids: list[str], *, already_read: list[Commit]) -> list[Commit]:
        """Return these commits, or only the newer of them if reading takes over half of git's time limit."""
        known = {commit.id: commit for commit in already_read}
        unknown = [commit_id for commit_id in ids if commit_id not in known]
        deadline = time.monotonic() + self.git.seconds / 2
        for start in range(0, len(unknown), _COMMITS_IN_A_BATCH):
            batch = unknown[start : start + _COMMITS_IN_A_BATCH]
            if start > 0 and time.monotonic() > deadline:
                ids = ids[: ids.index(batch[0])]
                break
            known |= self._diff(repository, batch, "--name-only", "--no-renames")
        # Git prints nothing for a commit that changed nothing.
        return [known.get(commit_id) or Commit(commit_id) for commit_id in ids]

    def _diff(self, repository: Repository, ids: list[str], *options: str) -> dict[str, Commit]:
        """Return the commits for which `git diff-tree` prints anything, each with its fields as `paths`."""
        found: list[tuple[str, list[str]]] = []
        for printed in self.git.fields(repository, *_DIFF, *options, lines=ids):
            field = printed.removeprefix("\n")
            # A file's name may begin with the mark too.
            if field.startswith(_HEADER_MARK) and field.partition(" ")[2].isdigit():
                found.append((field.removeprefix(_HEADER_MARK), []))
            elif found:
                _, paths = found[-1]
                paths.append(field)
        commits = (_parse_commit(header, paths) for header, paths in found)
        return {commit.id: commit for commit in commits}

    def _cache_file(self, repository: Repository) -> Path:
        return self._folder / f"{short_id(str(repository.git_dir))}.json"

    def _load(self, repository: Repository) -> _Record:
        """Return the cached record, or an empty one if it is missing, damaged or of another version."""
        with contextlib.suppress(OSError, ValueError):
            record = codec.loads(self._cache_file(repository).read_bytes(), _Record)
            if record.version == _VERSION:
                if record.answered_by != _INSTALLATION:  # another release may answer otherwise
                    record.answers = {}
                    record.answered_by = _INSTALLATION
                return record
        return _Record()

    def _save(self, repository: Repository, record: _Record) -> None:
        if repository.pinned:  # an export shares the real work tree's cache file, and must not replace it
            return
        data = codec.dumps(record)
        # It is only a cache.
        with contextlib.suppress(OSError, FustyError), locked(self._lock_file, patience=_SAVE_PATIENCE_SECONDS):
            if not self.is_outdated:
                replace_file(self._cache_file(repository), data, durable=False)


def _in_folder(sorted_paths: list[str], folder: str) -> list[str]:
    prefix = f"{folder}/" if folder else ""
    return sorted_paths[bisect_left(sorted_paths, prefix) : bisect_left(sorted_paths, prefix + _LAST_CHARACTER)]


def _parse_commit(header: str, paths: list[str]) -> Commit:
    commit_id, _, timestamp = header.partition(" ")
    return Commit(id=commit_id, at=int(timestamp), paths=tuple(paths))


def _parse_renames(fields: Sequence[str]) -> Renames:
    """Return the renames in fields that come in threes: a status, the old path and the new path."""
    old_paths = fields[1::3]
    new_paths = fields[2::3]
    return dict(zip(old_paths, new_paths, strict=False))
