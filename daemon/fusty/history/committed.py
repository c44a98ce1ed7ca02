"""The steps that git knows of in one scope's knowledge: its commits, and what has not been committed yet."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.evidence.git import GitError, Repository
from fusty.formats import FORMATS
from fusty.history.changes import FileStep, Origin, Step
from fusty.history.exports import Export, TrackedFile, TrackedFiles
from fusty.history.file_text import FileText
from fusty.history.sides import scan_export
from fusty.model import Root
from fusty.projects.scopes import Target
from fusty.reading.reader import MAX_FILE_BYTES
from fusty.scan import Scan, Scanner
from fusty.system.files import private_folder
from fusty.system.locations import resolved
from fusty.text.source import decode_text, is_binary

_FILE_MODE = "100"  # how the mode of a regular file begins
_DIFF = ("--literal-pathspecs", "diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames", "--no-abbrev")
# Each call to git has a time limit, and each batch of contents is held in memory.
_COMMITS_IN_A_DIFF = 500
_COMMITS_IN_A_READ = 50
_WELL_KNOWN = frozenset(name for found in FORMATS.values() for name in found.file_names().well_known)


class Touch(Struct, frozen=True):
    """What a commit did to one path. A blob's id is empty where there was no regular file."""

    name: str  # git's, from the top of the repository
    old: str
    new: str


class Commit(Struct, kw_only=True):
    """A commit, compared with its first parent, so that a merge stands for all that it brought in."""

    id: str
    at: int
    parent: str
    touches: list[Touch] = []


class KnowledgeFile(Struct, frozen=True):
    """Where a file that git names belongs."""

    root: Root
    path: str


