"""Noticing when a scan has gone out of date: by events for the sets in recent use, and by `stat` for the others."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from fusty.reading.cache import ABSENT, PRESENT, stamp_of, unchanged
from fusty.watch import budget
from fusty.watch.dormant import DormantSets
from fusty.watch.watch_set import WatchedFolder, WatchSet
from fusty.watch.watches import Watches

UPKEEP = "upkeep"  # the key of the event that asks for a call of `share_out`, and then of `look_quickly`

_QUICK_LOOKS_FOR_SECONDS = 2 * 3600  # after a set's last use
_MOST_STATS_IN_QUICK_LOOK = 200
_SETTLED_SECONDS = 2  # the coarsest that a file system's times are


class _Share(Struct, frozen=True):
    """What a set in use has been given, and what must be looked at for want of more."""

    folders: list[WatchedFolder]
    unheard: dict[str, int]  # the stamps that no watch covers
    quick: dict[str, int]  # those of them that are there, until a change in one has been reported


class Watcher:
    """Follows any number of watch sets, each under a key, within a budget of watches.

    The sets that were used last have watches, and the others are dormant. A set is used when an agent starts in its
    project, or one of its own files changes.

    Only the task that has the turn may use it. `on_event` is given the key of a set whose files may be changing, and is
    mostly called from watchdog's thread. `on_change` is given that of one in which a slower look found a change.
    """

    def __init__(self, on_event: Callable[[str], None], on_change: Callable[[str], None]) -> None:
        self.watch_sets: dict[str, WatchSet] = {}  # of the scans that are in use
        self._on_event = on_event
        self._on_change = on_change
        self._budget = 0
        self._shares: dict[str, _Share] = {}  # the most recently used first
        self._dormant = DormantSets()
        self._fixed: dict[str, WatchSet] = {}  # outside the budget
        self._followed_at: dict[str, float] = {}
        self._recency = budget.Recency()
        self._watches = Watches(on_event)

    @property
    def limit_reached(self) -> bool:
        """Whether the system has refused a watch."""
        return self._watches.limit_reached

    # What is followed

    def follow(self, key: str, watch_set: WatchSet) -> None:
        """Watch a few of the daemon's own files, in place of the key's earlier ones, whatever the budget."""
        self._fixed[key] = watch_set
        self._watches.listen(key, watch_set, watch_set.folders)

    def follow_scan(self, key: str, watch_set: WatchSet) -> None:
        """Follow what a scan looked at, however long ago. A change since then is reported sooner or later.

        A set that is not in use starts dormant, and has watches after the next upkeep if it deserves them.
        """
        old = self.watch_set_of(key)
        if old is None:
            self._recency.note(key, _last_change(watch_set))
        elif old.stamps == watch_set.stamps:
            stuck = _stuck_stamps(watch_set, before=self._followed_at[key] - _SETTLED_SECONDS)
            watch_set = replace(watch_set, stuck=stuck)
        elif watch_set.own(path for path, stamp in watch_set.stamps.items() if old.stamps.get(path, ABSENT) != stamp):
            self._recency.note(key, time.time())
        self._followed_at[key] = time.time()
        if key not in self.watch_sets:
            self._dormant.put(key, watch_set)
            self._on_event(UPKEEP)
            return
        self.watch_sets[key] = watch_set
        if old and old.folders == watch_set.folders:
            self._listen(key, self._shares[key].folders)
        else:
            self.share_out(renewed=key)
        if self._shares.get(key) and self._shares[key].unheard:
            self._on_event(UPKEEP)

    def unfollow(self, key: str) -> None:
        """Stop following the key's scan."""
        self._watches.keep_only(key, ())
        self.watch_sets.pop(key, None)
        self._shares.pop(key, None)
        self._dormant.remove(key)
        self._followed_at.pop(key, None)
        self._recency.forget(key)

    def watch_set_of(self, key: str) -> WatchSet | None:
        """Return the set of the key's last scan, whether it is in use or dormant."""
        if key in self._dormant.keys():  # noqa: SIM118
            return self._dormant.get(key)
        return self.watch_sets.get(key)

    # Which sets have watches

    def set_budget(self, watches: int) -> None:
        """Have no more than so many watches for scans, from the next upkeep."""
        self._budget = watches
        self._on_event(UPKEEP)

    def note_use(self, key: str, at: float) -> None:
        """Record that the key's project was used at this time. It need not be followed yet."""
        self._recency.note(key, at)
        self._on_event(UPKEEP)

    def put_first(self, key: str) -> None:
        """Serve the key before all others."""
        self._recency.put_first(key)

    def share_out(self, *, renewed: str = "") -> None:
        """Move the watches to the sets that were used last. `renewed` is the key of one that has just been replaced."""
        keys = self._recency.latest([*self.watch_sets, *self._dormant.keys()], self._budget)
        shares = budget.share(self._budget, keys, self._folders_wanted_by)
        # Watches are stopped before any is started, so that the budget holds at every moment.
        for key in list(self.watch_sets):
            self._watches.keep_only(key, shares.get(key, ()))
            if key not in shares:
                self._dormant.put(key, self.watch_sets.pop(key))
        for key, folders in shares.items():
            if key not in self.watch_sets:
                self.watch_sets[key] = self._dormant.get(key)
                self._dormant.remove(key)
            if key == renewed or key not in self._shares or self._shares[key].folders != folders:
                self._listen(key, folders)
        self._shares = {key: self._shares[key] for key in shares}

    def _folders_wanted_by(self, key: str) -> list[WatchedFolder]:
        return (self.watch_sets.get(key) or self._dormant.get(key)).folders

    def _listen(self, key: str, folders: list[WatchedFolder]) -> None:
        """Watch these folders for a set in use, and report as an event any change that came before the watches."""
        watch_set = self.watch_sets[key]
        unheard = watch_set.stamps_of(watch_set.unheard(folders))
        quick = {path: stamp for path, stamp in unheard.items() if stamp != ABSENT}
        self._shares[key] = _Share(folders, unheard, quick)
        if self._watches.listen(key, watch_set, folders) and not unchanged(watch_set.stamps):
            self._on_event(key)

    # Looking by `stat`, which parses nothing

    def look_quickly(self) -> bool:
        """Look at the files of the latest sets that no watch covers. Returns whether any are left to look at again."""
        stats_left = _MOST_STATS_IN_QUICK_LOOK
        for key, share in self._shares.items():
            if not share.quick or not self._recency.is_within(key, _QUICK_LOOKS_FOR_SECONDS):
                continue
            stamps = dict(islice(share.quick.items(), stats_left))
            stats_left -= len(stamps)
            if not unchanged(stamps):
                share.quick.clear()
                self._on_event(key)
        return stats_left < _MOST_STATS_IN_QUICK_LOOK

    def tick(self, *, poll: bool) -> None:
        """Start dead watches again, and look at a bounded part of what has none. With `poll`, look at everything."""
        may_have_missed_events = self._watches.repair()
        if poll:
            self._look_at_all_of([*self._fixed, *self.watch_sets, *self._dormant.keys()])
            return
        self._look_at_all_of(may_have_missed_events)
        self._look_at_unheard()
        self._report(self._dormant.look_at_vitals())
        self._report(self._dormant.go_on_with_rescan())

    def rescan(self) -> None:
        """Look at everything, in case an event was lost. The ticks that follow finish the dormant sets."""
        self._look_at_all_of([*self._fixed, *self.watch_sets])
        self._dormant.begin_rescan()
        self._report(self._dormant.go_on_with_rescan())

    def look_everywhere(self) -> None:
        """Look now at every set's files that no watch covers, because text that one has lost may have moved there."""
        self._look_at_unheard()
        self._report(self._dormant.look_at_all_vitals())

    def restart(self) -> None:
        """Replace watchdog's observer. The next tick starts every watch again."""
        self._watches.restart()

    def _look_at_unheard(self) -> None:
        self._report(key for key, share in self._shares.items() if not unchanged(share.unheard))

    def _look_at_all_of(self, keys: Iterable[str]) -> None:
        for key in keys:
            if watch_set := self.watch_set_of(key):
                may_have_changed = not unchanged(watch_set.stamps)
            else:  # the daemon's own files have no stamps
                may_have_changed = self._fixed[key].any_event
            if may_have_changed:
                self._on_change(key)

    def _report(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._on_change(key)


def _last_change(watch_set: WatchSet) -> float:
    """Return when the latest of the set's own files and folders changed."""
    latest = 0.0
    for path in watch_set.own_and_present():
        with contextlib.suppress(OSError, ValueError):
            latest = max(latest, os.lstat(path).st_ctime)
    return latest


def _stuck_stamps(watch_set: WatchSet, *, before: float) -> dict[str, int]:
    """Return the true stamp of each path that does not match the scan's, though it last changed before that scan.

    A file that cannot be read is like that, so that each rescan tries it again. The frequent looks must not.
    """
    stuck = {}
    for path, stamp in watch_set.stamps.items():
        if stamp in (ABSENT, PRESENT):
            continue
        try:
            status = os.lstat(path)
        except (FileNotFoundError, ValueError):
            continue
        except OSError:
            stuck[path] = ABSENT  # which is what `unchanged` makes of it
            continue
        if status.st_ctime < before and stamp != stamp_of(status):
            stuck[path] = stamp_of(status)
    return stuck
