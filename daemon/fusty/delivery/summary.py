"""A few bytes for each scope, so that `status --short` needs no database. Keep its imports light."""

import contextlib
import os
from typing import NamedTuple
from zlib import crc32

from fusty.system.locations import Locations
from fusty.system.spelling import as_stored

_LEVEL_NAMES = ("info", "notice", "warning", "urgent")  # the model's `Level`, which is too slow to import here


class Summary(NamedTuple):
    """How many of a scope's lines await an answer, and the level of the worst."""

    lines: int
    level: int


def write(locations: Locations, scope_key: str, summary: Summary) -> None:
    """Store a scope's summary if it has changed. A failure is ignored, since a nudge matters more."""
    path = _file(locations, scope_key)
    if _read(path) == summary:
        return
    with contextlib.suppress(OSError):
        os.makedirs(locations.summary, exist_ok=True)
        with open(f"{path}.new", "w") as file:
            file.write(f"{summary.lines} {summary.level:d}\n")
        os.replace(file.name, path)


def forget(locations: Locations, scope_key: str) -> None:
    """Delete a scope's summary."""
    with contextlib.suppress(OSError):
        os.unlink(_file(locations, scope_key))


def sweep(locations: Locations, scope_keys: list[str]) -> None:
    """Delete every summary but those of these scopes."""
    known = {_file(locations, key) for key in scope_keys}
    for path in locations.summary.glob("*"):
        if str(path) not in known:
            path.unlink(missing_ok=True)


def unanswered(locations: Locations, folder: str) -> tuple[int, str]:
    """Return how many lines await an answer in the nearest known project and the global roots, and the worst level."""
    summaries = _of_global_roots(locations)
    if project := _of_nearest_project(locations, as_stored(folder)):
        summaries.append(project)
    total = sum(summary.lines for summary in summaries)
    worst_level = max((summary.level for summary in summaries), default=0)
    return total, _LEVEL_NAMES[worst_level]


def _of_nearest_project(locations: Locations, folder: str) -> Summary | None:
    while True:
        summary = _read(_file(locations, folder))
        if summary or folder == "/":
            return summary
        folder = os.path.dirname(folder)


def _of_global_roots(locations: Locations) -> list[Summary]:
    if not os.path.isdir(locations.summary):
        return []
    # A name with a dot is a file that is still being written.
    names = [name for name in os.listdir(locations.summary) if name.startswith("global-") and "." not in name]
    summaries = [_read(f"{locations.summary}/{name}") for name in names]
    return [summary for summary in summaries if summary]


def _file(locations: Locations, scope_key: str) -> str:
    kind = "global" if scope_key.startswith("global:") else "project"
    return f"{locations.summary}/{kind}-{crc32(os.fsencode(scope_key)):08x}"


def _read(path: str) -> Summary | None:
    with contextlib.suppress(OSError, ValueError), open(path) as file:
        lines, level = file.read().split()
        return Summary(int(lines), int(level))
    return None
