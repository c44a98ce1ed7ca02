"""Copies of what git tracks, in a commit or in the work tree, for a scan that must see nothing else."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.errors import blaming_path
from fusty.evidence.git import Git, GitError, Repository, repository_of
from fusty.reading.reader import MAX_FILE_BYTES

_FILE = "100644"
_LINK = "120000"
_SUBMODULE = "160000"
_USUALLY_READ = (".md", ".mdc", ".yaml", ".yml", ".toml", "rc", "rules", ".adr-dir", ".gitignore")
_UNSAFE_PARTS = frozenset({"..", ".git", ""})


class TrackedFile(Struct, frozen=True, gc=False):
    """A file, link or submodule, and where its contents are."""

    mode: str
    object_id: str = ""  # without one, they are in the work tree


class TrackedFiles(Struct, frozen=True):
    """All that one export holds, by path."""

    files: dict[str, TrackedFile]
    # The blobs that a partial clone may lack without harm: a sparse checkout hides them, and both sides have them.
    dispensable: frozenset[str] = frozenset()

    @property
    def submodules(self) -> list[str]:
        """The folders that belong to other repositories."""
        return [path for path, file in self.files.items() if file.mode == _SUBMODULE]


def tracked_sides(
    git: Git, repository: Repository, commit: str | None, *, settings_file: str
) -> tuple[TrackedFiles, TrackedFiles]:
    """Return what a commit holds, and what the work tree holds of the files in git's index.

    A submodule stands on both sides as it is checked out, so that links into it resolve and nothing in it differs.
    So does a settings file that is not tracked yet, since it says how to judge and is no knowledge itself.
    """
    tree = git.tree(repository, commit) if commit else {}
    then = {path: TrackedFile(entry.mode, entry.object_id) for path, entry in tree.items()}
    now = _in_work_tree(git, repository)
    dispensable = frozenset(path for path, file in now.items() if then.get(path) == file)
    if settings_file not in now and (mode := _mode_on_disk(f"{repository.top}/{settings_file}")):
        now[settings_file] = TrackedFile(mode)
        then.setdefault(settings_file, TrackedFile(mode))
    for folder in TrackedFiles(now).submodules:
        inner = _in_submodule(git, repository, folder)
        now |= inner
        if folder in then and then[folder].mode == _SUBMODULE:
            then |= inner
    return TrackedFiles(then, dispensable), TrackedFiles(now, dispensable)


def _in_work_tree(git: Git, repository: Repository) -> dict[str, TrackedFile]:
    """Return the index's files as they stand. One that a sparse checkout hides stands as the index has it."""
    files = {}
    entries = {path: entry for path, entry in git.index(repository).items() if _is_safe(path)}
    # What lies behind a link to a folder is not git's, and may be outside the repository.
    folders = {os.path.dirname(path) for path in entries}
    real_folders = {folder for folder in folders if _is_real(repository.top, folder)}
    for path, entry in entries.items():
        mode = _mode_on_disk(f"{repository.top}/{path}") if os.path.dirname(path) in real_folders else None
        if mode:
            files[path] = TrackedFile(mode)
        elif entry.is_hidden or entry.mode == _SUBMODULE:
            files[path] = TrackedFile(entry.mode, entry.object_id)
    return files


def _in_submodule(git: Git, repository: Repository, folder: str) -> dict[str, TrackedFile]:
    """Return the tracked files that are checked out in a submodule, by their paths in the outer repository."""
    inner = repository_of(repository.top / folder)
    if inner and inner.top != repository.top and _is_real(repository.top, folder):
        with contextlib.suppress(GitError):
            return {f"{folder}/{path}": file for path, file in _in_work_tree(git, inner).items() if not file.object_id}
    return {}


def _is_safe(path: str) -> bool:
    return _UNSAFE_PARTS.isdisjoint(path.split("/"))


