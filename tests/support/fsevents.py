"""A stand-in for watchdog's C module on macOS, under which its real FSEvents emitter runs on Linux.

Like the real thing, a stream reports everything below its folder, under the names on the disk, and holds descriptors.
"""

import contextlib
import importlib
import os
import resource
import sys
import threading
from pathlib import Path

DESCRIPTORS_FOR_A_STREAM = 11
LAUNCHD_SOFT_LIMIT = 256
_FLAGS = {
    "is_root_changed": 0x20,
    "is_created": 0x100,
    "is_removed": 0x200,
    "is_inode_meta_mod": 0x400,
    "is_renamed": 0x800,
    "is_modified": 0x1000,
    "is_owner_change": 0x4000,
    "is_xattr_mod": 0x8000,
    "is_directory": 0x20000,
}


class NativeEvent:
    def __init__(self, path, inode, flags, event_id):
        self.path = path
        self.inode = inode
        for name, bit in _FLAGS.items():
            setattr(self, name, bool(flags & bit))


class Stream:
    """It finds its events by comparing listings. Its descriptors are of its folder, which shows where streams are."""

    spell = str  # how the disk spells a path

    def __init__(self, paths, latency):
        (self._top,) = paths
        self._stopped = threading.Event()

    def run(self, callback, on_start):
        descriptors = [os.open(self._top, os.O_PATH) for _ in range(DESCRIPTORS_FOR_A_STREAM)]
        before = self._listing()
        on_start()
        while not self._stopped.wait(0.1):
            now = self._listing()
            events = list(self._events(before, now))
            before = now
            if events:
                paths, inodes, flags = zip(*events, strict=True)
                callback([Stream.spell(path) for path in paths], inodes, flags, range(len(events)))
        for descriptor in descriptors:
            os.close(descriptor)

    def stop(self):
        self._stopped.set()

    def _listing(self):
        """The kind and time of change of each thing, by its path and inode. A folder's contents are not its change."""
        found = {}
        for folder, _, files in os.walk(self._top):
            try:
                found[folder, os.lstat(folder).st_ino] = (_FLAGS["is_directory"], 0)
                for name in files:
                    status = os.lstat(f"{folder}/{name}")
                    found[f"{folder}/{name}", status.st_ino] = (0, status.st_ctime_ns)
            except FileNotFoundError:
                return self._listing()
        return found

    def _events(self, before, now):
        gone = before.keys() - now.keys()
        come = now.keys() - before.keys()
        renamed = {inode for _, inode in gone} & {inode for _, inode in come}
        for items, listing, flag in ((gone, before, "is_removed"), (come, now, "is_created")):
            for path, inode in sorted(items):
                kind, _ = listing[path, inode]
                yield path, inode, kind | _FLAGS["is_renamed" if inode in renamed else flag]
        for item in before.keys() & now.keys():
            if before[item] != now[item]:
                yield *item, _FLAGS["is_modified"]
        if any(path == self._top for path, _ in gone):
            yield self._top, 0, _FLAGS["is_root_changed"]


def streams_of(process):
    """The folders that a daemon has streams on."""
    folders = []
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            folders.append(descriptor.readlink())
    return {folder for folder in folders if folders.count(folder) >= DESCRIPTORS_FOR_A_STREAM}


def command(spell="str"):
    """The command for a daemon that watches as on a Mac. `spell` is the source of a function for `Stream.spell`."""
    script = (
        f"import sys, unicodedata\nsys.path.append({str(Path(__file__).parent)!r})\n"
        f"import fsevents\nfsevents.Stream.spell = {spell}\nfsevents.run_fusty()\n"
    )
    return sys.executable, "-B", "-c", script, "daemon"


def run_fusty():
    """Run fusty with launchd's limit on descriptors. Only the modules that watch take this for a Mac."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (LAUNCHD_SOFT_LIMIT, hard))
    sys.modules["_watchdog_fsevents"] = sys.modules[__name__]
    cli = importlib.import_module("fusty.cli")
    importlib.import_module("fusty.system")
    sys.platform = "darwin"
    importlib.import_module("watchdog.observers")
    importlib.import_module("fusty.system.watching")
    sys.platform = "linux"
    cli.main()
