"""What one scan has looked at and worked out, so that a later `stat` can tell whether anything has changed.

A stamp is a number that stands for the state of a path: one of the three below, or a hash of its status.
"""

import os
import time
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar, cast

ABSENT = 0
PRESENT = 1  # only its existence matters
UNSETTLED = 2  # changed so recently that another change could leave the same stamp

_SECOND_NS = 1_000_000_000
# How far apart two changes must be to get different times, on file systems with whole seconds and on the others.
_COARSE_TICK_NS = 2 * _SECOND_NS
_FINE_TICK_NS = 20_000_000
# A time further ahead than this comes from a wrong clock, and not from a change during the scan.
_FUTURE_NS = 60 * _SECOND_NS
_NO_STAMP = 0

T = TypeVar("T")
Parsed = dict[Hashable, tuple[int, object]]  # each result, after the stamp for which it holds


def stamp_of(status: os.stat_result) -> int:
    """Return a number that changes whenever the file or folder does."""
    # ctime catches an edit that puts the size and mtime back.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def unchanged(stamps: Mapping[str, int]) -> bool:
    """Whether every path is still as its stamp says. An unsettled one never is."""
    for path, stamp in stamps.items():
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            if stamp != ABSENT:
                return False
        else:
            if stamp != PRESENT and stamp != stamp_of(status):
                return False
    return True


class ScanCache:
    """The stamps and results of one scan.

    `earlier` is what the last scan parsed; whatever this scan does not ask for again is dropped.
    """

    def __init__(self, earlier: Parsed | None = None) -> None:
        self.earlier = earlier or {}
        self.parsed: Parsed = {}
        self.stamps: dict[str, int] = {}  # by absolute path
        self.listed: set[str] = set()  # folders in which a new file matters
        self.glanced: set[str] = set()  # looked at, but not worth a watch
        self.claimed: set[str] = set()  # what the truth of a claim or link rests on, so worth a `stat` at each tick
        self._started_ns = time.time_ns()

    def note(self, path: str, status: os.stat_result) -> int:
        """Record that the scan depends on this file's or folder's contents, and return its stamp."""
        changed_ns = status.st_ctime_ns
        tick_ns = _COARSE_TICK_NS if changed_ns % _SECOND_NS == 0 else _FINE_TICK_NS
        just_changed = self._started_ns - tick_ns < changed_ns < self._started_ns + _FUTURE_NS
        stamp = UNSETTLED if just_changed else stamp_of(status)
        self.stamps[path] = stamp
        return stamp

    def glance(self, path: str) -> bool:
        """Whether a link's target or a named path exists. The answer is recorded, but the path is not watched."""
        self.claimed.add(path)
        if path not in self.stamps:
            self.glanced.add(path)
            self.stamps[path] = PRESENT if os.path.lexists(path) else ABSENT
        return self.stamps[path] != ABSENT

    def glance_at_contents(self, path: str) -> None:
        """Record that the scan depends on a file's contents, as `note` does, but without having it watched."""
        self.claimed.add(path)
        if path not in self.stamps:
            self.glanced.add(path)
        try:
            self.note(path, os.lstat(path))
        except (OSError, ValueError):
            self.stamps[path] = ABSENT

    def derived(self, key: Hashable, stamp: int, compute: Callable[[], T]) -> T:
        """Return a costly result, computing it only if none is known for this stamp."""
        known = self.parsed.get(key) or self.earlier.get(key)
        if not known or known[0] != stamp:
            known = (stamp, compute())
        self.parsed[key] = known
        return cast(T, known[1])

    def from_folder(self, key: Hashable, stamp: int, compute: Callable[[], T]) -> T:
        """Like `derived`, for a folder's own stamp: nothing is kept or reused while that is unsettled."""
        return compute() if stamp == UNSETTLED else self.derived(key, stamp, compute)

    def recall(self, key: Hashable, kind: type[T]) -> T | None:
        """Return what the last scan left with `remember`, for this one to bring up to date."""
        _, value = self.earlier.get(key, (_NO_STAMP, None))
        return value if isinstance(value, kind) else None

    def remember(self, key: Hashable, value: object) -> None:
        """Leave a value for the next scan to `recall`."""
        self.parsed[key] = (_NO_STAMP, value)
