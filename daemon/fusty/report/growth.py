"""How a root has grown: the daemon's own records, with git filling in the days before them."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date

from msgspec import Struct

from fusty.evidence.ages import FileAges, local_day
from fusty.evidence.commits import CommitHistory
from fusty.evidence.git import Git, GitError
from fusty.evidence.snapshot import Snapshot
from fusty.reading.reader import MAX_FILE_BYTES
from fusty.text.source import decode_text

_SAMPLES = 30  # about how many past days are counted, since each costs a version of every file
Count = Callable[[str], int]


class Point(Struct, frozen=True):
    """What a count was on one day."""

    day: date
    value: int


class Series(Struct, frozen=True):
    """One of a root's counts over time."""

    label: str
    limit: int | None
    points: list[Point]  # oldest first, and the last is today's


def series_of(snapshot: Snapshot, recorded: dict[str, dict[str, int]], today: date) -> Iterator[Series]:
    """Yield a series for each count of the root that is worth a chart. `recorded` has the daemon's counts, by day."""
    for trend in snapshot.parsed.trends(snapshot.settings.values.limits):
        name = trend.count_name
        from_daemon = {date.fromisoformat(day): counts[name] for day, counts in recorded.items() if name in counts}
        from_git = _values_from_git(snapshot.ages, trend.paths, trend.count_in)
        points = _points_before(today, from_daemon=from_daemon, from_git=from_git)
        points.append(Point(today, snapshot.parsed.counts[name]))
        yield Series(label=trend.label, limit=trend.limit if trend.limit > 0 else None, points=points)


def _points_before(today: date, *, from_daemon: dict[date, int], from_git: dict[date, int]) -> list[Point]:
    """Return the past values, oldest first. Git speaks only for the days before the daemon's first record."""
    first_record = min(from_daemon, default=today)
    values = {day: value for day, value in from_git.items() if day < first_record}
    values.update(from_daemon)
    return [Point(day, values[day]) for day in sorted(values) if day < today]


def _values_from_git(ages: FileAges, paths: list[str], count: Count | None) -> dict[date, int]:
    """Return past values by day: `count` summed over the files, or else their number. Empty if git cannot say."""
    history = ages.history
    if history is None:
        return {}
    in_repository = [ages.in_repository(path) for path in paths]
    if count is None:
        return _files_by_day(history, in_repository)
    with contextlib.suppress(GitError):
        return _counts_by_day(ages.histories.git, history, in_repository, count)
    return {}


def _counts_by_day(git: Git, history: CommitHistory, paths: list[str], count: Count) -> dict[date, int]:
    """Return the sum of `count` over the files, as they were on a sample of the days on which they changed."""
    commits = _sample_commits(history, paths)
    if not commits:
        return {}
    names = [f"{commit}:{path}" for commit in commits.values() for path in paths]
    versions = git.contents(history.repository, names, MAX_FILE_BYTES)
    # Most files are the same from one day to the next, so each text is counted only once.
    count_by_content = {content: count(decode_text(content)) for content in set(versions.values())}
    count_by_name = {name: count_by_content[content] for name, content in versions.items()}
    return {day: sum(count_by_name.get(f"{commit}:{path}", 0) for path in paths) for day, commit in commits.items()}


def _sample_commits(history: CommitHistory, paths: list[str]) -> dict[date, str]:
    """Return the last commit of evenly spaced days on which these files changed, always with the latest day."""
    positions = {position for path in paths for position in history.positions_by_path.get(path, ())}
    oldest_first = [history.commits[position] for position in sorted(positions, reverse=True)]
    last_of_day = {local_day(commit.at): commit.id for commit in oldest_first}
    days = sorted(last_of_day, reverse=True)
    step = max(len(days) // _SAMPLES, 1)
    return {day: last_of_day[day] for day in days[::step]}


def _files_by_day(history: CommitHistory, paths: list[str]) -> dict[date, int]:
    """Return how many of today's files were there, for each day on which one was first committed."""
    arrivals: Counter[date] = Counter()
    total = 0
    for path in paths:
        if positions := history.positions_by_path.get(path):
            first_commit = history.commits[positions[-1]]
            arrivals[local_day(first_commit.at)] += 1
        elif path in history.tree:
            total += 1  # it is older than the known history, so it was there from the start
    totals = {}
    for day in sorted(arrivals):
        total += arrivals[day]
        totals[day] = total
    return totals
