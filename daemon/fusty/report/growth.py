"""How a root has grown: the daemon's own records, with git filling in the days before them."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date

from msgspec import Struct

from fusty.evidence.ages import FileAges, local_day
from fusty.evidence.commits import CommitHistory
from fusty.evidence.git import GitError
from fusty.evidence.snapshot import Snapshot
from fusty.formats import aria, log, playbook
from fusty.formats.aria.backlogs import parse_backlog
from fusty.formats.ctx import parsing as ctx_parsing
from fusty.reading.reader import MAX_FILE_BYTES
from fusty.text.source import count_lines, decode_text

_SAMPLES = 30
Count = Callable[[str], int]


class Series(Struct, frozen=True):
    label: str
    limit: int | None
    points: list[tuple[date, int]]  # the last is today's


def _ctx_entries(text: str) -> int:
    return sum(entry.hidden != "comment" for entry in ctx_parsing.entries("", text).entries)


def _backlog(text: str) -> int:
    return sum(not entry.status for entry in parse_backlog("", text).entries)


def _measures(snapshot: Snapshot) -> Iterator[tuple[str, str, int | None, list[str], Count | None]]:
    """The name of a count, its label and limit, and how to take it from the text of some files."""
    root, limits = snapshot.root, snapshot.settings.values.limits
    live = [document.path for document in snapshot.parsed.documents if not document.is_archive]
    match root.format:
        case "ctx":
            yield "learnings", "Learnings", limits.learnings, ["LEARNINGS.md"], _ctx_entries
            yield "decisions", "Decisions", limits.decisions, ["DECISIONS.md"], _ctx_entries
            yield ("convention_lines", "Lines of conventions", limits.convention_lines, ["CONVENTIONS.md"], count_lines)
        case "aria":
            yield "backlog", "Backlog", limits.audit_backlog, list(aria.BACKLOGS.values()), _backlog
        case "log":
            limit = limits.decisions if "decision" in root.file.lower() else limits.learnings
            yield "entries", "Entries", limit, [root.file], lambda text: len(log.parse("", text).entries)
        case "playbook":
            yield (
                "entries",
                "Lessons",
                limits.lessons,
                [root.file],
                lambda text: len(playbook.parse("", text).entries),
            )
        case "agent":
            yield ("lines", "Lines", limits.instruction_lines if len(live) == 1 else None, live[:50], count_lines)
        case "pyrite" | "markdown":
            yield "entries", "Entries", None, live, None


def series_of(snapshot: Snapshot, ages: FileAges, recorded: dict[str, dict[str, int]], today: date) -> Iterator[Series]:
    for name, label, limit, paths, count in _measures(snapshot):
        if name not in snapshot.parsed.counts:
            continue
        own = {date.fromisoformat(day): counts[name] for day, counts in recorded.items() if name in counts}
        past: dict[date, int] = {}
        if history := ages.history:
            inside = [ages.in_repository(path) for path in paths]
            with contextlib.suppress(GitError):
                past = _by_content(ages, history, inside, count) if count else _by_arrival(history, inside)
        points = {day: value for day, value in past.items() if day < min(own, default=today)} | own
        earlier = sorted((day, value) for day, value in points.items() if day < today)
        yield Series(label, limit if limit and limit > 0 else None, [*earlier, (today, snapshot.parsed.counts[name])])


def _by_content(ages: FileAges, history: CommitHistory, paths: list[str], count: Count) -> dict[date, int]:
    positions = sorted({at for path in paths for at in history.touched.get(path, ())}, reverse=True)
    daily = sorted({local_day(history.commits[at].at): history.commits[at].id for at in positions}.items())
    sampled = dict(daily[:: -max(len(daily) // _SAMPLES, 1)])
    names = [f"{commit}:{path}" for commit in sampled.values() for path in paths]
    blobs = ages.histories.git.contents(history.repository, names, MAX_FILE_BYTES) if names else {}
    counts = {data: count(decode_text(data)) for data in set(blobs.values())}
    return {
        day: sum(counts[blobs[name]] for path in paths if (name := f"{commit}:{path}") in blobs)
        for day, commit in sampled.items()
    }


def _by_arrival(history: CommitHistory, paths: list[str]) -> dict[date, int]:
    """When the files that are there now first came."""
    arrivals = Counter(
        local_day(history.commits[history.touched[path][-1]].at) for path in paths if path in history.touched
    )
    total, points = sum(path in history.tree and path not in history.touched for path in paths), {}
    for day in sorted(arrivals):
        points[day] = total = total + arrivals[day]
    return points
