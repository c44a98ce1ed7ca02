"""Asking git about a repository that is not trusted: plumbing only, with a time limit, running nothing of its own."""

import contextlib
import os
import re
import signal
import time
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from fusty.text.patterns import lazy

_GUARDS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false", "protocol.allow=never")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # for a git too old to know the line above
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_OBJECT_ID = lazy(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_REST_AFTER_HANG = 300


class GitError(Exception):
    """Git is absent, failed or ran out of time. Callers go on with less evidence."""


class Move(Struct, frozen=True):
    """A line of HEAD's reflog."""

    old: str
    new: str
    at: int
    action: str


class Repository(Struct, frozen=True):
    top: Path
    git_dir: Path
    common_dir: Path  # shared by all its worktrees
    pinned: str = ""  # a commit that stands in for HEAD, when `top` holds an export of it

    @property
    def main_checkout(self) -> Path:
        return self.common_dir.parent if self.common_dir.name == ".git" else self.top

    def relative(self, path: str | Path) -> str | None:
        top, text = str(self.top), str(path)
        return text[len(top) + 1 :] if f"{text}/".startswith(f"{top}/") else None

    def busy(self, now: float) -> bool:
        """Whether git is in the middle of rewriting the files."""
        with contextlib.suppress(OSError):
            return now - (self.git_dir / "index.lock").stat().st_mtime < 60
        return False

    def moves(self) -> list[Move]:
        """The latest ones, oldest first."""
        found = re.findall(r"^(\w{40,64}) (\w{40,64}) .*?> (\d+) \S+\t?(.*)", _tail(self.git_dir / "logs/HEAD"), re.M)
        return [Move(old, new, int(at), action) for old, new, at, action in found]

    def stashes(self) -> list[str]:
        return re.findall(r"^\w{40,64} (\w{40,64}) ", _tail(self.common_dir / "logs/refs/stash"), re.M)

    def shallow(self) -> frozenset[str]:
        return frozenset(_tail(self.common_dir / "shallow").split())


def _tail(path: Path, size: int = 32_768) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (OSError, ValueError):
        return ""
    try:
        return os.fsdecode(os.pread(descriptor, size, max(os.fstat(descriptor).st_size - size, 0)))
    except OSError:
        return ""
    finally:
        os.close(descriptor)


def repository_of(path: Path) -> Repository | None:
    """Found from the files alone, so that it costs no process."""
    for folder in (path, *path.parents):
        git_dir = folder / ".git"
        if os.path.isfile(git_dir):
            git_dir = folder / _tail(git_dir).removeprefix("gitdir:").strip().replace("\0", "")
        if os.path.isfile(git_dir / "HEAD"):
            common = git_dir / _tail(git_dir / "commondir").strip().replace("\0", "")
            return Repository(folder, Path(os.path.realpath(git_dir)), Path(os.path.realpath(common)))
    return None


class Git:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._hung: dict[Path, float] = {}

    def run(self, repository: Repository, *arguments: str, lines: Iterable[str] = (), end: str = "\n") -> bytes:
        """Exit status 1 is plumbing's way to say "none", so it is no error."""
        import subprocess

        # One repository that hangs must not cost the time limit at every scan.
        if time.monotonic() < self._hung.get(repository.git_dir, 0):
            raise GitError("git ran out of time here a moment ago")
        options = [word for guard in _GUARDS for word in ("-c", guard)]
        where = [f"--git-dir={repository.git_dir}", f"--work-tree={repository.top}"]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            process = subprocess.Popen(
                ["git", "--no-pager", *options, *where, *arguments],
                cwd=repository.top,
                env=inherited | _ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise GitError(f"git could not be run ({error.strerror})") from None
        with process:
            try:
                output, complaint = process.communicate(os.fsencode("".join(x + end for x in lines)), self.seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                self._hung[repository.git_dir] = time.monotonic() + _REST_AFTER_HANG
                raise GitError(f"git took over {self.seconds:g} seconds") from None
        if process.returncode not in (0, 1):
            raise GitError(os.fsdecode(complaint).strip().rpartition("\n")[2] or "git failed")
        return output

    def fields(self, repository: Repository, *arguments: str, lines: Iterable[str] = (), end: str = "\n") -> list[str]:
        """The output of a command run with `-z`."""
        return os.fsdecode(self.run(repository, *arguments, lines=lines, end=end)).split("\0")[:-1]

    def resolve(self, repository: Repository, revision: str) -> str | None:
        output = self.run(repository, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return output.decode().strip() or None

    def head(self, repository: Repository) -> str | None:
        """None in a repository with no commits."""
        if repository.pinned:
            return repository.pinned
        value = _tail(repository.git_dir / "HEAD").strip()
        if value.startswith("ref: refs/") and ".." not in value:
            value = _tail(repository.common_dir / value[5:]).strip()
        return value if _OBJECT_ID.fullmatch(value) else self.resolve(repository, "HEAD")

    def tree(self, repository: Repository, commit: str) -> dict[str, tuple[str, str]]:
        """Each path's mode and object id."""
        rows = (row.partition("\t") for row in self.fields(repository, "ls-tree", "-rz", "--full-tree", commit))
        return {path: (details[:6], details.rpartition(" ")[2]) for details, _, path in rows}

    def contents(self, repository: Repository, names: Iterable[str], most: int) -> dict[str, bytes]:
        """The blobs among these object names that exist and are no larger than `most` bytes."""
        names = [name for name in names if "\n" not in name]
        check = "--batch-check=%(objecttype) %(objectsize) %(objectname)"
        answers = self.run(repository, "cat-file", check, lines=names).split(b"\n")
        matches = zip(names, (re.fullmatch(rb"blob (\d+) (\w+)", answer) for answer in answers), strict=False)
        ids = {name: match[2].decode() for name, match in matches if match and int(match[1]) <= most}
        wanted = list(dict.fromkeys(ids.values()))
        output, blobs, at = (self.run(repository, "cat-file", "--batch", lines=wanted) if wanted else b"", {}, 0)
        for object_id in wanted:
            start = output.index(b"\n", at) + 1
            at = start + int(output[at:start].split()[2]) + 1
            blobs[object_id] = output[start : at - 1]
        return {name: blobs[object_id] for name, object_id in ids.items()}

    def ignored(self, repository: Repository, paths: Iterable[str]) -> set[str]:
        try:
            return set(self.fields(repository, "check-ignore", "--no-index", "-z", "--stdin", lines=paths, end="\0"))
        except GitError:
            return set()

    def has_own_commit(self, repository: Repository) -> bool:
        """Whether the person has ever committed here, as opposed to having only cloned it."""
        if any(move.action.startswith("commit") for move in repository.moves()):
            return True
        email = os.fsdecode(self.run(repository, "config", "--get", "user.email")).strip()
        search = ("--all", "-1", "--fixed-strings", "--regexp-ignore-case", f"--author=<{email}>")
        return bool(email and self.run(repository, "rev-list", *search))
