"""After each scan: keeping a version of every file that has changed. Nothing here asks whether the change matters."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fusty.formats.parsed_root import ParsedRoot
from fusty.history.git_swaps import state_of
from fusty.history.store import History, file_stamp
from fusty.history.versions import Cause, RootState, TrackedRoot, Version
from fusty.model import Root, digest_of
from fusty.reading.reader import Reader
from fusty.scan import Scan
from fusty.settings.schema import Backups
from fusty.text.source import decode_text, is_binary

# Text takes about this share of its size once it is compressed.
_COMPRESSED_SHARE = 0.5
_BYTES_FOR_A_RECORD = 1000
# About this much is written in one transaction, so that other scopes never wait long for the database.
_BATCH_BYTES = 500_000


class _Sighting(Struct, frozen=True):
    """A file that is not as the history last saw it."""

    tracked: TrackedRoot
    path: str
    data: bytes = b""
    digest: str = ""  # empty if it has lost its text
    mode: int = 0
    is_new: bool = False  # it was written or moved here since the last look
    has_left: bool = False  # it is still there, but no longer part of its root


class Recorder:
    """Brings one scope's versions up to date with a scan.

    Files are read outside any transaction and stored in batches. After a kill, the next scan stores the rest.
    """

    def __init__(self, history: History, scan: Scan, settings: Backups, now: float) -> None:
        self._history = history
        self._scan = scan
        self._most_bytes = settings.max_mib << 20
        self._now = now
        self._known_room = 0  # bytes that are sure to be free
        self.is_full = False  # there was no room for some file
        self.is_behind = False  # a file has changed again since the scan

    def record(self, former_paths: Sequence[Path] = ()) -> list[TrackedRoot]:
        """Keep the new versions, and return the scope's roots, without any that are on a disk which is away."""
        history = self._history
        scope = self._scan.scope.key
        found = {s.root.name: s.parsed for s in self._scan.snapshots if not s.left_behind}
        for former in former_paths:
            history.rename_scope(str(former), scope)
        roots = {tracked.root.name: tracked for tracked in history.roots(scope)}
        # At first sight nothing is new. After it, what was made since the last look is.
        new_after = max((tracked.state.at for tracked in roots.values()), default=None)
        new_roots = [parsed.root for name, parsed in found.items() if name not in roots and parsed.documents]
        states = [self._first_state(root, roots.values(), new_after) for root in new_roots]
        roots |= {tracked.root.name: tracked for tracked in history.add_roots(scope, states)}
        at_hand = []
        sightings = []
        for name, tracked in roots.items():
            parsed = found.get(name) or ParsedRoot(root=tracked.root)
            self._follow(tracked, parsed)
            if not _is_unmounted(tracked):
                at_hand.append(tracked)
                sightings.append(self._sightings(tracked, parsed, new_after))
        for batch in _in_batches(chain.from_iterable(sightings)):
            with history.db.transaction():
                for sighting in batch:
                    self._store(sighting)
        return at_hand

    def _first_state(self, root: Root, known: Iterable[TrackedRoot], last_look: float | None) -> RootState:
        state = state_of(root, self._scan)
        if last_look is None:
            return state
        # The project's other roots know where git stood before this one appeared.
        heads = [other.state.head for other in known if other.state.head]
        return replace(state, at=last_look, head=heads[0] if heads and state.head else state.head)

    def _follow(self, tracked: TrackedRoot, parsed: ParsedRoot) -> None:
        """Note where a root is now, if its project has moved or its settings have changed."""
        if tracked.root != parsed.root:
            tracked.state = replace(tracked.state, root=parsed.root)
            self._history.save_root(tracked)

    # Looking at the files

    def _sightings(self, tracked: TrackedRoot, parsed: ParsedRoot, new_after: float | None) -> Iterator[_Sighting]:
        absent = self._history.present_files(tracked.id)
        changed = [d for d in parsed.documents if absent.pop(d.path, None) != file_stamp(d.digest, d.mode)]
        if not changed and not absent:
            return
        reader = self._scan.finder.surroundings.reader(parsed.root)
        for document in changed:
            data = reader.read(document.path)
            digest = digest_of(data or b"")
            self.is_behind |= data is None or digest != document.digest
            if data is not None:
                is_new = _was_made_since(reader.absolute(document.path), new_after)
                yield _Sighting(tracked, document.path, data, digest, document.mode, is_new=is_new)
        yield from self._absences(tracked, absent, parsed, reader)

    def _absences(
        self, tracked: TrackedRoot, paths: Iterable[str], parsed: ParsedRoot, reader: Reader
    ) -> Iterator[_Sighting]:
        """Look at the files that were not read: each has lost its text, is unreadable, or has left its root."""
        unreadable = {problem.path for problem in parsed.problems if not problem.missing}
        for path in paths:
            latest = self._history.latest(tracked.id, path)
            assert latest is not None
            if has_lost_its_text(reader, path, latest.digest):
                yield _Sighting(tracked, path, mode=latest.mode)
            elif unreadable.isdisjoint([path, *map(str, Path(path).parents)]):
                yield _Sighting(tracked, path, has_left=True)

    # Storing what was seen

    def _store(self, seen: _Sighting) -> None:
        latest = self._history.latest(seen.tracked.id, seen.path)
        if latest and seen.has_left:
            self._history.save_version(replace(latest, until=self._now))
            return
        if latest and latest.digest == seen.digest:  # it has another mode, is back in its root, or found no room before
            again = replace(latest, mode=seen.mode, until=None, kept=latest.kept or self._keep(seen.digest, seen.data))
            if again != latest:
                self._history.save_version(again)
            return
        version = Version(root=seen.tracked.id, path=seen.path, at=self._now, digest=seen.digest, mode=seen.mode)
        if latest is None and not seen.is_new:
            version = replace(version, cause=Cause.FIRST, judged=True, reviewed=True)
        if seen.digest:
            version.kept = self._keep(seen.digest, seen.data)
        self._add(version, latest)

    def _keep(self, digest: str, data: bytes) -> bool:
        """Store a version's bytes, and return whether there was room."""
        # Measuring the database for each of thousands of small files would cost more than storing them.
        self._known_room -= len(data) + _BYTES_FOR_A_RECORD
        has_room = self._known_room >= 0
        if not has_room:
            most = self._most_bytes - int(len(data) * _COMPRESSED_SHARE)
            # Once it is full, all that could be dropped has been, and seeking more means reading every version.
            has_room = self._history.size <= most if self.is_full else self._history.make_room(most, self._now)
            self._known_room = self._most_bytes - self._history.size - len(data)
        if has_room:
            self._history.contents.keep(digest, data)
        self.is_full |= not has_room
        return has_room

    def _add(self, version: Version, parent: Version | None) -> None:
        if parent:
            version.parent = parent.id
            self._history.save_version(replace(parent, until=self._now))
        self._history.save_version(version)


