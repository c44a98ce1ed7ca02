"""Each change's old and new bytes, as plain files.

A folder's suffix is the change's state, since renaming works even on a full disk.
"""

import os
import shutil
from pathlib import Path
from typing import Literal

from msgspec import Struct

from fusty.edits.draft import Plan, Write
from fusty.errors import FustyError, NewerFormatError
from fusty.store import codec
from fusty.system.files import private_folder, replace_file, sync_folder
from fusty.system.locations import Locations

VERSION = 1
Stage = Literal["pending", "done", "undoing", "undone"]


class Step(Struct, frozen=True):
    path: Path
    had_old: bool
    has_new: bool
    mode: int | None = None
    link: str = ""
    mtime_ns: int = 0


class Change(Struct, frozen=True):
    id: str
    title: str
    at: float
    steps: list[Step]
    folders: list[Path] = []  # that it made, the deepest first
    order: int = 0
    version: int = VERSION


class _Versioned(Struct):
    version: int = VERSION


class Journal:
    def __init__(self, locations: Locations) -> None:
        self._folder = locations.state / "journal"

    def place(self, change: Change, stage: str) -> Path:
        return self._folder / f"{change.id}.{stage}"

    def record(self, plan: Plan, now: float) -> Change:
        private_folder(self._folder.parent)
        steps = [
            Step(
                w.path,
                w.old is not None,
                w.new is not None,
                w.mode,
                w.link,
                w.path.stat().st_mtime_ns if w.old is not None else 0,
            )
            for w in plan.writes
        ]
        made = {folder for write in plan.writes for folder in write.path.parents if not folder.exists()}
        order = max((change.order for change, _ in self.changes()), default=0) + 1
        change = Change(os.urandom(4).hex(), plan.title, now, steps, sorted(made, reverse=True), order)
        folder = private_folder(self.place(change, "partial"))
        try:
            for number, write in enumerate(plan.writes):
                for side, data in (("old", write.old), ("new", write.new)):
                    if data is not None:
                        with open(folder / f"{number}.{side}", "wb") as file:
                            file.write(data)
                            file.flush()
                            os.fsync(file.fileno())
            replace_file(folder / "change.json", codec.dumps(change))
            self.advance(change, "partial", "pending")
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise OSError(error.errno, error.strerror, str(self._folder)) from None
        return change

    def advance(self, change: Change, stage: str, to: Stage) -> None:
        os.rename(self.place(change, stage), self.place(change, to))
        sync_folder(self._folder)

    def discard(self, change: Change, stage: str) -> None:
        # Renamed first, so that a kill halfway leaves nothing that looks like a change.
        os.rename(self.place(change, stage), self.place(change, "partial"))
        shutil.rmtree(self.place(change, "partial"))

    def sweep(self) -> None:
        """Only with the executor's lock held."""
        for folder in self._folder.glob("*.partial"):
            shutil.rmtree(folder)

    def changes(self, *stages: Stage) -> list[tuple[Change, str]]:
        """Oldest first."""
        found = []
        for file in self._folder.glob("*/change.json"):
            if (stage := file.parent.suffix[1:]) != "partial" and (not stages or stage in stages):
                try:
                    if (version := codec.loads(data := file.read_bytes(), _Versioned).version) > VERSION:
                        raise NewerFormatError(file, version, VERSION)
                    found.append((codec.loads(data, Change), stage))
                except FileNotFoundError:
                    continue
                except ValueError:
                    remedy = "Move its folder elsewhere; the files in it are plain copies."
                    raise FustyError("this part of the journal is damaged", remedy, path=file) from None
        return sorted(found, key=lambda pair: pair[0].order)

    def writes(self, change: Change, stage: str) -> list[Write]:
        folder = self.place(change, stage)
        return [
            Write(
                step.path,
                (folder / f"{number}.old").read_bytes() if step.had_old else None,
                (folder / f"{number}.new").read_bytes() if step.has_new else None,
                step.mode,
                step.link,
            )
            for number, step in enumerate(change.steps)
        ]

    def prune(self, oldest: float) -> None:
        for change, stage in self.changes("done", "undone"):
            if change.at < oldest:
                self.discard(change, stage)
