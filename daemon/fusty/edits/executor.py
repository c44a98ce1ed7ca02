"""The only code that writes to the person's knowledge files."""

import contextlib
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from fusty.edits.draft import Plan, Write
from fusty.edits.journal import Change, Journal
from fusty.edits.own_changes import announce
from fusty.errors import FustyError
from fusty.system.files import TEMPORARY_SUFFIX, locked, read_if_there, replace_file, sync_folder
from fusty.system.locations import Locations, resolved


def reversed_writes(writes: Sequence[Write]) -> list[Write]:
    return [replace(write, old=write.new, new=write.old) for write in reversed(writes)]


class Executor:
    def __init__(self, locations: Locations, now: float) -> None:
        self.journal = Journal(locations)
        self._locations = locations
        self._now = now

    def lock(self) -> AbstractContextManager[None]:
        return locked(
            self._locations.state / "changes.lock", patience=10, holder="another fusty that is changing files"
        )

    def execute(self, plan: Plan) -> Change:
        with self.lock():
            self._recover()
            _require(
                plan.writes, "it has changed since the plan was made", "Nothing was changed. Run the command again."
            )
            change = self.journal.record(plan, self._now)
            try:
                self._write(plan.writes)
            except BaseException:
                with contextlib.suppress(OSError, FustyError):  # if this fails too, the next command recovers
                    self._roll_back(change, plan.writes)
                raise
            self.journal.advance(change, "pending", "done")
        return change

    def undo(self, change: Change) -> None:
        with self.lock():
            self._recover()
            writes = reversed_writes(self.journal.writes(change, "done"))
            remedy = f"Undoing would overwrite that. The old bytes are in {self.journal.place(change, 'done')}."
            _require(writes, "it has been edited since that change", remedy)
            self.journal.advance(change, "done", "undoing")
            self._finish_undo(change, writes)

    def destroy(self, plan: Plan) -> None:
        """For `purge` alone: no journal, and so no way back."""
        _require(plan.writes, "it has changed since the plan was made", "Nothing was changed. Run the command again.")
        self._write(plan.writes)

    def recover(self) -> list[str]:
        """Finish or take back what a crash interrupted. Returns what to tell the person."""
        if not self.journal.changes("pending", "undoing"):
            return []
        with self.lock():
            return self._recover()

    def _recover(self) -> list[str]:
        self.journal.sweep()
        told = []
        for change, stage in self.journal.changes("pending", "undoing"):
            writes = self.journal.writes(change, stage)
            for folder in {resolved(write.path).parent for write in writes}:
                for stray in folder.glob(f".*{TEMPORARY_SUFFIX}"):
                    stray.unlink()
            untouched = all(read_if_there(write.path) in (write.old, write.new) for write in writes)
            if stage == "undoing" and untouched:
                self._finish_undo(change, reversed_writes(writes))
                told.append(f"Finished undoing an interrupted change: {change.title}.")
            elif untouched:
                self._write(writes)
                self.journal.advance(change, stage, "done")
                told.append(f"Finished an interrupted change: {change.title}.")
            else:
                kept = self._roll_back(change, writes, stage)
                told.append(
                    f"A change was interrupted ({change.title}) and its files have been edited since. "
                    f"Some entries may now be in two places; the old bytes are in {kept}."
                )
        return told

    def _write(self, writes: Sequence[Write]) -> None:
        announce(self._locations, [(write.path, write.old, write.new) for write in writes], self._now)
        for write in writes:
            if (found := read_if_there(write.path)) != write.new:
                if found != write.old:
                    raise FustyError("it changed while fusty was at work", "Run the command again.", path=write.path)
                _put(write)

    def _roll_back(self, change: Change, writes: Sequence[Write], stage: str = "pending") -> Path:
        """Stop at the first file that someone else has edited: the copies made before it may be all there is."""
        for write in reversed_writes(writes):
            found = read_if_there(write.path)
            if found not in (write.old, write.new):
                self.journal.advance(change, stage, "undone")
                return self.journal.place(change, "undone")
            if found == write.old:
                _put(write)
        _remove_folders(change)
        self.journal.discard(change, stage)
        return self.journal.place(change, stage)

    def _finish_undo(self, change: Change, writes: Sequence[Write]) -> None:
        self._write(writes)
        for step in change.steps:
            if step.had_old and not step.link:
                with contextlib.suppress(OSError):  # outside git, this is the file's age
                    os.utime(step.path, ns=(step.mtime_ns, step.mtime_ns))
        _remove_folders(change)
        self.journal.advance(change, "undoing", "undone")


def _require(writes: Sequence[Write], cause: str, remedy: str) -> None:
    for write in writes:
        if read_if_there(write.path) != write.old:
            raise FustyError(cause, remedy, path=write.path)
        # Replacing a file needs only its folder to be writable, but read-only is the person's wish.
        if write.old is not None and not (write.path.stat().st_mode & 0o222 and os.access(write.path, os.W_OK)):
            raise FustyError("it is read-only", "Nothing was changed. Make it writable first.", path=write.path)


def _put(write: Write) -> None:
    if write.new is None:
        write.path.unlink()
        sync_folder(write.path.parent)
    elif write.link:
        os.symlink(write.link, write.path)
    else:
        replace_file(write.path, write.new, mode=write.mode if write.old is None else None)


def _remove_folders(change: Change) -> None:
    for folder in change.folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
