"""Each change's old and new bytes, as plain files.

A folder's suffix is the change's stage, since renaming works even on a full disk.
"""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast

from msgspec import Struct

from fusty.edits.draft import Plan, Write
from fusty.errors import FustyError, NewerFormatError
from fusty.store import codec
from fusty.system.files import private_folder, replace_file, sync_folder
from fusty.system.locations import Locations

VERSION = 1
# A partial folder is still being written, or is being deleted. It is no change.
Stage = Literal["partial", "pending", "done", "undoing", "undone"]


class Step(Struct, frozen=True):
    """What a change does to one file. The bytes are in files beside the record."""

    path: Path
    had_old: bool
    has_new: bool
    mode: int | None = None
    link: str = ""
    mtime_ns: int = 0
    dead_link: str = ""
    new_link: str = ""
    new_spelling: str = ""

    @classmethod
    def of(cls, write: Write) -> "Step":
        """Return the step for a write that has not been made yet."""
        had_old = write.old is not None
        return cls(
            write.path,
            had_old=had_old,
            has_new=write.new is not None,
            mode=write.mode,
            link=write.link,
            mtime_ns=write.path.stat().st_mtime_ns if had_old else 0,
            dead_link=write.dead_link,
            new_link=write.new_link,
            new_spelling=write.new_spelling,
        )


class ProjectFolder(Struct, frozen=True):
    """A project that was read for a change, and what identifies its folder under any name."""

    path: Path
    fingerprint: tuple[int, ...]


class Change(Struct, frozen=True):
    """The record of one approved plan."""

    id: str
    title: str
    at: float
    steps: list[Step]
    folders: list[Path] = []  # that it made, the deepest first
    order: int = 0
    version: int = VERSION
    projects: list[ProjectFolder] = []  # the first release recorded none
    sitting: str = ""  # shared by the changes of one review, which are undone together


class StagedChange(Struct, frozen=True):
    """A change, and how far it has come."""

    change: Change
    stage: Stage


class _Versioned(Struct):
    version: int = VERSION


class Journal:
    """The changes that fusty has made or begun, a folder each."""

    def __init__(self, locations: Locations) -> None:
        self._folder = locations.state / "journal"

    def folder_of(self, change: Change, stage: Stage) -> Path:
        """Return where a change's bytes are kept while it is at a stage."""
        return self._folder / f"{change.id}.{stage}"

    def record(self, plan: Plan, now: float, projects: Sequence[ProjectFolder] = (), sitting: str = "") -> Change:
        """Store a plan as a pending change. When this returns, all of its bytes are on the disk."""
        private_folder(self._folder.parent)
        new_folders = {folder for write in plan.writes for folder in write.path.parents if not folder.exists()}
        last_order = max((staged.change.order for staged in self.changes()), default=0)
        change = Change(
            id=os.urandom(4).hex(),
            title=plan.title,
            at=now,
            steps=[Step.of(write) for write in plan.writes],
            folders=sorted(new_folders, reverse=True),
            order=last_order + 1,
            projects=list(projects),
            sitting=sitting,
        )
        folder = private_folder(self.folder_of(change, "partial"))
        try:
            for number, write in enumerate(plan.writes):
                _store(folder / f"{number}.old", write.old)
                _store(folder / f"{number}.new", write.new)
            replace_file(folder / "change.json", codec.dumps(change))
            self.advance(change, "partial", "pending")
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise OSError(error.errno, error.strerror, str(self._folder)) from None
        return change

    def update(self, change: Change, stage: Stage) -> None:
        """Store a change's record again if it differs, as it does once its project has been renamed."""
        file = self.folder_of(change, stage) / "change.json"
        if _read_change(file) != change:
            replace_file(file, codec.dumps(change))

    def advance(self, change: Change, stage: Stage, to: Stage) -> None:
        """Move a change from one stage to another."""
        os.rename(self.folder_of(change, stage), self.folder_of(change, to))
        sync_folder(self._folder, whole_drive=True)

    def discard(self, change: Change, stage: Stage) -> None:
        """Delete a change and its bytes."""
        # Renamed first, so that a kill halfway leaves nothing that looks like a change.
        partial = self.folder_of(change, "partial")
        os.rename(self.folder_of(change, stage), partial)
        shutil.rmtree(partial)

    def sweep(self) -> None:
        """Delete the partial folders that a kill left. Call it only with the executor's lock held."""
        for folder in self._folder.glob("*.partial"):
            shutil.rmtree(folder)

    def changes(self, *stages: Stage) -> list[StagedChange]:
        """Return the changes at any of the stages, or all of them, oldest first."""
        found = []
        for file in self._folder.glob("*/change.json"):
            stage = cast("Stage", file.parent.suffix.removeprefix("."))
            if stage == "partial" or (stages and stage not in stages):
                continue
            try:
                found.append(StagedChange(_read_change(file), stage))
            except FileNotFoundError:
                continue  # another fusty has just moved it on
        return sorted(found, key=lambda staged: staged.change.order)

    def writes(self, change: Change, stage: Stage) -> list[Write]:
        """Return the writes that a change makes, with their bytes."""
        folder = self.folder_of(change, stage)
        writes = []
        for number, step in enumerate(change.steps):
            old = (folder / f"{number}.old").read_bytes() if step.had_old else None
            new = (folder / f"{number}.new").read_bytes() if step.has_new else None
            write = Write(
                step.path,
                old,
                new,
                mode=step.mode,
                link=step.link,
                dead_link=step.dead_link,
                new_link=step.new_link,
                new_spelling=step.new_spelling,
            )
            writes.append(write)
        return writes

    def prune(self, oldest: float) -> None:
        """Discard the finished changes from before a time."""
        for staged in self.changes("done", "undone"):
            if staged.change.at < oldest:
                self.discard(staged.change, staged.stage)


def _store(path: Path, data: bytes | None) -> None:
    """Write one side of a step through to the disk. None stands for no file."""
    if data is None:
        return
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _read_change(file: Path) -> Change:
    data = file.read_bytes()
    try:
        version = codec.loads(data, _Versioned).version
        if version > VERSION:
            raise NewerFormatError(file, version, VERSION)
        return codec.loads(data, Change)
    except ValueError:
        remedy = "Move its folder elsewhere; the files in it are plain copies."
        raise FustyError("this part of the journal is damaged", remedy, path=file) from None
