"""What git holds of some files: in commits, in stashes and in the index."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from msgspec import Struct

from fusty.evidence.git import Git, Repository
from fusty.history.file_text import fingerprints_of, lines_of
from fusty.reading.reader import MAX_FILE_BYTES

# What a file says, as the fingerprints of its lines. None stands for no file.
Said = frozenset[int] | None

# Past this, asking for each file by name costs more than listing their folders, and fewer commits are tried.
_MOST_FILES_BY_NAME = 100
_MOST_COMMITS_LISTED = 8


class IndexEntry(Struct, frozen=True):
    """How the index has a file."""

    object_id: str
    is_unmerged: bool
    is_sparse: bool  # a sparse checkout keeps it out of the work tree


class GitCopies:
    """The versions of some paths that a repository has. Each is read once. Any method may raise GitError."""

    def __init__(self, git: Git, repository: Repository, paths: Collection[str]) -> None:
        self._git = git
        self._repository = repository
        self._paths = paths
        self._by_commit: dict[str, dict[str, frozenset[int]]] = {}
        self._by_bytes: dict[bytes, frozenset[int]] = {}

    def commits(self, names: Iterable[str]) -> list[str]:
        """Return the ids of those names that stand for a commit, in order and without repeats."""
        asked = [f"{name}^{{commit}}" for name in dict.fromkeys(names) if name and name.isprintable()]
        answers = self._git.run(self._repository, "cat-file", "--batch-check=%(objectname)", lines=asked)
        found = [answer for answer in answers.decode(errors="replace").splitlines() if answer.isalnum()]
        return list(dict.fromkeys(found))

    def copies(self, commits: Sequence[str], path: str) -> list[Said]:
        """Return what the file says in each of these commits, which `commits` has resolved."""
        self._read([commit for commit in commits if commit not in self._by_commit])
        return [self._by_commit[commit].get(path) for commit in commits]

    def held(self, commits: Sequence[str], path: str) -> frozenset[int]:
        """Return all that the file says in any of these commits."""
        return frozenset().union(*set(filter(None, self.copies(commits, path))))

    def _read(self, commits: list[str]) -> None:
        if not commits:
            return
        if len(self._paths) <= _MOST_FILES_BY_NAME:
            names = {(commit, path): f"{commit}:{path}" for commit in commits for path in self._paths}
        else:
            names = {}
            for commit in commits[:_MOST_COMMITS_LISTED]:
                names |= {(commit, path): fields[2] for path, fields in self._listed("ls-tree", "-rz", commit)}
        blobs = self._git.contents(self._repository, set(names.values()), MAX_FILE_BYTES)
        self._by_commit |= {commit: {} for commit in commits}
        for (commit, path), name in names.items():
            if name in blobs:
                self._by_commit[commit][path] = self._said(blobs[name])

    def _said(self, data: bytes) -> frozenset[int]:
        if data not in self._by_bytes:
            self._by_bytes[data] = fingerprints_of(lines_of(data))
        return self._by_bytes[data]

    def _listed(self, *command: str) -> list[tuple[str, list[str]]]:
        """Run a command that lists files, and return each of the paths that it names with the fields before it."""
        specs = set(self._paths)
        while len(specs) > _MOST_FILES_BY_NAME:
            specs = {str(PurePosixPath(spec).parent) for spec in specs}
        rows = self._git.fields(self._repository, "--literal-pathspecs", *command, "--", *specs)
        split = (row.partition("\t") for row in rows)
        return [(path, details.split()) for details, _, path in split if path in self._paths]

    @cached_property
    def index(self) -> dict[str, IndexEntry]:
        """How the index has each of the paths that it has at all."""
        entries = {}
        for path, (tag, _, object_id, stage) in self._listed("ls-files", "-zst"):
            entries[path] = IndexEntry(object_id, is_unmerged=stage != "0", is_sparse=tag == "S")
        return entries

    @cached_property
    def staged(self) -> dict[str, frozenset[int]]:
        """What each file in the index says."""
        ids = {path: entry.object_id for path, entry in self.index.items()}
        blobs = self._git.contents(self._repository, set(ids.values()), MAX_FILE_BYTES)
        return {path: self._said(blobs[object_id]) for path, object_id in ids.items() if object_id in blobs}
