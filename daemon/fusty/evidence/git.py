"""Asking git about a repository that is not trusted: plumbing only, with a time limit, running nothing of its own."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from fusty.text.patterns import lazy

# Each of these overrides a setting by which a repository could make git run a program or use the network.
_GUARDS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false", "protocol.allow=never")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # for a git too old to know the line above
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_OBJECT_ID = lazy(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")  # SHA-1 or SHA-256
_REFLOG_ROW = lazy(r"(?P<id>\w+) \S*@\{(?P<at>\d+)\} (?P<action>.*)", re.S)
_MOST_REFLOG_ENTRIES = 200
_SECONDS_TO_REST_AFTER_HANG = 300
_SECONDS_UNTIL_LOCK_IS_STALE = 60
_TAIL_BYTES = 32_768


class GitError(Exception):
    """Git is absent, failed or ran out of time. Callers go on with less evidence."""


class ReflogEntry(Struct, frozen=True):
    """A line of HEAD's reflog: HEAD went from the commit `old`, which is "" if there was none, to `new`."""

    old: str
    new: str
    at: int
    action: str


class TreeEntry(NamedTuple):
    """What a commit holds at one path."""

    mode: str
    object_id: str


class IndexEntry(NamedTuple):
    """What git's index holds at one path."""

    mode: str
    object_id: str
    is_hidden: bool  # by a sparse checkout, so its absence from the work tree is no deletion


class Repository(Struct, frozen=True):
    """Where a work tree and its git folders are, and what can be learnt from their files without running git."""

    top: Path
    git_dir: Path
    common_dir: Path  # shared by all its worktrees
    pinned: str = ""  # a commit that stands in for HEAD, when `top` holds an export of it

    @property
    def main_checkout(self) -> Path:
        """The work tree that this one was added to, or else this one."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.top

    @property
    def operation_marks(self) -> list[str]:
        """The paths of which one exists while a merge, rebase or bisect is under way."""
        return [f"{self.git_dir}/{name}" for name in ("MERGE_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG")]

    def relative(self, path: str | Path) -> str | None:
        """Return git's name for an absolute path: "" for the top itself, and None for a path outside it."""
        prefix = f"{self.top}/"
        if not f"{path}/".startswith(prefix):
            return None
        return str(path)[len(prefix) :]

    def is_sparse(self) -> bool:
        """Whether a file that HEAD has may be absent because it was never checked out. An export has them all."""
        return not self.pinned and os.path.exists(self.git_dir / "info/sparse-checkout")

    def is_busy(self, now: float) -> bool:
        """Whether git is in the middle of rewriting the files."""
        with contextlib.suppress(OSError):
            locked_at = (self.git_dir / "index.lock").stat().st_mtime
            return now - locked_at < _SECONDS_UNTIL_LOCK_IS_STALE
        return False

    def shallow(self) -> frozenset[str]:
        """Return the commits at which a shallow clone is cut off."""
        return frozenset(_tail(self.common_dir / "shallow").split())


def repository_of(path: Path) -> Repository | None:
    """Return the nearest repository that holds a path. It is found from the files alone, and so costs no process."""
    for folder in (path, *path.parents):
        git_dir = folder / ".git"
        if os.path.isfile(git_dir):  # in a worktree or a submodule, it names the real folder
            git_dir = folder / _path_named_in(git_dir, prefix="gitdir:")
        if os.path.isfile(git_dir / "HEAD"):
            common_dir = git_dir / _path_named_in(git_dir / "commondir")
            return Repository(
                top=folder, git_dir=Path(os.path.realpath(git_dir)), common_dir=Path(os.path.realpath(common_dir))
            )
    return None


def _path_named_in(file: Path, *, prefix: str = "") -> str:
    """Return the path that one of git's files holds, without any NUL, which no system call would take."""
    return _tail(file).removeprefix(prefix).strip().replace("\0", "")


