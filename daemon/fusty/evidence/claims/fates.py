"""What became of a file or folder that the work tree no longer has."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from posixpath import basename, dirname, join

from msgspec import Struct

from fusty.evidence.claims.checkout import Breakage, Checkout, breakage_of
from fusty.evidence.commits import Commit, Renames
from fusty.model import digest_of

_LONGEST_CHAIN = 20
_MOST_NEW_FILES = 500
_EMPTY_FILE = digest_of(b"")


class Fate(Struct, frozen=True):
    """The change that took a path away, and where it went. Paths are from the top of the repository."""

    breakage: Breakage
    new_name: str = ""  # if that change renamed it
    present_name: str = ""  # after any later renames, if that exists

    @property
    def story(self) -> str:
        """What became of the path, as the end of a sentence."""
        if not self.new_name:
            return f"deleted {self.breakage.when}"
        renamed = f'renamed to "{self.new_name}" {self.breakage.when}'
        if not self.present_name:
            return f"{renamed}, and that is gone too"
        return renamed if self.present_name == self.new_name else f'{renamed}, and is now "{self.present_name}"'


class Fates:
    """Follows paths through a repository's commits and its uncommitted changes."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._history = checkout.history

    def is_gone(self, path: str) -> bool:
        """Whether git has or had a path, and it has since been taken away."""
        if self._checkout.has(path) or self._history.submodule_of(path):
            return False
        if self._history.is_at_head(path):
            return not self._checkout.repository.is_sparse()
        return bool(self._history.paths_under(path))

    def commit_that_removed(self, path: str) -> Commit | None:
        """Return the last commit to touch a path that HEAD does not have, or None if HEAD has it or none did."""
        files = self._history.paths_under(path)
        if not files or self._history.is_at_head(path):
            return None
        return self._history.commits[min(self._history.positions_by_path[file][0] for file in files)]

    def of(self, paths: Collection[str]) -> dict[str, Fate]:
        """Return the fate of each of some paths that are gone. One that git now ignores is made at run time."""
        if not paths:
            return {}
        checkout = self._checkout
        as_file_and_folder = [path + ending for path in paths for ending in ("", "/")]
        ignored = {path.rstrip("/") for path in checkout.git.ignored(checkout.repository, as_file_and_folder)}
        wanted = [path for path in paths if path not in ignored]
        first_steps = self._next_names(wanted)
        # All the chains are followed together, so that git is asked once for each step and not for each path.
        ends = dict(first_steps)
        for _ in range(_LONGEST_CHAIN):
            steps = self._next_names([name for name in ends.values() if name and self.is_gone(name)])
            if not steps:
                break
            ends = {path: steps.get(name, name) for path, name in ends.items()}
        fates = {}
        for path in wanted:
            commit = self.commit_that_removed(path)
            present_name = ends[path] if ends[path] and checkout.has(ends[path]) else ""
            fates[path] = Fate(breakage_of(commit) if commit else Breakage(), first_steps[path], present_name)
        return fates

    def _next_names(self, paths: Collection[str]) -> dict[str, str]:
        """Return what each path was renamed to when it went, or "" for one that was deleted."""
        commits = {path: self.commit_that_removed(path) for path in paths}
        renames = self._checkout.histories.renames(self._history, {commit.id for commit in commits.values() if commit})
        removals = {commit.id: commit for commit in commits.values() if commit}
        moves = {key: self._with_rewritten(commit, renames.get(key, {})) for key, commit in removals.items()}
        names = {}
        for path, commit in commits.items():
            if commit:
                names[path] = self._committed_name(path, commit, moves[commit.id])
            else:
                files = self._history.at_head_under(path)
                names[path] = _new_name(path, files, self._uncommitted_renames(files))
            if self._was_a_folder_before(names[path], path):
                names[path] = ""
        return names

    def _with_rewritten(self, commit: Commit, renamed: Renames) -> Renames:
        """Return a commit's renames, and the files that moved with their folder but are too changed for git."""
        new_folders = defaultdict(set)
        for old, new in renamed.items():
            if dirname(old) and basename(old) == basename(new):
                new_folders[dirname(old)].add(dirname(new))
        position = self._history.position_of(commit)
        positions = self._history.positions_by_path
        added = {file for file in commit.paths if positions[file][-1] == position} - set(renamed.values())
        moves = dict(renamed)
        for file in commit.paths:
            namesakes = [join(folder, basename(file)) for folder in new_folders.get(dirname(file), ())]
            is_removed = positions[file][0] == position and file not in self._history.tree
            if is_removed and len(namesakes) == 1 and namesakes[0] in added:
                moves.setdefault(file, namesakes[0])
        return moves

    def _committed_name(self, path: str, commit: Commit, renamed: Renames) -> str:
        """Return what a commit renamed a path to. git pairs any two empty files, so one counts only with its folder."""
        new_name = _new_name(path, commit.paths, renamed)
        if self._history.tree.get(new_name) != _EMPTY_FILE:
            return new_name
        new_folder = _new_name(dirname(path), commit.paths, renamed)
        return new_name if new_name == f"{new_folder}/{basename(path)}" else ""

    def commits_since_removal(self, path: str) -> int:
        """Return how many commits came after the one that removed a path, or -1 if its removal is not committed."""
        commit = self.commit_that_removed(path)
        return self._history.position_of(commit) if commit else -1

    def _was_a_folder_before(self, new_name: str, old_name: str) -> bool:
        """Whether a folder's files went into one that was there already. That is a merge, and no new name."""
        history = self._history
        if not new_name or new_name in history.positions_by_path:
            return False
        removal = self.commits_since_removal(old_name)
        return any(history.positions_by_path[file][-1] > removal for file in history.paths_under(new_name))

    def _uncommitted_renames(self, files: Collection[str]) -> Renames:
        """Return, for each missing file, the one new file that has its bytes or, failing that, its name."""
        renames = {}
        for file in files:
            candidates = self._new_files.get(self._history.tree[file]) or self._new_files.get(basename(file), [])
            same_name = [candidate for candidate in candidates if basename(candidate) == basename(file)]
            if len(same_name or candidates) == 1:
                renames[file] = (same_name or candidates)[0]
        return renames

    @cached_property
    def _new_files(self) -> dict[str, list[str]]:
        """The files that HEAD lacks and git does not ignore, each under its digest and under its name."""
        checkout = self._checkout
        listed = checkout.git.fields(
            checkout.repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard"
        )
        found = defaultdict(list)
        for path in [path for path in listed if path not in self._history.tree][:_MOST_NEW_FILES]:
            if data := checkout.read_unwatched(path):
                found[basename(path)].append(path)
                found[digest_of(data)].append(path)
        return found


def _new_name(path: str, changed: Collection[str], renamed: Renames) -> str:
    """Return what a change renamed a file or folder to, or "". A folder counts only if all its files moved together."""
    if path in renamed:
        return renamed[path]
    folders = set()
    for file in changed:
        if file.startswith(f"{path}/"):
            ending = file.removeprefix(path)
            new_file = renamed.get(file, "")
            if not new_file.endswith(ending):
                return ""
            folders.add(new_file.removesuffix(ending))
    return folders.pop() if len(folders) == 1 else ""
