"""The repository that a root's claims are about: what it has now, what it once had, and when a line was written."""

import contextlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from posixpath import basename, dirname
from typing import TypeVar

from msgspec import Struct

from fusty.evidence.ages import local_day
from fusty.evidence.commits import Commit, CommitHistories, CommitHistory
from fusty.model import Document
from fusty.reading.reader import Reader

T = TypeVar("T")

_MOST_BYTES = 2 << 20
_MOST_VERSIONS = 200
# Agents' own folders. What lies in one speaks of the folder above it.
_AGENT_FOLDER_MARK = "/."
_DEFAULT_BRANCHES = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")


class Breakage(Struct, frozen=True):
    """The change that made a claim untrue."""

    commit: str = ""  # empty while it is not committed
    at: int = 0

    @property
    def when(self) -> str:
        """The change, as the end of a sentence."""
        return f"in commit {self.commit[:7]}" if self.commit else "in a change that is not committed yet"

    @property
    def evidence(self) -> str:
        """The change, as a finding's evidence."""
        return f"commit {self.commit[:7]}, {local_day(self.at)}" if self.commit else "not committed yet"


def breakage_of(commit: Commit) -> Breakage:
    """Return a commit as the change that broke something."""
    return Breakage(commit.id, commit.at)


class Checkout:
    """One repository at one scan. Any method may raise GitError, which makes the claims unknown."""

    def __init__(self, reader: Reader, history: CommitHistory, histories: CommitHistories) -> None:
        self.reader = reader
        self.history = history
        self.histories = histories
        self.git = histories.git
        self.repository = history.repository
        self._top = str(history.repository.top)
        self._by_ending: dict[str, dict[str, list[str]]] = {}  # by last name, as each is asked about
        self._real_folders: dict[str, bool] = {}  # whether each is inside the repository, once links are followed

    def absolute(self, path: str) -> str:
        """Return the full path of a path from the top of the repository."""
        return f"{self._top}/{path}"

    def has(self, path: str) -> bool:
        """Whether the work tree has a file or folder. The daemon looks again every few seconds."""
        return self.reader.cache.glance(self.absolute(path))

    def read(self, path: str) -> bytes | None:
        """Return a file of the work tree, or None if it is absent or unusable. The daemon notices when it changes."""
        self.reader.cache.glance_at_contents(self.absolute(path))
        return self.read_unwatched(path)

    def read_unwatched(self, path: str) -> bytes | None:
        """Return a regular file of the work tree that is not huge. No link is followed, since it may lead outside."""
        folder = dirname(path)
        if folder not in self._real_folders:
            real = os.path.realpath(self.absolute(folder))
            self._real_folders[folder] = self.repository.relative(real) is not None
        with contextlib.suppress(OSError, ValueError):
            status = os.lstat(self.absolute(path))
            if self._real_folders[folder] and stat.S_ISREG(status.st_mode) and status.st_size <= _MOST_BYTES:
                with open(self.absolute(path), "rb") as file:
                    return file.read()
        return None

    def knows(self, question: str) -> bool:
        """Whether `remembered` has an answer already."""
        return question in self.history.record.answers

    def path_of(self, document: Document) -> str | None:
        """Return git's name for a knowledge file, or None if it lies outside the repository."""
        return self.repository.relative(os.path.realpath(self.reader.absolute(document.path)))

    def folders_for(self, document: Document) -> list[str]:
        """Return the folders from which a file's paths may be written, the likeliest first. The top is ""."""
        own = self.repository.relative(dirname(self.reader.absolute(document.path)))
        folders = [] if own is None else [own, f"/{own}".partition(_AGENT_FOLDER_MARK)[0].lstrip("/")]
        return list(dict.fromkeys([*folders, self.repository.relative(self.reader.root.project) or "", ""]))

    def remembered(self, question: str, kind: type[T], work_out: Callable[[], T]) -> T:
        """Return an answer that depends only on HEAD and the question, working it out at most once for each HEAD."""
        return self.histories.remembered(self.history, question, kind, work_out)

    def contents(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the blobs with these names, such as `COMMIT:PATH`, where git has them and they are not huge."""
        asked = list(dict.fromkeys(names))
        return self.git.contents(self.repository, asked, _MOST_BYTES) if asked else {}

    def commits_to(self, path: str) -> list[Commit]:
        """Return the latest commits that touched a file, newest first."""
        positions = self.history.positions_by_path.get(path, [])[:_MOST_VERSIONS]
        return [self.history.commits[position] for position in positions]

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Every file and folder that git has or ever had, by its last name."""
        paths = {*self.history.tree, *self.history.positions_by_path}
        folders = {path.rpartition("/")[0] for path in paths}  # several times quicker than `dirname`
        while folders := folders - paths - {""}:
            paths |= folders
            folders = {dirname(folder) for folder in folders}
        named = defaultdict(list)
        for path in sorted(paths):
            named[path.rpartition("/")[2]].append(path)
        return named

    def ending_in(self, ending: str) -> list[str]:
        """Return the files and folders that git has or ever had whose last names, or all of them, are these."""
        name = basename(ending)
        if name not in self._by_ending:
            by_ending = defaultdict(list)
            for path in self.by_name.get(name, ()):
                names = path.split("/")
                for start in range(len(names)):
                    by_ending["/".join(names[start:])].append(path)
            self._by_ending[name] = by_ending
        return self._by_ending[name].get(ending, [])

    @cached_property
    def default_branch(self) -> str:
        """The commit at the tip of the default branch, or HEAD if there is none by a usual name."""
        head = self.history.record.head
        current = self.git.run(self.repository, "symbolic-ref", "-q", "HEAD").decode(errors="replace").strip()
        rows = self.git.run(
            self.repository, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", *_DEFAULT_BRANCHES
        )
        refs = {name: rest for name, *rest in map(str.split, rows.decode(errors="replace").splitlines())}
        for name in _DEFAULT_BRANCHES:
            if name in refs:
                commit, *target = refs[name]
                is_checked_out = basename(target[0] if target else name) == basename(current)
                return head if is_checked_out else commit
        return head

    def speaks_of_this_branch(self, document: Document) -> bool:
        """Whether a file can be judged by what is checked out. One outside git is shared by all branches."""
        return self.path_of(document) is not None or self.default_branch == self.history.record.head
