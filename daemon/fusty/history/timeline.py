"""One scope's changes from both sources: what the daemon saw, and git for the days before it, with none told twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from fusty.history.changes import Change
from fusty.history.committed import Commit, Committed, Touch
from fusty.history.entry_diff import changes_in
from fusty.history.seen_changes import SeenChanges
from fusty.history.versions import Cause, Version

# A line that joined a file ("+") or left it ("-"). With no line, the file's entries were put in another order.
_Mark = tuple[Path, str, str]


class Span(Struct, frozen=True):
    """Where a log begins: at a time, or after a commit."""

    since: float = 0
    commit: str = ""
    blobs: dict[Path, str] = {}  # what that commit holds


class Timeline(Struct, frozen=True, kw_only=True):
    """What is known of a scope's past. Either source may be missing."""

    seen: SeenChanges | None
    committed: Committed | None
    is_watched: bool

    def seen_changes(self, span: Span, within: Path | None = None) -> list[Change]:
        """Return what the daemon saw, newest first. With a path, only of the steps that touched something under it."""
        seen = self.seen
        if seen is None:
            return []
        already_there = _ids_up_to_commit(seen, span)
        changes = []
        for batch in seen.batches(span.since):
            if within is None or any(_file_of(seen, version).is_relative_to(within) for version in batch):
                found = seen.changes_of(batch)
                changes += [change for change in found if not _is_from(change, batch, already_there)]
        return changes

    def filled_in(self, span: Span, seen: Iterable[Change], now: float, within: Path | None = None) -> list[Change]:
        """Return the changes that only git knows of, newest first. Raises GitError."""
        committed = self.committed
        if committed is None:
            return []
        commits = committed.commits(since=span.since, after=span.commit, name=_name_of_file(committed, within))
        if self.seen and self.is_watched:
            _leave_to_the_daemon(commits, committed, self.seen)
        changes = []
        if not self.is_watched:
            uncommitted = committed.step_to_work_tree(committed.head, now)
            changes += changes_in(uncommitted) if span.commit or uncommitted.origin.at >= span.since else []
        changes += [change for step in committed.steps(commits) for change in changes_in(step)]
        told = {mark for change in seen for mark in _marks(change)}
        return [change for change in changes if not told or not told.issuperset(_marks(change))]


def _name_of_file(committed: Committed, within: Path | None) -> str:
    return (committed.repository.relative(within) or "") if within else ""


def _file_of(seen: SeenChanges, version: Version) -> Path:
    return seen.roots[version.root].absolute(version.path)


def _is_from(change: Change, batch: list[Version], version_ids: set[int]) -> bool:
    if not version_ids:
        return False
    if change.after:
        return change.after.version in version_ids
    return any(version.parent == change.place.version and version.id in version_ids for version in batch)


def _ids_up_to_commit(seen: SeenChanges, span: Span) -> set[int]:
    """Return the versions that the span's commit already holds, though the daemon read them only after it was made."""
    by_file = defaultdict(list)
    for version in seen.versions(span.since) if span.commit else ():
        by_file[_file_of(seen, version)].append(version)
    ids: set[int] = set()
    for file, versions in by_file.items():
        blob = span.blobs.get(file)
        digests = [version.digest for version in versions]
        earlier = seen.history.version(versions[0].parent)
        if blob in digests and not (earlier and earlier.digest == blob):
            ids.update(version.id for version in versions[: digests.index(blob) + 1])
    return ids


def _leave_to_the_daemon(commits: list[Commit], committed: Committed, seen: SeenChanges) -> None:
    """Take out of the commits all that came after the daemon's oldest version of each file."""
    versions = seen.versions()
    if not versions:
        return
    oldest = {_file_of(seen, version): version for version in reversed(versions)}
    by_name: dict[str, list[tuple[Commit, Touch]]] = defaultdict(list)
    for commit in commits:
        for touch in commit.touches:
            by_name[touch.name].append((commit, touch))
        commit.touches = []
    for name, touches in sorted(by_name.items()):
        first = oldest.get(committed.repository.top / name)
        if first and (first.cause is Cause.FIRST or first.parent):
            earlier = _leading_to(first.digest, [(commit, touch) for commit, touch in touches if commit.at <= first.at])
        else:
            earlier = [(commit, touch) for commit, touch in touches if commit.at <= versions[0].at]
        for commit, touch in earlier:
            commit.touches.append(touch)


def _leading_to(digest: str, touches: list[tuple[Commit, Touch]]) -> list[tuple[Commit, Touch]]:
    """Return the commits up to a version. A date does not tell, since an old commit may have been pulled only later."""
    for index, (_, touch) in enumerate(touches):
        if touch.new == digest:
            return touches[index:]
        if touch.old == digest:
            return touches[index + 1 :]
    return touches


def _marks(change: Change) -> Iterator[_Mark]:
    before = {(change.before.file, line) for line in change.before.lines if line} if change.before else set()
    after = {(change.after.file, line) for line in change.after.lines if line} if change.after else set()
    yield from ((file, "-", line) for file, line in before - after)
    yield from ((file, "+", line) for file, line in after - before)
    if before == after:
        yield (change.place.file, "", "")
