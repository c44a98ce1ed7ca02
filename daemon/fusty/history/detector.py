"""Reading the history for losses: after each scan, raise, extend or withdraw each root's alarms."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from msgspec import Struct

from fusty.evidence.git import GitError
from fusty.history import explaining, losses
from fusty.history.alarm import alarm_for
from fusty.history.comparing import Comparer, Comparison
from fusty.history.file_text import FileText, lines_of
from fusty.history.git_swaps import activity_by_file, may_be_halfway, state_of
from fusty.history.nearby import written_nearby
from fusty.history.new_text import NewText
from fusty.history.removals import Fate, Removal
from fusty.history.store import History, Judgement
from fusty.history.versions import Cause, TrackedRoot, Version
from fusty.model import Finding
from fusty.projects.scopes import is_personal
from fusty.scan import Scan
from fusty.settings.layers import Layered
from fusty.store.state import State

# An editor's save and a checkout both leave files briefly absent, so one look proves nothing.
SECOND_LOOK = 0.6
_MOST_ORIGINS = 50
_SIDE_FILE_OPENING = 3  # lines


class Tracked(Struct):
    """What reading the history found, and when it should be read again."""

    findings: list[Finding] = []
    unsure: bool = False  # look again in a moment
    recent: bool = False  # the text may still turn up where no watch would see it
    faulted: bool = False  # the new versions could not be kept


class LossDetector:
    """Judges one scope's new versions. `own` is the person's settings, since a repository has no say in the alarm.

    It works outside any transaction, and stores its judgement at the end.
    """

    def __init__(self, history: History, state: State, scan: Scan, own: Layered, now: float) -> None:
        self._history = history
        self._scan = scan
        self._own = own
        self._now = now
        self._comparer = Comparer(history, state, scan)
        self._result = Tracked()
        self._judgement = Judgement(alarms_before=history.alarms(scan.scope.key))
        self._old_texts: dict[int, FileText] = {}  # by the version's id
        self._root = cache(history.root)

    def run(self, roots: Sequence[TrackedRoot]) -> Tracked:
        """Bring the removals of these roots up to date, and return the scope's alarms."""
        compared = {tracked.id: self._compare(tracked) for tracked in roots}
        new_text = NewText([line for items in compared.values() for item in items for line in item.new_lines])
        for tracked in roots:
            self._settle(tracked, compared[tracked.id], new_text)
        if not self._history.save_judgement(self._scan.scope.key, self._judgement):
            self._result.unsure = True
        for tracked in self._history.roots(self._scan.scope.key):
            self._report(tracked)
        return self._result

    def _compare(self, tracked: TrackedRoot) -> list[Comparison]:
        """Judge a root's new versions, unless git is still at work on them."""
        versions = self._history.unjudged(tracked.id)
        repository = self._scan.finder.surroundings.repository(tracked.root.path)
        if repository and may_be_halfway(repository, self._scan):
            self._result.unsure |= bool(versions)
            return []
        comparisons = self._comparer.compare(tracked, versions)
        self._judgement.versions += versions
        state = state_of(tracked.root, self._scan)
        before = tracked.state
        if versions or (state.head, state.merging, state.managed) != (before.head, before.merging, before.managed):
            self._judgement.roots.append(TrackedRoot(tracked.id, tracked.scope, state))
        return comparisons

    def _settle(self, tracked: TrackedRoot, comparisons: list[Comparison], new_text: NewText) -> None:
        """Strike what has turned up from a root's removals, add the new ones, and decide on its alarms."""
        earlier = self._earlier_removals(tracked, comparisons)
        alarm_sizes = _alarm_sizes(earlier)
        for removal in earlier:
            removal.strike(new_text.fingerprints, Fate.MOVED)
        fresh = []
        for item in comparisons:
            if item.removal:
                self._old_texts[item.removal.source] = item.old
                item.removal.seek_in(new_text, item.old)
                fresh.append(item.removal)
        young = [removal for removal in earlier if removal.loss and self._is_recent(removal)]
        removals = [*earlier, *fresh]
        if young:
            self._search(tracked, young, thorough=False)
        removals = self._look_for_losses(tracked, removals, fresh)
        _withdraw_alarms(removals, alarm_sizes)
        self._judgement.removals += removals

    def _just_judged(self, tracked: TrackedRoot) -> list[Version]:
        """Return the versions of a root that this run has judged, which the history does not know yet."""
        return [version for version in self._judgement.versions if version.root == tracked.id]

    def _earlier_removals(self, tracked: TrackedRoot, comparisons: list[Comparison]) -> list[Removal]:
        """Return the stored removals that are recent or open, or whose text these versions may have put back."""
        found = self._history.removals(tracked.id, self._now - losses.WINDOW_SECONDS)
        for path in {item.version.path for item in comparisons if item.new_lines}:
            found += self._history.removals_from(tracked.id, path)
        return _in_order(found)

    def _look_for_losses(self, tracked: TrackedRoot, removals: list[Removal], fresh: list[Removal]) -> list[Removal]:
        """Raise or extend an alarm where unconfirmed removals call for one. Return all the removals that were read."""
        times = [removal.at for removal in losses.unexcused(removals) if not removal.confirmed]
        if not times:
            return removals
        removals = _in_order([*removals, *self._history.removals(tracked.id, times[0] - losses.SLOW_WINDOW_SECONDS)])
        fresh_ids = {removal.id for removal in fresh}
        # If the daemon was stopped between its two looks, what it saw then is judged at its own time.
        for at, following in pairwise([*times, math.inf]):
            if following - at > losses.WINDOW_SECONDS:
                week = [removal for removal in removals if 0 <= at - removal.at <= losses.SLOW_WINDOW_SECONDS]
                self._judge(tracked, week, fresh_ids)
        return removals

    def _judge(self, tracked: TrackedRoot, week: list[Removal], fresh_ids: set[str]) -> None:
        """Decide on the newest of a week's removals, unless they would be a loss and have been seen only once."""
        suspects = self._suspects(tracked, week)
        if suspects:
            self._search(tracked, suspects, thorough=True)
            suspects = self._suspects(tracked, week)
        seen_twice = [
            removal
            for removal in suspects
            if removal.confirmed or (removal.id not in fresh_ids and abs(self._now - removal.at) >= SECOND_LOOK / 2)
        ]
        if len(seen_twice) < len(suspects) and not losses.loss_in(seen_twice):
            self._result.unsure = True
            return
        for removal in week:
            removal.confirmed = True
        _raise_alarm(suspects, _within_window(week))

    def _suspects(self, tracked: TrackedRoot, week: list[Removal]) -> list[Removal]:
        """Return the removals that are a loss, or that add to one which is under way, and are in no alarm yet."""
        recent = _within_window(week)
        suspects = losses.loss_in([removal for removal in recent if not removal.loss])
        if not suspects and any(removal.loss for removal in recent):
            suspects = [removal for removal in losses.loss_in(recent) if not removal.loss]
        if sum(removal.characters for removal in losses.unexcused(week)) < losses.LEAST_SLOW_CHARACTERS:
            return suspects
        return suspects or losses.slow_loss_in(week, self._written_by_time(tracked, week[0].at), self._size_of(tracked))

    def _written_by_time(self, tracked: TrackedRoot, since: float) -> list[tuple[float, int]]:
        """Return what `History.written_by_time` will, once this run is stored."""
        written = self._history.written_by_time(tracked.id, since)
        for version in self._just_judged(tracked):
            if version.at >= since and version.written and version.cause is not Cause.SWITCH:
                written.append((version.at, version.written))
        return sorted(written)

    def _size_of(self, tracked: TrackedRoot) -> int:
        """Return roughly how many characters of the person's own a root has now."""
        roots = [snapshot.parsed for snapshot in self._scan.snapshots if snapshot.root.name == tracked.root.name]
        own = [file for parsed in roots for file in parsed.live_documents() if not parsed.is_managed(file.path)]
        return sum(file.size for file in own)

    # Seeking removed text

    def _search(self, tracked: TrackedRoot, removals: list[Removal], *, thorough: bool) -> None:
        """Seek removed text in what has been written lately. Before an alarm, seek it `thorough`ly, in every root."""
        self._search_new_versions(removals)
        explaining.strike_copies(removals, self._other_files(removals, thorough=thorough))
        if not thorough:
            return
        for removal in removals:
            explaining.strike_pointers(removal, self._old_text(removal))
        self._ask_git(tracked, [removal for removal in losses.unexcused(removals) if removal.committed is None])

    def _search_new_versions(self, removals: list[Removal]) -> None:
        """Seek removals in the versions of every scope from the minutes around them, offering each version once."""
        batches: dict[tuple[float, int], list[Removal]] = defaultdict(list)
        for removal in removals:
            batches[removal.at, removal.searched].append(removal)
        for (at, searched), batch in batches.items():
            near = self._history.versions_around(at, losses.WINDOW_SECONDS, after_id=searched)
            # What git may yet turn out to have written is offered at a later look, once it has been judged.
            undecided = {version.id for version in near if self._may_be_by_git_elsewhere(version)}
            decided = [version for version in near if version.id not in undecided]
            lines = [line for version in decided for line in self._newly_written(version, batch[0])]
            new_text = NewText(lines)
            searched_now = min(undecided) - 1 if undecided else max([searched, *(version.id for version in near)])
            for removal in batch:
                if lines:
                    removal.seek_in(new_text, self._old_text(removal))
                removal.searched = searched_now

    def _may_be_by_git_elsewhere(self, version: Version) -> bool:
        """Whether a version is in another scope's repository, and what made it is not settled yet."""
        tracked = self._root(version.root)
        is_elsewhere = tracked.scope != self._scan.scope.key
        return is_elsewhere and not version.judged and bool(version.digest and tracked.state.head)

    def _newly_written(self, version: Version, removal: Removal) -> list[str]:
        """Return the lines of a version that may be where a removal's text went."""
        tracked = self._root(version.root)
        is_own_scope = tracked.scope == self._scan.scope.key
        if version.cause is Cause.FIRST:
            # A user-wide file is first seen when it is made. A project's is, whenever someone starts to watch it.
            is_new = tracked.root.boundary is None and _changed_at(tracked, version) >= removal.looked_at
            return lines_of(self._history.bytes_of(version)) if is_new and not is_own_scope else []
        if is_own_scope and version.at == removal.at:
            return []  # it was sought there at once
        if version.root == removal.root and version.id < removal.version:
            return []  # what is still there of that, a thorough search finds
        if not version.digest or (version.cause in (Cause.GIT, Cause.SWITCH) and not is_own_scope):
            return []  # another checkout has its own copy of everything
        new = self._history.text_of(tracked.root, version)
        lines = new.lines_not_in(self._history.text_before(tracked.root, version))
        return self._still_there(lines, version) if version.id < removal.version else lines

    def _still_there(self, lines: list[str], version: Version) -> list[str]:
        """Return those of a version's lines that its file has now. A copy that has gone too is no place to move to."""
        latest = self._history.latest(version.root, version.path)
        if latest is None or latest.id == version.id:
            return lines
        present = set(lines_of(self._history.bytes_of(latest)))
        return [line for line in lines if line in present]

    def _other_files(self, removals: list[Removal], *, thorough: bool) -> Iterator[list[str]]:
        """Yield the lines of the project's new Markdown and, if `thorough`, of every file in the scope's roots."""
        surroundings = self._scan.finder.surroundings
        for snapshot in self._scan.snapshots if thorough else ():
            reader = surroundings.reader(snapshot.root)
            for document in snapshot.parsed.documents:
                yield lines_of(reader.read(document.path))
        scope = self._scan.scope
        if surroundings.locations and not scope.root and not is_personal(scope.path, surroundings.locations):
            yield from written_nearby(scope.path, min(removal.looked_at for removal in removals) - 1)

    def _ask_git(self, tracked: TrackedRoot, removals: list[Removal]) -> None:
        """Find out whether git holds each removal's text."""
        by_path: dict[str, list[Removal]] = defaultdict(list)
        for removal in removals:
            removal.committed = False
            by_path[removal.path].append(removal)
        git = self._scan.finder.surroundings.git
        # The text may have come, since the last commit, from a file that fusty has changed.
        versions = [*self._history.versions_since(0, tracked.id), *self._just_judged(tracked)] if removals else []
        origins = [version.path for version in versions if version.cause is Cause.FUSTY][-_MOST_ORIGINS:]
        for path, activity, name in activity_by_file(git, tracked.root, {*by_path, *origins}, tracked.state):
            for removal in by_path[path]:
                with contextlib.suppress(GitError):
                    removal.committed = activity.holds(name, self._lost_of_their_own(removal, origins))
                losses.excuse_by_git(removal)

    def _lost_of_their_own(self, removal: Removal, origins: list[str]) -> list[int]:
        """Return the fingerprints of the lost lines, without the link back that fusty puts at a side file's top."""
        pointers = self._old_text(removal).pointers if removal.path in origins else {}
        back = {number for number, path in pointers.items() if number <= _SIDE_FILE_OPENING and path in origins}
        return [line.fingerprint for line in removal.lost if line.number not in back]

    def _old_text(self, removal: Removal) -> FileText:
        if removal.source not in self._old_texts:
            self._old_texts[removal.source] = self._history.text_that_held(removal)
        return self._old_texts[removal.source]

    # Reporting

    def _is_recent(self, removal: Removal) -> bool:
        return abs(self._now - removal.at) < losses.WINDOW_SECONDS

    def _report(self, tracked: TrackedRoot) -> None:
        for members in _by_alarm(self._history.removals(tracked.id, since=math.inf)).values():
            self._result.recent |= any(map(self._is_recent, members))
            self._result.findings += alarm_for(members, tracked.root, self._own, self._old_text)


