"""Comparing each new version with the one before it: what made it, and what it removed."""

import contextlib
import os
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from fusty.checks.registry import Tag, has_tag
from fusty.edits.own_changes import key_of
from fusty.evidence.git import GitError
from fusty.history import explaining
from fusty.history.file_text import FileText, characters_in, fingerprints_of
from fusty.history.git_swaps import GitActivity, activity_by_file
from fusty.history.removals import Fate, Removal, removal_between
from fusty.history.store import History
from fusty.history.versions import Cause, TrackedRoot, Version
from fusty.model import short_id
from fusty.scan import Scan
from fusty.store.state import State


class Comparison(Struct):
    """A version beside the one that it replaced."""

    version: Version
    old: FileText
    new: FileText
    new_lines: list[str]
    removal: Removal | None


class Comparer:
    """Judges the new versions of one scope. It stores nothing."""

    def __init__(self, history: History, state: State, scan: Scan) -> None:
        self._history = history
        self._state = state
        self._scan = scan
        self._used: set[tuple[int, str, float]] = set()  # the announcements that now explain a version

    def compare(self, tracked: TrackedRoot, versions: Sequence[Version]) -> list[Comparison]:
        """Settle the cause of each of a root's versions, and return what each added and removed."""
        comparisons = [self._compare(tracked, version) for version in versions]
        self.consult_git(tracked, [item for item in comparisons if item.version.cause is Cause.EDIT])
        in_new_files = {item.version.path: item.version.written for item in comparisons if not item.old.exists}
        explaining.share_out([item.removal for item in comparisons if item.removal], in_new_files)
        return comparisons

    def _compare(self, tracked: TrackedRoot, version: Version) -> Comparison:
        root = tracked.root
        parent = self._history.version(version.parent) if version.parent else None
        old = FileText(root, version.path, self._history.bytes_of(parent))
        new = self._history.text_of(root, version)
        if version.digest and not new.exists:  # there was no room for it, and that is no reason to think it gone
            data = self._scan.finder.surroundings.reader(root).read(version.path)
            new = old if data is None else FileText(root, version.path, data)
        new_lines = new.lines_not_in(old)
        version.written = sum(map(characters_in, new_lines))
        announced = self._announced_at(tracked, version, parent)
        if announced and self._use(announced, version):
            version.cause = Cause.FUSTY
            version.own_change = announced
        comparison = Comparison(version, old, new, new_lines, removal_between(old, new))
        if comparison.removal and parent:
            self._describe(comparison.removal, comparison, tracked, parent)
        return comparison

    def _announced_at(self, tracked: TrackedRoot, version: Version, parent: Version | None) -> float | None:
        """Return when fusty said that it would write just this version, if it did."""
        if not self._has_own_changes:
            return None
        key = key_of(tracked.root.absolute(version.path), parent.digest if parent else "", version.digest)
        return self._state.marked_at("own-change", key)

    def _use(self, announced: float, version: Version) -> bool:
        """Put a version down to an announced write, and return whether it is the first."""
        use = (version.root, version.path, announced)
        is_first = use not in self._used and not self._history.has_used(version, announced)
        self._used.add(use)
        return is_first

    @cached_property
    def _has_own_changes(self) -> bool:
        return bool(self._state.marks("own-change"))

    def _describe(self, removal: Removal, comparison: Comparison, tracked: TrackedRoot, parent: Version) -> None:
        """Give a removal its place in the history, and any excuse that is plain at once."""
        version = comparison.version
        removal.id = short_id(tracked.scope, version.path, str(version.id), str(version.at))
        removal.root = tracked.id
        removal.at = version.at
        removal.source = parent.id
        removal.version = version.id
        removal.looked_at = tracked.state.at
        removal.rootless = not os.path.lexists(tracked.root.path)
        if (tracked.root.name, version.path) in self._oversized:
            removal.trimmed = explaining.is_trimming(removal, comparison.old, comparison.new)
        if version.cause is Cause.FUSTY:
            removal.excuse = "fusty"
        elif version.path.startswith((*tracked.state.managed, *self._scan.managed_in(tracked.root))):
            removal.excuse = "managed"
        elif not removal.excuse and explaining.could_be_stub(removal):
            is_stub = self._history.files_that_had(tracked.id, parent.digest) >= explaining.LEAST_STUBS
            removal.excuse = "stub" if is_stub else ""

    @cached_property
    def _oversized(self) -> set[tuple[str, str]]:
        """The files that were too big at the last look, each as its root's name and its path."""
        findings = self._state.findings(self._scan.scope.key)
        return {(finding.root_name, finding.path) for finding in findings if has_tag(finding.check, Tag.FILE_SIZE)}

    def consult_git(self, tracked: TrackedRoot, comparisons: Sequence[Comparison]) -> None:
        """Find out which of these versions git wrote, and excuse the text that it swapped out."""
        by_path: dict[str, list[Comparison]] = {}
        for item in comparisons:
            by_path.setdefault(item.version.path, []).append(item)
        git = self._scan.finder.surroundings.git
        for path, activity, name in activity_by_file(git, tracked.root, by_path, tracked.state):
            with contextlib.suppress(GitError):
                if activity.has_acted:
                    _explain(by_path[path], activity, name)


def _explain(comparisons: list[Comparison], activity: GitActivity, name: str) -> None:
    """Apply what git did to the new versions of one file. There are several only if git was busy meanwhile."""
    newest = comparisons[-1].new
    now_says = fingerprints_of(newest.lines) if newest.exists else None
    cause = activity.cause_of(name, now_says)
    for item in comparisons:
        item.version.cause = cause
        removal = item.removal
        if removal is None or removal.excuse:
            continue
        swapped = activity.swapped_out(name, now_says)
        if all(line.fingerprint in swapped for line in removal.lost):
            removal.excuse = "git"
            removal.committed = True
            item.version.cause = Cause.SWITCH if cause is Cause.EDIT else cause
        else:
            removal.strike(swapped, Fate.MOVED)