class Committed:
    """Reads a scope's repository. Any method may raise GitError."""

    def __init__(self, scanner: Scanner, scan: Scan, repository: Repository, today: date) -> None:
        self.repository = repository
        self._scanner = scanner
        self._git = scanner.git
        self._scope = scan.scope
        self._today = today
        self._last_old: dict[str, FileText] = {}  # by git's name
        self._folder = repository.relative(scan.scope.path) or "."
        self.head = self._git.head(repository) or ""
        self.files = _files_in(scan, repository)  # by git's name; it grows as files that have gone are met

    def commits(self, *, since: float = 0, after: str = "", name: str = "") -> list[Commit]:
        """Return the commits that touched knowledge, newest first: since a time or after a commit, or to one file."""
        if not self.head:
            return []
        bounds = [f"^{after}"] if after else [f"--max-age={int(since)}"]
        walk = ("--literal-pathspecs", "rev-list", "--first-parent", "--format=%H %ct %P", *bounds, self.head)
        printed = self._git.run(self.repository, *walk, "--", name or self._folder).decode().splitlines()
        # The commit at which a clone is cut seems to add every file, so it proves nothing about any.
        shallow = self.repository.shallow()
        rows = [line.split() for line in printed if not line.startswith("commit ")]
        commits = [Commit(id=row[0], at=int(row[1]), parent="".join(row[2:3])) for row in rows if row[0] not in shallow]
        for start in range(0, len(commits), _COMMITS_IN_A_DIFF):
            self._read_touches(commits[start : start + _COMMITS_IN_A_DIFF])
        self._place_gone_files([touch for commit in commits for touch in commit.touches])
        for commit in commits:
            commit.touches = [touch for touch in commit.touches if touch.name in self.files]
        return [commit for commit in commits if commit.touches]

    def _read_touches(self, commits: Sequence[Commit]) -> None:
        by_id = {commit.id: commit for commit in commits}
        pairs = [f"{commit.id} {commit.parent}".strip() for commit in commits]
        fields = iter(self._git.fields(self.repository, *_DIFF, "--", self._folder, lines=pairs))
        commit = commits[0]
        for field in fields:
            if not field.startswith(":"):
                commit = by_id[field.strip()]
                continue
            old_mode, new_mode, old, new, _ = field.removeprefix(":").split()
            touch = Touch(next(fields), _if_file(old, old_mode), _if_file(new, new_mode))
            if touch.old != touch.new:
                commit.touches.append(touch)

    def steps(self, commits: Sequence[Commit]) -> Iterator[Step]:
        """Yield each commit as a step."""
        for start in range(0, len(commits), _COMMITS_IN_A_READ):
            batch = commits[start : start + _COMMITS_IN_A_READ]
            ids = {blob for commit in batch for touch in commit.touches for blob in (touch.old, touch.new) if blob}
            blobs = self._blobs(ids)
            for commit in batch:
                readable = [touch for touch in commit.touches if {touch.old, touch.new} - {""} <= blobs.keys()]
                files = [self._file_step(touch.name, blobs.get(touch.old), blobs.get(touch.new)) for touch in readable]
                yield Step(Origin(key=commit.id, at=commit.at, commit=commit.id, base=commit.parent), files)

    def step_to_work_tree(self, base: str, now: float) -> Step:
        """Return all that the tracked files differ in from a commit, as one step."""
        tree = self._git.tree(self.repository, base) if base else {}
        index = self._git.index(self.repository)
        olds = {name: _if_file(entry.object_id, entry.mode) for name, entry in tree.items()}
        hidden = {name for name, entry in index.items() if entry.is_hidden}
        self._place_gone_files([Touch(name, blob, "") for name, blob in olds.items() if name not in hidden])
        names = sorted((self.files.keys() & {*olds, *index}) - hidden)
        blobs = self._blobs({olds[name] for name in names if olds.get(name)})
        files = []
        written_at = []
        for name in names:
            if olds.get(name) and olds[name] not in blobs:
                continue
            path = self.repository.top / name
            is_there = name in index and _is_regular(path)
            file = self._file_step(name, blobs.get(olds.get(name, "")), path.read_bytes() if is_there else None)
            if file.old.text != file.new.text:
                files.append(file)
                written_at.append(path.stat().st_mtime if is_there else now)
        return Step(Origin(key=f"{base}..", at=max(written_at, default=now), base=base), files)

    def _blobs(self, ids: set[str]) -> dict[str, bytes]:
        """Return the blobs that are text, and not too large. A partial clone's gaps must not pass for no change."""
        blobs = self._git.contents(self.repository, ids, MAX_FILE_BYTES) if ids else {}
        unread = ids - blobs.keys()
        if unread - self._git.blobs_present(self.repository, unread):
            raise GitError("this clone lacks the contents of earlier versions")
        return {
            blob: data for blob, data in blobs.items() if b"\0" not in data or not is_binary(data, decode_text(data))
        }

    def _file_step(self, name: str, old: bytes | None, new: bytes | None) -> FileStep:
        """Return a file's two versions. Steps come newest first, so the later one has mostly been parsed already."""
        file = self.files[name]
        step = FileStep(FileText(file.root, file.path, old), FileText(file.root, file.path, new))
        parsed = self._last_old.get(name)
        if parsed and parsed.exists and step.new.exists and parsed.text == step.new.text:
            step = replace(step, new=parsed)
        self._last_old[name] = step.old
        return step

    def _place_gone_files(self, touches: Sequence[Touch]) -> None:
        """Find out which files that have gone were knowledge, by scanning a copy of the project that has them back."""
        gone = {
            touch.name: TrackedFile("100644", touch.old or touch.new)
            for touch in reversed(touches)
            if touch.name not in self.files
            and (touch.old or touch.new)
            and _could_be_knowledge(touch.name)
            and not _is_regular(self.repository.top / touch.name)
        }
        if not gone or self._scope.root:
            return
        tree = self._git.tree(self.repository, self.head)
        present = {
            name: TrackedFile(entry.mode, entry.object_id)
            for name, entry in tree.items()
            if entry.mode.startswith(_FILE_MODE) and (_could_be_knowledge(name) or "/." in f"/{name}")
        }
        files = _without_clashes(present | gone)
        with tempfile.TemporaryDirectory(dir=private_folder(self._scanner.locations.cache), prefix="log-") as folder:
            top = resolved(Path(folder)) / self.repository.top.name
            tracked = TrackedFiles(files, dispensable=frozenset(files))
            export = Export(self._git, self.repository, tracked, top=top, commit=self.head, cache=Path(folder).parent)
            scan = scan_export(export, self._scanner, self.repository, Target(self._scope), self._today)
            found = _files_in(scan, export.repository)
        for name in gone.keys() & found.keys():
            self.files[name] = KnowledgeFile(self._real_root(found[name].root, top), found[name].path)

    def _real_root(self, root: Root, copy_top: Path) -> Root:
        def real(path: Path) -> Path:
            return self.repository.top / path.relative_to(copy_top)

        return replace(root, path=real(root.path), project=real(root.project), boundary=real(root.boundary or copy_top))

    def merge_base(self, revision: str) -> Commit | None:
        """Return the last commit that HEAD shares with a revision, or None if git knows no such revision."""
        commit = self._git.resolve(self.repository, revision)
        if commit is None:
            return None
        with contextlib.suppress(GitError):
            commit = self._git.run(self.repository, "merge-base", commit, self.head).decode().strip() or commit
        at = self._git.run(self.repository, "rev-list", "--timestamp", "-1", commit).split()[0]
        return Commit(id=commit, at=int(at), parent="")


def _files_in(scan: Scan, repository: Repository) -> dict[str, KnowledgeFile]:
    """Return the scan's files that lie in a repository, by git's name. A link's text is under its target's name."""
    files = {}
    for snapshot in scan.snapshots:
        root = snapshot.root
        for document in snapshot.parsed.documents:
            real = resolved(root.absolute(document.path))
            if name := repository.relative(real):
                files[name] = KnowledgeFile(root, os.path.relpath(real, resolved(root.path)))
    return files


def _if_file(blob: str, mode: str) -> str:
    return blob if mode.startswith(_FILE_MODE) else ""


def _is_regular(path: Path) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def _could_be_knowledge(name: str) -> bool:
    return name.endswith((".md", ".mdc", "rules")) or os.path.basename(name) in _WELL_KNOWN


def _without_clashes(files: dict[str, TrackedFile]) -> dict[str, TrackedFile]:
    """Leave out each file whose name was a folder's at another time, since one copy cannot hold both."""
    folders = {str(folder) for name in files for folder in Path(name).parents}
    return {name: file for name, file in files.items() if name not in folders}