def _tail(path: Path) -> str:
    """Return the end of a file, or "" if it cannot be read. Neither a huge file nor a named pipe can hold it up."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (OSError, ValueError):
        return ""
    try:
        start = max(os.fstat(descriptor).st_size - _TAIL_BYTES, 0)
        return os.fsdecode(os.pread(descriptor, _TAIL_BYTES, start))
    except OSError:
        return ""
    finally:
        os.close(descriptor)


class Git:
    """Runs git, allowing each call `seconds`. Any method but `ignored` may raise GitError."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.last_outage = 0.0  # when it was last absent or too slow, by the real clock
        self._resting_until: dict[Path, float] = {}  # by git folder

    def run(self, repository: Repository, *arguments: str, lines: Iterable[str] = (), end: str = "\n") -> bytes:
        """Return the output of a git command, whose input is `lines`, each followed by `end`.

        Exit status 1 is plumbing's way to say "none", so it is no error.
        """
        import subprocess  # slow to import, and many commands never run git

        from fusty.system.processes import kill_with_children

        # One repository that hangs must not cost the time limit at every scan.
        if time.monotonic() < self._resting_until.get(repository.git_dir, 0):
            raise self._outage("git ran out of time here a moment ago")
        try:
            process = subprocess.Popen(
                _command(repository, arguments),
                cwd=repository.top,
                env=_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # so that whatever git starts can be killed with it
            )
        except OSError as error:
            raise self._outage(f"git could not be run ({error.strerror})") from None
        with process:
            try:
                given = os.fsencode("".join(line + end for line in lines))
                output, errors = process.communicate(given, timeout=self.seconds)
            except subprocess.TimeoutExpired:
                kill_with_children(process.pid)
                self._resting_until[repository.git_dir] = time.monotonic() + _SECONDS_TO_REST_AFTER_HANG
                raise self._outage(f"git took over {self.seconds:g} seconds") from None
        if process.returncode not in (0, 1):
            last_error = os.fsdecode(errors).strip().rpartition("\n")[2]
            raise GitError(last_error or "git failed")
        return output

    def _outage(self, message: str) -> GitError:
        """Note that git gave no answer at all, and return the error that says so."""
        self.last_outage = time.time()
        return GitError(message)

    def fields(self, repository: Repository, *arguments: str, lines: Iterable[str] = (), end: str = "\n") -> list[str]:
        """Return the output of a command run with `-z`, in which a NUL ends each field."""
        output = self.run(repository, *arguments, lines=lines, end=end)
        return os.fsdecode(output).split("\0")[:-1]

    def resolve(self, repository: Repository, revision: str) -> str | None:
        """Return the id of the commit that a revision names, or None if it names none."""
        output = self.run(repository, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return output.decode().strip() or None

    def head(self, repository: Repository) -> str | None:
        """Return the id of HEAD's commit, or None if there are no commits. Git is run only if the files do not say."""
        if repository.pinned:
            return repository.pinned
        # With reftable, this file names a ref that no file holds, and so git is asked.
        head = _tail(repository.git_dir / "HEAD").strip()
        if head.startswith("ref: refs/") and ".." not in head:
            head = _tail(repository.common_dir / head.removeprefix("ref: ")).strip()
        return head if _OBJECT_ID.fullmatch(head) else self.resolve(repository, "HEAD")

    def reflog(self, repository: Repository, most: int = _MOST_REFLOG_ENTRIES) -> list[ReflogEntry]:
        """Return the latest moves of HEAD, oldest first. There are none without commits, or without a reflog."""
        # Git prints only where each move ended, so one more is read to learn where the oldest began.
        rows = self._reflog_rows(repository, "HEAD", most=most + 1)
        if not rows:
            return []
        old = rows.pop(0)["id"] if len(rows) > most else self._start_of_reflog(repository, length=len(rows))
        moves = []
        for row in rows:
            moves.append(ReflogEntry(old=old, new=row["id"], at=int(row["at"]), action=row["action"]))
            old = row["id"]
        return moves

    def stashes(self, repository: Repository) -> list[str]:
        """Return the commits of the latest stashes, oldest first."""
        return [row["id"] for row in self._reflog_rows(repository, "refs/stash", most=_MOST_REFLOG_ENTRIES)]

    def _reflog_rows(self, repository: Repository, ref: str, *, most: int) -> list[re.Match[str]]:
        """Return the end of a ref's log, oldest first. Only git can read it in both of the formats for refs."""
        walk = ("log", "--walk-reflogs", "--ignore-missing", f"--max-count={most}")
        form = ("-z", "--no-patch", "--no-notes", "--encoding=UTF-8", "--date=unix", "--format=%H %gd %gs")
        printed = self.fields(repository, *walk, *form, ref, "--")
        return [row for field in reversed(printed) if (row := _REFLOG_ROW.fullmatch(field))]

    def _start_of_reflog(self, repository: Repository, *, length: int) -> str:
        """Return where HEAD was before the oldest move in its log, or "" if it was nowhere."""
        with contextlib.suppress(GitError):
            return self.resolve(repository, f"HEAD@{{{length}}}") or ""
        return ""

    def tree(self, repository: Repository, commit: str) -> dict[str, TreeEntry]:
        """Return every file, link and submodule of a commit, by path."""
        entries = {}
        for row in self.fields(repository, "ls-tree", "-rz", "--full-tree", commit):
            details, _, path = row.partition("\t")
            mode, _, type_and_id = details.partition(" ")
            entries[path] = TreeEntry(mode, type_and_id.rpartition(" ")[2])
        return entries

    def index(self, repository: Repository) -> dict[str, IndexEntry]:
        """Return every tracked file, link and submodule, by path."""
        entries = {}
        for row in self.fields(repository, "ls-files", "-z", "-t", "--stage"):
            details, _, path = row.partition("\t")
            tag, mode, object_id, _ = details.split()
            entries[path] = IndexEntry(mode, object_id, is_hidden=tag == "S")
        return entries

    def blobs_present(self, repository: Repository, ids: Collection[str]) -> set[str]:
        """Return those of the blobs that this clone has. A partial clone lacks some, and none is ever fetched."""
        return set(self._blob_ids(repository, ids, most_bytes=sys.maxsize)) if ids else set()

    def contents(self, repository: Repository, names: Iterable[str], most: int) -> dict[str, bytes]:
        """Return the blobs among these object names that exist and are no larger than `most` bytes, by name."""
        ids = self._blob_ids(repository, names, most_bytes=most)
        blobs = self._blobs(repository, list(dict.fromkeys(ids.values())))
        return {name: blobs[object_id] for name, object_id in ids.items()}

    def _blob_ids(self, repository: Repository, names: Iterable[str], *, most_bytes: int) -> dict[str, str]:
        """Return the id of each name that stands for a small enough blob, without reading any."""
        # Git reads one name from each line, so a name with a newline would put the answers out of step.
        asked = [name for name in names if "\n" not in name]
        option = "--batch-check=%(objecttype) %(objectsize) %(objectname)"
        answers = self.run(repository, "cat-file", option, lines=asked).split(b"\n")
        ids = {}
        for name, answer in zip(asked, answers, strict=False):
            blob = re.fullmatch(rb"blob (?P<size>\d+) (?P<id>\w+)", answer)
            if blob and int(blob["size"]) <= most_bytes:
                ids[name] = blob["id"].decode()
        return ids

    def _blobs(self, repository: Repository, ids: Sequence[str]) -> dict[str, bytes]:
        """Return the bytes of blobs that are known to exist, by id."""
        if not ids:
            return {}
        # For each blob, git prints the line "ID TYPE SIZE", then its bytes, and then a newline.
        output = self.run(repository, "cat-file", "--batch", lines=ids)
        blobs = {}
        header_start = 0
        for object_id in ids:
            start = output.index(b"\n", header_start) + 1
            size = int(output[header_start:start].split()[2])
            blobs[object_id] = output[start : start + size]
            header_start = start + size + 1
        return blobs

    def ignored(self, repository: Repository, paths: Iterable[str]) -> set[str]:
        """Return those of the paths that git's rules ignore, tracked or not, or none if git cannot say."""
        try:
            return set(self.fields(repository, "check-ignore", "--no-index", "-z", "--stdin", lines=paths, end="\0"))
        except GitError:
            return set()

    def has_own_commit(self, repository: Repository) -> bool:
        """Whether the person has ever committed here, as opposed to having only cloned it."""
        if any(move.action.startswith("commit") for move in self.reflog(repository)):
            return True
        email = os.fsdecode(self.run(repository, "config", "--get", "user.email")).strip()
        if not email:
            return False
        by_author = ("--fixed-strings", "--regexp-ignore-case", f"--author=<{email}>")
        return bool(self.run(repository, "rev-list", "--all", "-1", *by_author))


def _command(repository: Repository, arguments: Sequence[str]) -> list[str]:
    """Return the command line, with the guards, and with both folders named so that no setting can point elsewhere."""
    guards = [word for guard in _GUARDS for word in ("-c", guard)]
    folders = [f"--git-dir={repository.git_dir}", f"--work-tree={repository.top}"]
    return ["git", "--no-pager", *guards, *folders, *arguments]


def _environment() -> dict[str, str]:
    """Return git's environment. The caller's GIT_ variables are dropped: in a git hook they name another repository."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return inherited | _ENVIRONMENT