def _changed_at(tracked: TrackedRoot, version: Version) -> float:
    with contextlib.suppress(OSError):
        return tracked.root.absolute(version.path).stat().st_ctime
    return 0


def _in_order(removals: Sequence[Removal]) -> list[Removal]:
    """Return the removals oldest first. Of two with one id, the one that is listed first stays."""
    by_id = {removal.id: removal for removal in reversed(removals)}
    return sorted(by_id.values(), key=lambda removal: (removal.at, removal.source))


def _within_window(removals: Sequence[Removal]) -> list[Removal]:
    """Return the last of some removals, and those of the ten minutes before it."""
    return [removal for removal in removals if removals[-1].at - removal.at <= losses.WINDOW_SECONDS]


def _by_alarm(removals: Sequence[Removal]) -> dict[str, list[Removal]]:
    alarms = defaultdict(list)
    for removal in losses.unexcused(removals):
        if removal.loss:
            alarms[removal.loss].append(removal)
    return alarms


def _alarm_sizes(removals: Sequence[Removal]) -> dict[str, int]:
    return {loss: sum(removal.characters for removal in members) for loss, members in _by_alarm(removals).items()}


def _raise_alarm(suspects: list[Removal], recent: list[Removal]) -> None:
    """Enough to be a loss by itself is a new alarm. Less than that continues one that is under way."""
    if not suspects:
        return
    under_way = [removal.loss for removal in recent if removal.loss]
    loss = under_way[-1] if under_way and not losses.loss_in(suspects) else suspects[0].id
    for removal in suspects:
        removal.loss = loss


def _withdraw_alarms(removals: list[Removal], sizes_before: dict[str, int]) -> None:
    """End each alarm of which so much has turned up that it is no loss any more."""
    alarms = _by_alarm(removals)
    standing: set[str] = set()
    for loss, members in alarms.items():
        has_shrunk = sum(removal.characters for removal in members) < sizes_before.get(loss, 0)
        if not has_shrunk or losses.still_stands(members):
            standing.update(removal.id for removal in members)
    for removal in removals:
        if removal.id not in standing:
            removal.loss = ""
