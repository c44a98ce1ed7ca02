"""The watch sets that have no watches. They are kept small, and looked at by `stat`, a few at each tick."""

import heapq
import zlib
from collections import Counter, deque
from collections.abc import KeysView

from msgspec import Struct

from fusty.reading.cache import unchanged
from fusty.store import codec
from fusty.watch.watch_set import WatchSet

# What each of the two kinds of look may cost at one tick. A `stat` takes about three microseconds.
_STATS_PER_TICK = 2500
_MOST_VITAL_PATHS = 200


class _Sleeper(Struct, frozen=True, gc=False):
    """One dormant set."""

    packed: bytes  # the whole set, most of which is the long names of files that are not there
    vital: dict[str, int]  # the stamps that show a wipe, an edit or a new file


class DormantSets:
    """Watch sets by key. Their vital paths are looked at in turn, all the time, and the others after each `rescan`."""

    def __init__(self) -> None:
        self._sleepers: dict[str, _Sleeper] = {}  # the one that was looked at longest ago comes first
        self._to_rescan: deque[str] = deque()

    def keys(self) -> KeysView[str]:
        """Return the keys of the sets."""
        return self._sleepers.keys()

    def put(self, key: str, watch_set: WatchSet) -> None:
        """Keep a set in place of the key's earlier one."""
        self._sleepers[key] = _Sleeper(zlib.compress(codec.dumps(watch_set), level=1), _vital_stamps(watch_set))

    def get(self, key: str) -> WatchSet:
        """Return the key's set."""
        return codec.loads(zlib.decompress(self._sleepers[key].packed), WatchSet)

    def remove(self, key: str) -> None:
        """Drop the key's set, if it has one."""
        self._sleepers.pop(key, None)

    def look_at_vitals(self) -> list[str]:
        """Look at the vital paths of the sets whose turn it is. Returns the keys of those that have changed."""
        changed = []
        stats = 0
        for key in list(self._sleepers):
            if stats >= _STATS_PER_TICK:
                break
            sleeper = self._sleepers.pop(key)
            self._sleepers[key] = sleeper
            stats += len(sleeper.vital)
            if not unchanged(sleeper.vital):
                changed.append(key)
        return changed

    def look_at_all_vitals(self) -> list[str]:
        """Look at the vital paths of every set, out of turn. Returns the keys of those that have changed."""
        return [key for key, sleeper in self._sleepers.items() if not unchanged(sleeper.vital)]

    def begin_rescan(self) -> None:
        """Plan a look at every path of every set, unless the last is still under way."""
        if not self._to_rescan:
            self._to_rescan.extend(self._sleepers)

    def go_on_with_rescan(self) -> list[str]:
        """Take the next step of a rescan. Returns the keys of the sets that have changed."""
        changed = []
        stats = 0
        while self._to_rescan and stats < _STATS_PER_TICK:
            key = self._to_rescan.popleft()
            if key not in self._sleepers:
                continue
            stamps = self.get(key).stamps
            stats += len(stamps)
            if not unchanged(stamps):
                changed.append(key)
        return changed


def _vital_stamps(watch_set: WatchSet) -> dict[str, int]:
    """Return the stamps of the set's own files and folders. A folder's changes when a file in it comes or goes.

    Of too many, knowledge comes before code. Then come the paths with the fewest others beside them and beside their
    folders, so that hundreds of skills or notes do not crowd out CLAUDE.md. Last, folders come before files.
    """
    paths = watch_set.own_and_present()
    if len(paths) <= _MOST_VITAL_PATHS:
        return watch_set.stamps_of(paths)
    sizes = Counter(path.rpartition("/")[0] for path in paths if path not in watch_set.glanced)

    def rank(path: str) -> tuple[bool, int, bool]:
        return path in watch_set.glanced, _crowding(path, sizes), path not in watch_set.listed

    return watch_set.stamps_of(heapq.nsmallest(_MOST_VITAL_PATHS, paths, key=rank))


def _crowding(path: str, sizes: Counter[str]) -> int:
    """Return the product of the sizes of all the folders above a path."""
    product = 1
    while path := path.rpartition("/")[0]:
        product *= sizes.get(path, 1)
    return product
