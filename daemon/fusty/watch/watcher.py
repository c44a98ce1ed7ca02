"""File events, as hints: which folders to watch for a scan, and keeping those watches alive."""

import contextlib
import errno
import logging
import os
from collections.abc import Callable, Collection, Iterable

from msgspec import Struct
from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from fusty.formats.aria import IMAGES
from fusty.model import Root
from fusty.reading.cache import ABSENT, ScanCache

log = logging.getLogger("fusty")
# One filter for every watch, because a second watch on a folder replaces the first one's mask.
# Opens and closes are left out, or reading a file would be a reason to read it again.
_FILTER: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    *(events.FileAttribEvent, events.DirAttribEvent, events.EventsLostEvent),
]
_KNOWLEDGE = (".md", ".mdc", ".yaml", *IMAGES)
# Each watch costs a thread, so a root with many folders gets one recursive watch.
_FEW_FOLDERS = 12
_MOST_WATCHES = 256

WatchedFolder = tuple[str, bool]  # a folder, and whether what is below it is watched too


class WatchSet(Struct):
    """What one scan depended on."""

    stamps: dict[str, int] = {}
    listed: Collection[str] = ()
    awaited: Collection[str] = ()  # absent folders on the way to a file that would matter
    spots: Collection[WatchedFolder] = ()
    anything: bool = False
    polled: bool = False  # not all of it could be watched

    def cares(self, path: str, *, folder: bool) -> bool:
        if self.anything or path in self.stamps or path in self.awaited:
            return True
        parent, _, name = path.rpartition("/")
        return parent in self.listed and name[:1] != "." and (folder or name.lower().endswith(_KNOWLEDGE))


def watch_set_of(cache: ScanCache, roots: Iterable[Root], home: str) -> WatchSet:
    folders, awaited = set(cache.listed), set()
    for path, stamp in cache.stamps.items():
        if (
            path not in cache.glanced
            and (parent := path.rpartition("/")[0]) not in folders
            and path not in cache.listed
        ):
            while stamp == ABSENT and parent and not os.path.isdir(parent):
                awaited.add(parent)
                parent = parent.rpartition("/")[0]
            folders.add(parent)
    # The home folder, and those above it, are too busy to be worth it.
    folders = {folder for folder in folders if not f"{home}/".startswith(f"{folder}/")}
    spots: list[WatchedFolder] = []
    for root in roots:
        top = os.path.realpath(root.path)
        below = {folder for folder in folders if f"{folder}/".startswith(f"{top}/")}
        whole = (
            root.file
            or (root.path == root.project and root.format in ("agent", "codemap"))
            or os.path.lexists(f"{top}/.git")
        )
        if len(below) > _FEW_FOLDERS and not whole:
            spots.append((top, True))
            folders -= below
    spots += [(folder, False) for folder in sorted(folders, key=lambda folder: (folder.count("/"), folder))]
    return WatchSet(cache.stamps, cache.listed, awaited, spots[:_MOST_WATCHES], polled=len(spots) > _MOST_WATCHES)


class _Watch(events.FileSystemEventHandler):
    def __init__(self, spot: WatchedFolder, notify: Callable[[str], None]) -> None:
        self.spot = spot
        self.listeners: dict[str, WatchSet] = {}
        self.handle: ObservedWatch | None = None
        self.identity: tuple[int, int] | None = None
        self.broken = False
        self._real = spot[0]
        self._notify = notify

    def locate(self) -> str:
        """A watch on a link misses the files at its top, so the real folder is watched."""
        self._real = os.path.realpath(self.spot[0])
        return self._real

    def dispatch(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        itself = paths[:1] == [self._real] and event.event_type in ("deleted", "moved")
        self.broken |= itself
        lost = itself or isinstance(event, events.EventsLostEvent)
        paths += [self.spot[0] + path[len(self._real) :] for path in paths if self._real != self.spot[0]]
        for key, interest in list(self.listeners.items()):
            if lost or any(interest.cares(path, folder=event.is_directory) for path in paths):
                self._notify(key)


class Watcher:
    """Used from the worker thread only. `notify` is called from watchdog's, with the key of an interest."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self.interests: dict[str, WatchSet] = {}
        self.limited = False
        self._notify = notify
        self._watches: dict[WatchedFolder, _Watch] = {}
        self._observer = Observer()
        self._observer.start()

    def follow(self, key: str, interest: WatchSet | None) -> bool:
        """True if a watch is new, so that something may have changed unseen since the scan."""
        old, armed = self.interests.pop(key, WatchSet()), False
        if interest:
            self.interests[key] = interest
            for spot in interest.spots:
                watch = self._watches.setdefault(spot, _Watch(spot, self._notify))
                watch.listeners[key] = interest
                armed |= not self._healthy(watch) and self._arm(watch)
        for spot in set(old.spots) - set(interest.spots if interest else ()):
            del (watch := self._watches[spot]).listeners[key]
            if not watch.listeners:
                self._disarm(self._watches.pop(spot))
        return armed

    def repair(self) -> set[str]:
        """Re-arm what has died. Returns the keys that may have missed events, or that must be polled."""
        if not self._observer.is_alive():
            self.restart()
        alive, keys = self._alive(), {key for key, interest in self.interests.items() if interest.polled}
        for watch in self._watches.values():
            if watch.handle not in alive or not self._healthy(watch):
                self._arm(watch)
                keys.update(watch.listeners)
        return keys

    def restart(self) -> None:
        log.warning("the file watcher died, and has been restarted")
        self.stop()
        self._observer = Observer()
        self._observer.start()
        for watch in self._watches.values():
            watch.handle = None

    def stop(self) -> None:
        with contextlib.suppress(OSError, RuntimeError):
            self._observer.stop()

    def _alive(self) -> set[ObservedWatch]:
        return {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}

    @staticmethod
    def _identity(folder: str) -> tuple[int, int] | None:
        with contextlib.suppress(OSError):
            status = os.stat(folder)
            return status.st_dev, status.st_ino
        return None

    def _healthy(self, watch: _Watch) -> bool:
        # A renamed folder keeps its emitter, and a recreated one may get the same inode, so both are checked.
        return not watch.broken and watch.handle is not None and watch.identity == self._identity(watch.spot[0])

    def _arm(self, watch: _Watch) -> bool:
        self._disarm(watch)
        watch.identity, watch.broken = self._identity(watch.spot[0]), False
        try:
            watch.handle = self._observer.schedule(watch, watch.locate(), recursive=watch.spot[1], event_filter=_FILTER)
        except (OSError, RuntimeError) as error:
            if getattr(error, "errno", errno.EMFILE) in (errno.ENOSPC, errno.EMFILE) and not self.limited:
                self.limited = True
                log.warning("the limit on file watches is reached, so some folders are polled instead")
        return watch.handle is not None

    def _disarm(self, watch: _Watch) -> None:
        # Scheduling a dead watch again does nothing unless it was unscheduled first.
        if watch.handle:
            with contextlib.suppress(KeyError, OSError):
                self._observer.unschedule(watch.handle)
        watch.handle = None