def _is_real(top: Path, folder: str) -> bool:
    """Whether no link lies on the way from the top to a folder."""
    return Path(os.path.realpath(top / folder)) == Path(os.path.realpath(top)) / folder


def _mode_on_disk(path: str) -> str | None:
    """Return git's mode for a file or link, or None if neither is there."""
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return _LINK
    return _FILE if stat.S_ISREG(mode) else None


class Export:
    """A folder of tracked files, with LF line ends so that a conversion is no change. Any method may raise GitError.

    Most files are only ever linked to or named, so they stay empty until `fill` is told that they are read.
    """

    def __init__(
        self, git: Git, source: Repository, tracked: TrackedFiles, *, top: Path, commit: str | None, cache: Path
    ) -> None:
        self.repository = replace(source, top=top, pinned=commit or "")
        self._cache = cache  # a failed write names this, since the export is gone by the time that anyone looks
        self._git = git
        self._source = source
        self._files = {path: file for path, file in tracked.files.items() if _is_safe(path)}
        self._dispensable = tracked.dispensable
        self._empty: set[str] = set()

    def write(self) -> None:
        """Make the folder and all that is in it."""
        top = self.repository.top
        top.mkdir(parents=True)
        links = [path for path, file in self._files.items() if file.mode == _LINK]
        self._empty = {path for path, file in self._files.items() if file.mode not in (_LINK, _SUBMODULE)}
        folders = {os.path.dirname(path) for path in self._files} | set(TrackedFiles(self._files).submodules)
        with blaming_path(self._cache):
            for folder in folders:
                (top / folder).mkdir(parents=True, exist_ok=True)
            for path in self._empty:
                os.close(os.open(f"{top}/{path}", os.O_WRONLY | os.O_CREAT, 0o600))
        # Links come last, so that nothing is written through one.
        targets = self._blobs(links)
        for path in links:
            target = targets.get(path) if self._files[path].object_id else os.readlink(self._source.top / path)
            os.symlink(target or ".", top / path)
        self.fill(path for path in self._files if path.endswith(_USUALLY_READ))

    def fill(self, paths: Iterable[str]) -> bool:
        """Give those of these files that are still empty their contents, and return whether there were any."""
        wanted = self._empty.intersection(paths)
        self._empty -= wanted
        blobs = self._blobs(wanted)
        for path in wanted:
            copy = self.repository.top / path
            try:
                data = blobs[path] if self._files[path].object_id else _small_file(self._source.top / path)
            except PermissionError:
                copy.chmod(0)  # so that the scan finds it unreadable, and not emptied
                continue
            with blaming_path(self._cache):
                _write(copy, data)
        return bool(wanted)

    def _blobs(self, paths: Iterable[str]) -> dict[str, bytes | None]:
        """Return the contents of those files that come from git, with None for one that is too large."""
        ids = {path: object_id for path in paths if (object_id := self._files[path].object_id)}
        if not ids:
            return {}
        contents = self._git.contents(self._source, set(ids.values()), MAX_FILE_BYTES)
        too_large = self._git.blobs_present(self._source, set(ids.values()) - contents.keys())
        blobs: dict[str, bytes | None] = {}
        for path, object_id in ids.items():
            if object_id in contents or object_id in too_large:
                blobs[path] = contents.get(object_id)
            elif path in self._dispensable:
                blobs[path] = b""
            else:
                raise GitError(f"this clone lacks the contents of {path}")
        return blobs


def _small_file(path: Path) -> bytes | None:
    """Return a file's bytes, or None if it is too large to be read."""
    return path.read_bytes() if path.stat().st_size <= MAX_FILE_BYTES else None


def _write(copy: Path, data: bytes | None) -> None:
    if data is None:
        os.truncate(copy, MAX_FILE_BYTES + 1)  # as unreadable as the original, and takes no space
    elif b"\0" in data:
        copy.write_bytes(data)
    else:
        copy.write_bytes(data.replace(b"\r\n", b"\n"))
