"""Which watch sets were used most recently, and how a budget of watches is shared among them."""

import heapq
import math
import time
from collections.abc import Callable, Iterable

from fusty.watch.watch_set import WatchedFolder

# Each set in use has its claims compared at every tick, whether or not it needs watches of its own.
_WATCHES_FOR_EACH_SET = 2

Shares = dict[str, list[WatchedFolder]]  # the folders that are watched for each key in use, the most recent first


class Recency:
    """When each key was last used. It counts by the monotonic clock, so that setting the time reorders nothing."""

    def __init__(self) -> None:
        self._used: dict[str, float] = {}
        self._first: set[str] = set()

    def note(self, key: str, at: float) -> None:
        """Record a use at this time of the wall clock, unless a later one is known."""
        seconds_ago = max(time.time() - at, 0)
        self._used[key] = max(self._last_use(key), time.monotonic() - seconds_ago)

    def put_first(self, key: str) -> None:
        """Rank the key before all others, whenever it was used."""
        self._first.add(key)

    def forget(self, key: str) -> None:
        """Drop what is known of the key."""
        self._used.pop(key, None)

    def is_within(self, key: str, seconds: float) -> bool:
        """Whether the key was used in the last so many seconds."""
        return time.monotonic() - self._last_use(key) < seconds

    def latest(self, keys: Iterable[str], budget: int) -> list[str]:
        """Return as many of the keys as a budget of watches may serve, the most recently used first."""
        return heapq.nlargest(math.ceil(budget / _WATCHES_FOR_EACH_SET), keys, key=self._rank)

    def _rank(self, key: str) -> tuple[bool, float]:
        return key in self._first, self._last_use(key)

    def _last_use(self, key: str) -> float:
        return self._used.get(key, -math.inf)


def share(budget: int, keys: Iterable[str], wanted_by: Callable[[str], list[WatchedFolder]]) -> Shares:
    """Share out the watches among the keys, in order, until one would not fit. A folder that several want costs one.

    No key gets over half of them at first, so that a project of many folders leaves room for others. It then gets
    whatever they have left.
    """
    taken: set[WatchedFolder] = set()
    wishes: Shares = {}
    for key in keys:
        wanted = wanted_by(key)
        more = [folder for folder in wanted if folder not in taken][: math.ceil(budget / 2)]
        if len(taken) + len(more) > budget:
            break
        taken.update(more)
        wishes[key] = wanted
    for wanted in wishes.values():
        more = [folder for folder in wanted if folder not in taken]
        taken.update(more[: budget - len(taken)])
    return {key: [folder for folder in wanted if folder in taken] for key, wanted in wishes.items()}
