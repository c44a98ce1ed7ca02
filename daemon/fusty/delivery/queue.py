"""The files that the shim reads. `nudges/hook.sh` is the other half of this protocol.

A nudge is a file that never changes: the headline and the context as JSON strings, the box, a blank line,
and a record of what it says. So a receipt is enough to tell what was delivered.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from fusty.errors import naming
from fusty.model import Scope, short_id
from fusty.store import codec
from fusty.store.state import NudgeRecord
from fusty.system.files import private_folder
from fusty.system.locations import Locations

VERSION = 1
LIFETIME = 25 * 3600
_SLOT = ".fusty-slot"


class Queue:
    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self.receipts = locations.queue / "receipts"
        self.shared = locations.queue / "global"
        self._projects = locations.queue / "projects"

    def prepare(self) -> None:
        private_folder(self._locations.state)
        for folder in (self.receipts, self.shared, self._projects, self._locations.visits):
            folder.mkdir(parents=True, exist_ok=True)

    def slot(self, scope: Scope) -> Path:
        return self.shared if scope.root else self._slot_at(scope.path)

    def _slot_at(self, project: Path) -> Path:
        return Path(f"{self._projects}{project}") / _SLOT

    def nearest_project(self, folder: Path) -> Path | None:
        """Where the shim would stop."""
        return next((path for path in (folder, *folder.parents) if os.path.isdir(self._slot_at(path))), None)

    def last_shown(self, folder: Path) -> str:
        project = self.nearest_project(folder)
        with contextlib.suppress(OSError, ValueError):
            name = ((self._slot_at(project) if project else self.shared) / ".shown").read_text()
            return name.strip().rpartition(".")[2]
        return ""

    def queued(self, scope: Scope) -> list[Path]:
        """A nudge's id starts with its scope's mark, because global roots share a folder."""
        slot, mark = self.slot(scope), f".{short_id(scope.key)}"
        return [slot / name for name in _names(slot) if mark in name or not scope.root]

    def stage(self, nudge: NudgeRecord, words: str) -> Path:
        """Write it out of the shim's sight, dated at its expiry."""
        staged = self._locations.queue / f"staged-{nudge.id}"
        try:
            with naming(self._locations.queue):
                staged.write_bytes(f"{words}\n".encode() + codec.dumps(nudge) + b"\n")
            os.utime(staged, (expiry := time.time() + LIFETIME, expiry))
        except OSError:
            staged.unlink(missing_ok=True)
            raise
        return staged

    def claimed(self) -> Iterator[tuple[Path, NudgeRecord | None, float]]:
        """Each receipt, what it said, and when the shim claimed it."""
        for name in _names(self.receipts):
            with contextlib.suppress(FileNotFoundError):
                path = self.receipts / name
                yield path, record_in(path), path.stat().st_ctime

    def close(self, scope: Scope) -> None:
        for path in self.queued(scope):
            path.unlink(missing_ok=True)
        if not scope.root:
            with contextlib.suppress(OSError):
                (self.slot(scope) / ".shown").unlink(missing_ok=True)
                for folder in (slot := self.slot(scope), *slot.parents):
                    if folder != self._projects:
                        folder.rmdir()

    def sweep(self, scopes: list[Scope]) -> None:
        """Withdraw what no known scope accounts for, as after the database was lost."""
        known = {path for scope in scopes if scope.root for path in self.queued(scope)}
        strays = [*self._locations.queue.glob("staged-*"), *(self.shared / name for name in _names(self.shared))]
        for path in strays:
            if path not in known:
                path.unlink(missing_ok=True)
        projects = {scope.path for scope in scopes if not scope.root}
        for slot in list(self._projects.rglob(_SLOT)):
            if (project := "/" / slot.parent.relative_to(self._projects)) not in projects:
                self.close(Scope(project))


def new_id(scope: Scope) -> str:
    return short_id(scope.key) + os.urandom(4).hex()


def record_in(path: Path) -> NudgeRecord | None:
    try:
        return codec.loads(path.read_bytes().rstrip().rpartition(b"\n")[2], NudgeRecord)
    except (FileNotFoundError, ValueError):
        return None


def _names(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if not name.startswith(".")]
    except (FileNotFoundError, NotADirectoryError):
        return []
