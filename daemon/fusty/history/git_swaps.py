"""Telling what git did to a root's files from what a person or an agent did, and whether git holds removed text.

Git swapped text out if HEAD no longer has it, git holds it somewhere else, and none of the person's own commits took
it away. Text that HEAD has is swapped out only by a merge or the like, a sparse checkout, or a checkout of one file.
"""

import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from fusty.evidence.git import Git, GitError, ReflogEntry, Repository, repository_of
from fusty.history.git_copies import GitCopies, Said
from fusty.history.versions import Cause, RootState
from fusty.model import Root
from fusty.scan import Scan
from fusty.system.locations import resolved

_OPERATION_FILES = ("MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "rebase-merge", "rebase-apply", "sequencer")
_OPERATION_HEADS = ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^")
_AUTOSTASH_FILES = ("rebase-merge/autostash", "rebase-apply/autostash")
_RECENT_MOVES = 100
_RECENT_STASHES = 10
_RECENT_REFS = 100
# The times of files come from a coarser clock than `time.time`.
_FILE_CLOCK_SECONDS = 0.02


def state_of(root: Root, scan: Scan) -> RootState:
    """Return where a root's repository stands, as of the start of a scan."""
    surroundings = scan.finder.surroundings
    state = RootState(root, at=scan.started - _FILE_CLOCK_SECONDS, managed=scan.managed_in(root))
    with contextlib.suppress(OSError):
        state = replace(state, device=root.path.stat().st_dev)
    repository = surroundings.repository(root.path)
    if repository is None:
        return state
    with contextlib.suppress(GitError):
        state = replace(state, head=surroundings.git.head(repository) or "")
        if _is_in_operation(repository):
            heads = GitCopies(surroundings.git, repository, ()).commits(_OPERATION_HEADS)
            state = replace(state, merging=tuple(heads))
    return state


def may_be_halfway(repository: Repository, scan: Scan) -> bool:
    """Whether git is rewriting files now, or was during the scan, which may then have seen only some of that."""
    now = time.time()
    return repository.is_busy(now) or scan.started <= _index_time(repository) <= now


def _is_in_operation(repository: Repository) -> bool:
    return any(os.path.lexists(repository.git_dir / name) for name in _OPERATION_FILES)


def _index_time(repository: Repository) -> float:
    with contextlib.suppress(OSError):
        return (repository.git_dir / "index").stat().st_mtime
    return 0


class GitActivity:
    """What one repository has done to some of its files since a root was last looked at. It may raise GitError."""

    def __init__(self, git: Git, repository: Repository, paths: Collection[str], before: RootState) -> None:
        self._git = git
        self._repository = repository
        self._paths = paths
        self._before = before
        self._copies = GitCopies(git, repository, paths)

    @cached_property
    def has_acted(self) -> bool:
        """Whether git may have touched the files at all. Most edits end here, with no process started."""
        has_moved = (self._git.head(self._repository) or "") != self._before.head
        return has_moved or _index_time(self._repository) >= self._before.at or self._is_put_away

    def cause_of(self, path: str, now_says: Said) -> Cause:
        """Return whether git wrote a file as it is now, and to what end."""
        if self._is_hidden(path, now_says):
            return Cause.SWITCH
        if self._is_merging and self._is_as_staged(path, now_says):
            return Cause.SWITCH
        if self._copies.copies(self._head, path) == [now_says]:
            return self._cause_of_clean(path)
        if now_says is not None and now_says in self._copies.copies(self._stashes, path):
            return Cause.SWITCH
        return Cause.EDIT

    def swapped_out(self, path: str, now_says: Said) -> frozenset[int]:
        """Return the lines that git may have taken out of a file, and can give back."""
        is_as_staged = self._is_as_staged(path, now_says)
        holders = self._stashes
        if is_as_staged or self._is_merging or self._has_switched or self._is_hidden(path, now_says):
            holders = self._all_commits
        held = self._copies.held(holders, path) - self._committed_away(path)
        is_from_elsewhere = now_says is not None and now_says in self._copies.copies(holders, path)
        if self._is_hidden(path, now_says) or (is_as_staged and (self._is_merging or is_from_elsewhere)):
            return held
        return held - self._copies.held(self._head, path)

    def holds(self, path: str, fingerprints: Collection[int]) -> bool:
        """Whether each of these lines of a file is in a commit or a stash."""
        if self._copies.held(self._head, path).issuperset(fingerprints):
            return True
        return (self._at_head | self._copies.held(self._all_commits, path)).issuperset(fingerprints)

    @cached_property
    def _at_head(self) -> frozenset[int]:
        """What HEAD has in any of the files. Text that has since been moved to another is still there."""
        return frozenset().union(*(self._copies.held(self._head, path) for path in self._paths))

    def _cause_of_clean(self, path: str) -> Cause:
        """Return what made a file the same as in HEAD: the last run of moves that changed it, if any did."""
        for moves in reversed(self._runs):
            before, after = self._ends_of(moves)
            if self._copies.copies(before[:1], path) != self._copies.copies(after, path):
                return _cause_of_move(moves[-1])
        if self._before.merging or (self._has_switched and not self._runs):
            return Cause.SWITCH
        return Cause.EDIT

    def _committed_away(self, path: str) -> frozenset[int]:
        """Return the lines that the person's own commits have removed from a file."""
        removed: frozenset[int] = frozenset()
        for moves in self._runs:
            if _cause_of_move(moves[0]) is Cause.EDIT:
                before, after = self._ends_of(moves)
                removed |= self._copies.held(before, path) - self._copies.held(after, path)
        return removed

    def _ends_of(self, moves: list[ReflogEntry]) -> tuple[list[str], list[str]]:
        """Return the commits that some moves left, and the one at which they ended, where git still has them."""
        left = [move.old for move in moves if move.old in self._visited]
        return left, [moves[-1].new] if moves[-1].new in self._visited else []

    def _is_hidden(self, path: str, now_says: Said) -> bool:
        """Whether a file is absent because of a sparse checkout, or because its submodule is not checked out."""
        entry = self._copies.index.get(path)
        return now_says is None and (self._is_put_away or (entry is not None and entry.is_sparse))

    def _is_as_staged(self, path: str, now_says: Said) -> bool:
        """Whether a file is as the index has it, or is being merged, in which case either side may be dropped."""
        entry = self._copies.index.get(path)
        return (entry is not None and entry.is_unmerged) or self._copies.staged.get(path) == now_says

    @cached_property
    def _is_put_away(self) -> bool:
        return not os.path.lexists(self._repository.top / ".git")

    @cached_property
    def _is_merging(self) -> bool:
        return _is_in_operation(self._repository)

    @cached_property
    def _has_switched(self) -> bool:
        """Whether HEAD has moved other than by the person's own commits, or a merge or the like has ended."""
        if self._runs:
            return bool(self._before.merging) or any(_cause_of_move(run[0]) is not Cause.EDIT for run in self._runs)
        return bool(self._before.merging) or self._head != [self._before.head]

    @cached_property
    def _head(self) -> list[str]:
        head = self._git.head(self._repository)
        return [head] if head else []

    @cached_property
    def _reflog(self) -> list[ReflogEntry]:
        return self._git.reflog(self._repository, most=_RECENT_MOVES)

    @cached_property
    def _runs(self) -> list[list[ReflogEntry]]:
        """The moves of HEAD since the last look, oldest first, with neighbours of one kind taken together."""
        moves: list[ReflogEntry] = []
        for move in reversed(self._reflog):
            if move.new == self._before.head and move.at <= self._before.at + 1:
                break
            moves.append(move)
        return [list(run) for _, run in groupby(reversed(moves), _cause_of_move)]

    @cached_property
    def _visited(self) -> list[str]:
        """The commits at which HEAD has lately been, newest first."""
        return self._copies.commits(name for move in reversed(self._reflog) for name in (move.new, move.old))

    @cached_property
    def _stashes(self) -> list[str]:
        """The latest stashes, newest first, each with its untracked files, and any that a merge or rebase made."""
        names = ["MERGE_AUTOSTASH"]
        for name in _AUTOSTASH_FILES:
            file = self._repository.git_dir / name
            if file.is_file():
                names.append(file.read_text(errors="replace").strip())
        for stash in reversed(self._git.stashes(self._repository)[-_RECENT_STASHES:]):
            names += [stash, f"{stash}^3"]
        return self._copies.commits(names)

    @cached_property
    def _all_commits(self) -> list[str]:
        """Every commit in which removed text is sought, the likeliest first."""
        newest_refs = ("for-each-ref", f"--count={_RECENT_REFS}", "--sort=-committerdate", "--format=%(objectname)")
        refs = self._git.run(self._repository, *newest_refs).decode().split()
        likeliest = [self._before.head, *self._head, *self._before.merging, *self._stashes[:2]]
        others = [*_OPERATION_HEADS, "ORIG_HEAD", "FETCH_HEAD", *self._stashes, *self._visited, *refs]
        return self._copies.commits([*likeliest, *others])


def _cause_of_move(move: ReflogEntry) -> Cause:
    """Return what a move of HEAD makes of the files that it changes. The person's own commit only records an edit."""
    command = move.action.partition(":")[0]
    if command.startswith("commit"):
        return Cause.EDIT if command in ("commit", "commit (amend)", "commit (initial)") else Cause.GIT
    is_switch = command.startswith(("checkout", "reset", "rebase")) or "(" in command
    return Cause.SWITCH if is_switch else Cause.GIT


def activity_by_file(
    git: Git, root: Root, paths: Iterable[str], before: RootState
) -> Iterator[tuple[str, GitActivity, str]]:
    """Yield each of a root's files that is in a repository, with that repository's activity and git's name for it."""
    names: dict[Repository, dict[str, str]] = defaultdict(dict)
    real_folder = cache(resolved)
    holder_of = cache(_holder_of)
    for path in paths:
        file = os.path.join(root.path, path)
        if os.path.islink(file) and os.path.exists(file):
            file = os.path.realpath(file)
        folder = real_folder(os.path.dirname(file))
        repository = holder_of(folder)
        if repository and (name := repository.relative(f"{folder}/{os.path.basename(file)}")):
            names[repository][path] = name
    for repository, named in names.items():
        activity = GitActivity(git, repository, set(named.values()), before)
        for path, name in named.items():
            yield path, activity, name


def _holder_of(folder: Path) -> Repository | None:
    """Return the repository that a folder belongs to. That may be a submodule which is not checked out."""
    repository = repository_of(folder)
    if repository is None:
        return None
    for parent in (folder, *folder.parents):
        name = repository.relative(parent)
        if not name:
            break
        git_dir = repository.git_dir / "modules" / name
        if (git_dir / "HEAD").is_file():
            return Repository(top=parent, git_dir=git_dir, common_dir=git_dir)
    return repository
