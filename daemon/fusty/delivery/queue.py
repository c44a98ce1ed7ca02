"""The files that the shim reads. `nudges/hook.sh` is the other half of this protocol.

Each project has a slot, a folder in a mirror of its path, and the global roots share one. A nudge is a file in a slot,
named RECEIPT.ID, that never changes: the headline and the context as JSON strings, the box, a blank line, and a record
of what it says. The shim claims it by moving it to receipts/RECEIPT, so a receipt is enough to tell what was delivered.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from fusty.errors import blaming_path
from fusty.model import Scope, short_id
from fusty.store import codec
from fusty.store.state import NudgeRecord
from fusty.system.files import private_folder
from fusty.system.locations import Locations

VERSION = 1
_LIFETIME_SECONDS = 25 * 3600
_SLOT = ".fusty-slot"
_LAST_SHOWN = ".shown"  # in a slot; the shim writes the name of the nudge that it printed there


class Receipt(Struct, frozen=True):
    """A nudge that the shim has claimed."""

    path: Path
    nudge: NudgeRecord | None  # None if the file holds no record
    claimed_at: float


class Queue:
    """The slots and the receipts."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self.receipts = locations.queue / "receipts"
        self.shared = locations.queue / "global"
        self.prompts = locations.queue / "prompts"  # a file for each agent, which the shim dates at each prompt
        self.projects = locations.queue / "projects"

    def prepare(self) -> None:
        """Make the folders that the shim expects, since it makes none."""
        private_folder(self._locations.state)
        for folder in (self.receipts, self.shared, self.prompts, self.projects, self._locations.visits):
            folder.mkdir(parents=True, exist_ok=True)

    def slot(self, scope: Scope) -> Path:
        """Return the folder in which a scope's nudge waits."""
        return self.shared if scope.root else self._project_slot(scope.path)

    def _project_slot(self, project: Path) -> Path:
        return Path(f"{self.projects}{project}") / _SLOT

    def nearest_project(self, folder: Path) -> Path | None:
        """Return the project whose slot the shim would use in this folder, if any has one."""
        for path in (folder, *folder.parents):
            if os.path.isdir(self._project_slot(path)):
                return path
        return None

    def last_shown(self, folder: Path) -> str:
        """Return the id of the nudge that the shim last printed in this folder, or ""."""
        project = self.nearest_project(folder)
        slot = self._project_slot(project) if project else self.shared
        try:
            file_name = (slot / _LAST_SHOWN).read_text().strip()
        except (OSError, ValueError):
            return ""
        _, _, nudge_id = file_name.rpartition(".")
        return nudge_id

    def queued(self, scope: Scope) -> list[Path]:
        """Return the nudges that are waiting for a scope."""
        paths = _visible_files(self.slot(scope))
        if scope.root:  # global roots share a slot
            return [path for path in paths if f".{_id_prefix(scope)}" in path.name]
        return paths

    def stage(self, nudge: NudgeRecord, words: str) -> Path:
        """Write a nudge out of the shim's sight, dated at its expiry, and return its path."""
        staged = self._locations.queue / f"staged-{nudge.id}"
        expiry = time.time() + _LIFETIME_SECONDS
        try:
            with blaming_path(self._locations.queue):
                staged.write_bytes(f"{words}\n".encode() + codec.dumps(nudge) + b"\n")
            os.utime(staged, (expiry, expiry))
        except OSError:
            staged.unlink(missing_ok=True)
            raise
        return staged

    def read_receipts(self) -> Iterator[Receipt]:
        """Yield each receipt that is waiting to be recorded."""
        for path in _visible_files(self.receipts):
            with contextlib.suppress(FileNotFoundError):
                # The shim's rename set the change time.
                yield Receipt(path, nudge=record_in(path), claimed_at=path.stat().st_ctime)

    def close(self, scope: Scope) -> None:
        """Withdraw a scope's nudges. A project's slot goes too, with the folders above it that are then empty."""
        for path in self.queued(scope):
            path.unlink(missing_ok=True)
        if scope.root:
            return
        slot = self.slot(scope)
        with contextlib.suppress(OSError):  # at the first folder that is not empty
            (slot / _LAST_SHOWN).unlink(missing_ok=True)
            for folder in (slot, *slot.parents):
                if folder == self.projects:
                    break
                folder.rmdir()

    def sweep(self, scopes: list[Scope]) -> None:
        """Withdraw what none of these scopes accounts for, as after the database was lost."""
        for path in self._locations.queue.glob("staged-*"):
            path.unlink(missing_ok=True)
        self._sweep_shared([scope for scope in scopes if scope.root])
        self._sweep_projects({scope.path for scope in scopes if not scope.root})

    def _sweep_shared(self, global_scopes: list[Scope]) -> None:
        known = {path for scope in global_scopes for path in self.queued(scope)}
        for path in _visible_files(self.shared):
            if path not in known:
                path.unlink(missing_ok=True)

    def _sweep_projects(self, projects: set[Path]) -> None:
        for slot in list(self.projects.rglob(_SLOT)):
            project = "/" / slot.parent.relative_to(self.projects)
            if project not in projects:
                self.close(Scope(project))


def new_id(scope: Scope) -> str:
    """Return an id for a new nudge. Its start tells which scope it is for."""
    return _id_prefix(scope) + os.urandom(4).hex()


def _id_prefix(scope: Scope) -> str:
    return short_id(scope.key)


def record_in(path: Path) -> NudgeRecord | None:
    """Return the record at the end of a nudge or receipt, or None if the file is gone or has none."""
    try:
        _, _, last_line = path.read_bytes().rstrip().rpartition(b"\n")
        return codec.loads(last_line, NudgeRecord)
    except (FileNotFoundError, ValueError):
        return None


def would_print(path: Path, words: str) -> bool:
    """Whether a queued nudge has these words, and has not expired or been claimed."""
    try:
        return path.read_bytes().startswith(words.encode()) and path.stat().st_mtime > time.time()
    except FileNotFoundError:
        return False


def _visible_files(folder: Path) -> list[Path]:
    """Return what the shim's `*` would match in a folder."""
    try:
        return [folder / name for name in os.listdir(folder) if not name.startswith(".")]
    except (FileNotFoundError, NotADirectoryError):
        return []