def _in_batches(sightings: Iterable[_Sighting]) -> Iterator[list[_Sighting]]:
    batch = []
    size = 0
    for sighting in sightings:
        batch.append(sighting)
        size += len(sighting.data) + _BYTES_FOR_A_RECORD
        if size >= _BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _was_made_since(path: str, moment: float | None) -> bool:
    """Whether a file was written or moved here after a moment, as opposed to having only now joined its root."""
    with contextlib.suppress(OSError):
        return moment is not None and os.stat(path).st_ctime >= moment
    return False


def has_lost_its_text(reader: Reader, path: str, digest: str) -> bool:
    """Whether a file is gone, or something that is not its text has taken its place. One that is denied has not."""
    absolute = reader.absolute(path)
    try:
        status = os.stat(absolute)
    except OSError as error:
        return error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
    if not stat.S_ISREG(status.st_mode):
        return True
    data = reader.read(path)
    if data is None or digest_of(data) == digest:
        return False
    # A link to another of the root's files is read only under that file's name.
    is_link = os.path.islink(absolute) or status.st_nlink > 1
    return is_link or is_binary(data, decode_text(data))


def _is_unmounted(tracked: TrackedRoot) -> bool:
    """Whether a root's folder is missing or empty, and what is there now is on another disk or a link to nothing."""
    path = tracked.root.path
    with contextlib.suppress(OSError), os.scandir(path) as listing:
        if next(listing, None):
            return False
    nearest = next(folder for folder in (path, *path.parents) if os.path.lexists(folder))
    if not os.path.exists(nearest):
        return True
    return tracked.state.device not in (0, nearest.stat().st_dev)
