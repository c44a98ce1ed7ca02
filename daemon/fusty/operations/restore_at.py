"""`fusty restore PATH --at WHEN`: finding a file as it once was, in the history or in git."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from difflib import get_close_matches
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.evidence.git import Git, GitError
from fusty.history.changes import Change
from fusty.history.committed import Commit
from fusty.history.entry_diff import changes_in
from fusty.history.timeline import Span, Timeline
from fusty.history.versions import Version
from fusty.model import Root
from fusty.operations.change_log import DEFAULT_DAYS, place_of, scopes_around, timelines
from fusty.operations.changing import Changer
from fusty.reading.reader import MAX_FILE_BYTES
from fusty.store.state import DAY_SECONDS
from fusty.system.locations import resolved
from fusty.text.times import moment_of

_NEAREST = 3
_CHANGE_ID = r"[0-9a-f]{8}"
_EXECUTABLE = "100755"


def draft_restoring_at(changer: Changer, path: Path, when: str) -> Draft:
    """Return a draft that gives a file the bytes that it had at a time, or just before the change with an id."""
    session = changer.session
    place = place_of(session, path)
    assert place is not None
    scopes = scopes_around(session, place)
    with timelines(session, scopes) as found:
        changer.track(scopes)
        pasts = (_Past(timeline, file, session.scanner.git) for file in (place, resolved(place)) for timeline in found)
        past = next((past for past in pasts if past.root), None)
        if past is None:
            cause = "neither fusty nor git has a version of it as a knowledge file"
            raise UsageError(cause, "`fusty log` shows the files that have changed.", path=path)
        moment = moment_of(when, session.now, time_of_day=time.max)
        if moment is None:
            return past.before(when, session.now)
        if date.fromtimestamp(moment) > session.today:
            raise past.refusal(f"{when} is still to come", session.now)
        return past.at(moment)


class _Past:
    """All the versions of one file."""

    def __init__(self, timeline: Timeline, file: Path, git: Git) -> None:
        self._timeline = timeline
        self._file = file
        self._git = git
        self.root: Root | None = None  # None if it never was knowledge in this scope
        self._path = ""
        self._versions = self._read_versions()  # oldest first
        self._name = (timeline.committed.repository.relative(file) or "") if timeline.committed else ""
        self._commits = self._read_commits()  # newest first

    def _read_versions(self) -> list[Version]:
        seen = self._timeline.seen
        if seen is None:
            return []
        for root_id, root in seen.roots.items():
            for path in (os.path.relpath(self._file, root.path), str(self._file)):
                if versions := seen.history.versions_of(root_id, path):
                    self.root = root
                    self._path = path
                    return versions
        return []

    def _read_commits(self) -> list[Commit]:
        committed = self._timeline.committed
        if not committed or not self._name:
            return []
        with contextlib.suppress(GitError):
            commits = committed.commits(name=self._name)
            if self.root is None and self._name in committed.files:
                self.root = committed.files[self._name].root
                self._path = committed.files[self._name].path
            return commits
        return []

    def at(self, moment: float) -> Draft:
        """Return a draft for the file as it was at a moment."""
        version = next((version for version in reversed(self._versions) if version.at <= moment), None)
        commit = next((commit for commit in self._commits if commit.at <= moment), None)
        # Once the daemon has stopped watching, its last version says nothing about what was committed later.
        is_outdated = version and commit and not self._timeline.is_watched and commit.at > self._versions[-1].at
        if version and not is_outdated:
            return self._from_version(version, moment)
        if commit:
            return self._from_commit(commit.id, moment)
        raise self.refusal("no version of it is that old", moment)

    def before(self, change_id: str, now: float) -> Draft:
        """Return a draft for the file as it was just before a change, which may be to another file."""
        own = []
        for change in self._changes(now, thorough=bool(re.fullmatch(_CHANGE_ID, change_id))):
            if change.id == change_id:
                return self._before(change)
            if any(side.file == self._file for side in change.sides):
                own.append(change.id)
        nearest = get_close_matches(change_id, set(own), n=_NEAREST, cutoff=0)
        hint = f"The nearest ids: {', '.join(nearest)}. " if nearest else ""
        remedy = f"{hint}`fusty log` shows the ids, and a time is written 2h, 3d, 2026-03-01 or '2026-03-01 14:30'."
        raise UsageError(f"`{change_id}` is neither a time nor the id of a change", remedy, path=self._file)

    def _before(self, change: Change) -> Draft:
        origin = change.origin
        if origin.base is not None:
            return self._from_commit(origin.base, origin.at)
        made = next((version for version in self._versions if version.at == origin.at), None)
        if made is None:
            return self.at(origin.at)
        parent = next((version for version in self._versions if version.id == made.parent), None)
        if parent is None:
            raise self.refusal("it did not exist before that change", origin.at)
        return self._from_version(parent, origin.at)

    def _changes(self, now: float, *, thorough: bool) -> Iterator[Change]:
        """Yield the changes to this file and then, if `thorough`, the recent ones to the rest of its scope."""
        timeline = self._timeline
        committed = timeline.committed
        recent = now - DEFAULT_DAYS * DAY_SECONDS
        yield from timeline.seen_changes(Span(), self._file)
        if committed:
            with contextlib.suppress(GitError):
                yield from changes_in(committed.step_to_work_tree(committed.head, now))
                yield from (change for step in committed.steps(self._commits) for change in changes_in(step))
        if thorough:
            yield from timeline.seen_changes(Span(recent))
            with contextlib.suppress(GitError):
                yield from timeline.filled_in(Span(recent), [], now)

    def _from_version(self, version: Version, moment: float) -> Draft:
        if not version.digest:
            raise self.refusal("it did not exist then", moment)
        data = self._timeline.seen.history.bytes_of(version) if self._timeline.seen else None
        if data is None:
            raise self.refusal("that version was not kept", moment)
        return self._draft(data, version.mode or None, f"as it was at {_exactly(version.at)}")

    def _from_commit(self, commit: str, moment: float) -> Draft:
        committed = self._timeline.committed
        with contextlib.suppress(GitError):
            entry = self._git.tree(committed.repository, commit).get(self._name) if committed and commit else None
            if not committed or entry is None or not entry.mode.startswith("100"):
                raise self.refusal("it did not exist then", moment)
            for data in self._git.contents(committed.repository, [entry.object_id], MAX_FILE_BYTES).values():
                return self._draft(data, 0o755 if entry.mode == _EXECUTABLE else None, f"as commit {commit[:7]} has it")
        raise self.refusal("git cannot give that version", moment)

    def _draft(self, data: bytes, mode: int | None, source: str) -> Draft:
        assert self.root is not None
        draft = Draft(f"Restore {self._path} {source}")
        draft.overwrite(draft.within(self.root, self._path), data, mode)
        return draft

    def refusal(self, cause: str, moment: float) -> UsageError:
        """Return an error that gives the times, nearest to a moment, at which there is a version to be had."""
        times = {version.at for version in self._versions if version.digest and version.kept}
        oldest = self._versions[0].at if self._versions else math.inf
        for commit in self._commits:
            if commit.at < oldest and any(touch.name == self._name and touch.new for touch in commit.touches):
                times.add(commit.at)
        nearest = sorted(sorted(times, key=lambda at: abs(at - moment))[:_NEAREST])
        listed = ", ".join(dict.fromkeys(f"'{_exactly(at)}'" for at in nearest))
        remedy = f"The nearest versions: {listed}." if nearest else "`fusty log` shows what is known of it."
        return UsageError(cause, remedy, path=self._file)


def _exactly(moment: float) -> str:
    """Return a time that, given to --at, is not before this moment."""
    return f"{datetime.fromtimestamp(math.ceil(moment)):%Y-%m-%d %H:%M:%S}"
