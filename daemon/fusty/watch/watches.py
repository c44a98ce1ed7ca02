"""Hearing file events, and keeping the watches alive. An event only says that a scan may be worth while."""

import contextlib
import errno
import logging
import os
from collections.abc import Callable, Collection
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from fusty.system.watching import EVERY_WATCH_IS_RECURSIVE, comparable
from fusty.watch.watch_set import TOO_BUSY_TO_WATCH, WatchedFolder, WatchSet

log = logging.getLogger("fusty")

# One filter for every watch, because a second watch on a folder replaces the first one's mask.
# Opens and closes are left out, or reading a file would be a reason to read it again.
_EVENT_FILTER: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.FileAttribEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.DirAttribEvent,
    events.EventsLostEvent,
]


class _Watch(events.FileSystemEventHandler):
    """The watch on one folder, shared by every watch set that needs it."""

    def __init__(self, folder: WatchedFolder, on_event: Callable[[str], None]) -> None:
        self.folder = folder
        self.listeners: dict[str, WatchSet] = {}
        self.handle: ObservedWatch | None = None
        self.real_path = folder.path
        self._identity: tuple[int, int] | None = None
        self._folder_has_gone = False
        self._on_event = on_event

    def find_folder(self) -> None:
        """Take note of the folder that is at the path now, before watching it."""
        self._identity = _identity_of(self.folder.path)
        self._folder_has_gone = False
        # A watch on a link misses the files at its top, so the real folder is watched.
        self.real_path = os.path.realpath(self.folder.path)

    def is_healthy(self) -> bool:
        """Whether it is started, and on the folder that is at its path now."""
        # A renamed folder keeps its emitter, and a recreated one may get the same inode, so both are checked.
        if self.handle is None or self._folder_has_gone:
            return False
        return self._identity == _identity_of(self.folder.path)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        """Pass an event on to the listeners that it may affect. Watchdog calls this on its own thread."""
        source = comparable(os.fsdecode(event.src_path))
        folder_went = event.event_type in ("deleted", "moved") and source == comparable(self.real_path)
        if folder_went:
            self._folder_has_gone = True
        # The next scan gives up a recursive watch whose folder has come to hold a repository or installed packages.
        grew_busy = self.folder.recursive and os.path.basename(source) in TOO_BUSY_TO_WATCH
        affects_all = folder_went or grew_busy or isinstance(event, events.EventsLostEvent)
        paths = self._paths_of(event)
        for key, watch_set in list(self.listeners.items()):
            if affects_all or any(watch_set.is_affected_by(path, is_folder=event.is_directory) for path in paths):
                self._on_event(key)

    def _paths_of(self, event: events.FileSystemEvent) -> list[str]:
        """Return the event's paths, both as they really are and as they are named through any link."""
        paths = [comparable(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if self.real_path != self.folder.path:
            named = comparable(self.folder.path)
            real = comparable(self.real_path)
            paths += [named + path.removeprefix(real) for path in paths]
        return paths


class Watches:
    """Watchdog's watches, each shared by the keys that listen to its folder. Each costs a thread.

    Only the task that has the turn may use it. Watchdog's thread calls `on_event` with a key that may be affected.
    """

    def __init__(self, on_event: Callable[[str], None]) -> None:
        self.limit_reached = False
        self._on_event = on_event
        self._watches: dict[WatchedFolder, _Watch] = {}
        self._folders_by_key: dict[str, set[WatchedFolder]] = {}
        self._observer = Observer()
        self._observer.start()

    def listen(self, key: str, watch_set: WatchSet, folders: Collection[WatchedFolder]) -> bool:
        """Have the key hear of what affects its set in just these folders. Returns whether any is new to it."""
        self.keep_only(key, folders)
        self._folders_by_key[key] = set(folders)
        listener = watch_set.spelled_for_events()
        hears_more = False
        for folder in folders:
            if folder not in self._watches:
                self._watches[folder] = _Watch(folder, self._on_event)
            watch = self._watches[folder]
            # A new watch counts even if it cannot start, since its folder may have just gone.
            hears_more |= key not in watch.listeners
            watch.listeners[key] = listener
            if not watch.is_healthy():
                hears_more |= self._start(watch)
        return hears_more

    def keep_only(self, key: str, folders: Collection[WatchedFolder]) -> None:
        """Take the key off its watches on all other folders, and stop those that nothing else needs."""
        before = self._folders_by_key.pop(key, set())
        if kept := before.intersection(folders):
            self._folders_by_key[key] = kept
        for folder in before - kept:
            watch = self._watches[folder]
            del watch.listeners[key]
            if not watch.listeners:
                del self._watches[folder]
                self._stop(watch)

    def repair(self) -> set[str]:
        """Start again whatever has died. Returns the keys that may have missed events."""
        if not self._observer.is_alive():
            self.restart()
        alive = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        keys: set[str] = set()
        for watch in self._watches.values():
            if watch.handle not in alive or not watch.is_healthy():
                self._start(watch)
                keys.update(watch.listeners)
        return keys

    def restart(self) -> None:
        """Replace watchdog's observer. The next `repair` starts every watch again."""
        log.warning("the file watcher died, and has been restarted")
        with contextlib.suppress(OSError, RuntimeError):
            self._observer.stop()
        self._observer = Observer()
        self._observer.start()
        for watch in self._watches.values():
            watch.handle = None

    def _start(self, watch: _Watch) -> bool:
        """Start a watch, or start it again. Returns False if that cannot be done for now."""
        self._stop(watch)  # scheduling a dead watch again does nothing unless it was unscheduled first
        watch.find_folder()
        # On a Mac, watchdog would compose a name that it is given as a string. And for a watch that is not recursive
        # it drops every event about a subfolder, or under another spelling.
        path = Path(watch.real_path)
        recursive = watch.folder.recursive or EVERY_WATCH_IS_RECURSIVE
        try:
            watch.handle = self._observer.schedule(watch, path, recursive=recursive, event_filter=_EVENT_FILTER)
        except (OSError, RuntimeError) as error:
            if _is_a_limit(error) and not self.limit_reached:
                self.limit_reached = True
                log.warning("the limit on file watches is reached, so some folders are polled instead")
            return False
        return True

    def _stop(self, watch: _Watch) -> None:
        if watch.handle:
            with contextlib.suppress(KeyError, OSError):
                self._observer.unschedule(watch.handle)
        watch.handle = None


def _identity_of(folder: str) -> tuple[int, int] | None:
    """Return the folder's device and inode, or None if it is not there."""
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_a_limit(error: OSError | RuntimeError) -> bool:
    """Whether the system has no more watches, descriptors or threads to give. Threads run out with a RuntimeError."""
    return isinstance(error, RuntimeError) or error.errno in (errno.ENOSPC, errno.EMFILE)
