"""The disk as one scan sees it: every look is noted, so that a later `stat` can tell whether anything moved."""

import os
import time
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar, cast

ABSENT = 0
PRESENT = 1
UNSETTLED = 2  # changed so recently that another change could leave the same stamp

T = TypeVar("T")
Parsed = dict[Hashable, tuple[int, object]]


def stamp_of(status: os.stat_result) -> int:
    # ctime catches an edit that puts the size and mtime back.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def unchanged(stamps: Mapping[str, int]) -> bool:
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
    """`earlier` is what the last scan parsed; whatever this scan does not ask for again is dropped."""

    def __init__(self, earlier: Parsed | None = None) -> None:
        self.earlier = earlier or {}
        self.parsed: Parsed = {}
        self.stamps: dict[str, int] = {}
        self.listed: set[str] = set()  # folders in which a new file matters
        self.glanced: set[str] = set()  # looked at, but not worth a watch
        self._now = time.time_ns()

    def note(self, path: str, status: os.stat_result) -> int:
        """Record that the scan depends on this file's or folder's contents."""
        tick = 2_000_000_000 if status.st_ctime_ns % 1_000_000_000 == 0 else 20_000_000
        settled = not self._now - tick < status.st_ctime_ns < self._now + 60_000_000_000
        stamp = self.stamps[path] = stamp_of(status) if settled else UNSETTLED
        return stamp

    def glance(self, path: str) -> bool:
        """Whether a link's target or a named path exists."""
        if path not in self.stamps:
            self.glanced.add(path)
            self.stamps[path] = PRESENT if os.path.lexists(path) else ABSENT
        return self.stamps[path] != ABSENT

    def derived(self, key: Hashable, stamp: int, compute: Callable[[], T]) -> T:
        """A costly result that stands for as long as its stamp does."""
        known = self.parsed.get(key) or self.earlier.get(key)
        self.parsed[key] = known if known and known[0] == stamp else (stamp, compute())
        return cast(T, self.parsed[key][1])

    def recall(self, key: Hashable, kind: type[T]) -> T | None:
        """What the last scan left for this one to bring up to date."""
        _, value = self.earlier.get(key, (0, None))
        return value if isinstance(value, kind) else None

    def remember(self, key: Hashable, value: object) -> None:
        self.parsed[key] = (0, value)
