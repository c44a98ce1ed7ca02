"""The changes that the daemon saw in one scope, and which of them somebody has reviewed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fusty.history.changes import Change, FileStep, Origin, Step
from fusty.history.entry_diff import changes_in
from fusty.history.file_text import FileText
from fusty.history.store import History
from fusty.history.versions import Cause, Version

_NO_CHANGE = (Cause.FIRST, Cause.SWITCH)


class SeenChanges:
    """Reads a scope's versions as changes."""

    def __init__(self, history: History, scope_key: str) -> None:
        self.history = history
        self.roots = {tracked.id: tracked.root for tracked in history.roots(scope_key)}

    def versions(self, since: float = 0) -> list[Version]:
        """Return the scope's versions since a time, oldest first."""
        found = [version for root_id in self.roots for version in self.history.versions_since(since, root_id)]
        return sorted(found, key=lambda version: version.id)

    def batches(self, since: float = 0) -> list[list[Version]]:
        """Return the versions that are changes, newest first, with those together that were read in one look."""
        batches: dict[tuple[float, bool], list[Version]] = defaultdict(list)
        for version in self.versions(since):
            # Until it is judged, a version may yet turn out to be a branch switch.
            if version.judged and version.cause not in _NO_CHANGE:
                batches[version.at, version.cause is Cause.FUSTY].append(version)
        return list(batches.values())[::-1]

    def times_of_edits(self, root_ids: Iterable[int], since: float) -> list[float]:
        """Return when anyone but fusty changed these roots, oldest first. It is cheap enough for every scan."""
        sql = "SELECT DISTINCT at FROM versions WHERE root = ? AND at >= ? AND judged AND cause IN (?, ?)"
        found = (self.history.db.column(sql, root_id, since, Cause.EDIT, Cause.GIT) for root_id in root_ids)
        return sorted({at for times in found for at in times})

    def changes_of(self, batch: list[Version]) -> list[Change]:
        """Return the changes that a batch made, in those files of which both versions were kept."""
        first = batch[0]
        origin = Origin(key=repr(first.at), at=first.at, by_fusty=first.cause is Cause.FUSTY)
        return changes_in(Step(origin, [file for version in batch if (file := self.file_step(version))]))

    def file_step(self, version: Version) -> FileStep | None:
        """Return a version beside the one that it replaced, or None if either is not there to compare."""
        root = self.roots[version.root]
        parent = self.history.version(version.parent)
        old = FileText(root, version.path, self.history.bytes_of(parent))
        new = self.history.text_of(root, version)
        has_old = old.exists or not version.parent or (parent is not None and not parent.digest)
        has_new = new.exists or not version.digest
        return FileStep(old, new, version.parent, version.id) if has_old and has_new else None

    def unreviewed(self, since: float = 0) -> Iterator[Change]:
        """Yield each change that nobody has reviewed, newest first. fusty's own were approved when they were made."""
        reviewed = reviewed_ids(self.history)
        for batch in self.batches(since):
            if batch[0].cause is not Cause.FUSTY and not all(version.reviewed for version in batch):
                yield from (change for change in self.changes_of(batch) if change.id not in reviewed)

    def settle(self, times: Iterable[float]) -> None:
        """Mark the batches of these times once all of their changes are reviewed, so that none is compared again."""
        wanted = set(times)
        reviewed = reviewed_ids(self.history)
        for batch in self.batches(min(wanted)) if wanted else ():
            if batch[0].at in wanted and all(change.id in reviewed for change in self.changes_of(batch)):
                for version in batch:
                    self.history.db.run("UPDATE versions SET reviewed = 1 WHERE id = ?", version.id)


def reviewed_ids(history: History) -> set[str]:
    """Return the id of every change that was reviewed by itself."""
    return set(history.db.column("SELECT change FROM reviews"))


def mark_reviewed(history: History, change_ids: Iterable[str], now: float) -> None:
    """Record that the person has seen these changes, and decided about them."""
    with history.db.transaction():
        for change_id in change_ids:
            history.db.run("INSERT OR REPLACE INTO reviews VALUES (?, ?)", change_id, now)
