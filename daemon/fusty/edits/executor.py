"""The only code that writes to the person's knowledge files."""

import contextlib
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from fusty.edits.draft import Plan, Write
from fusty.edits.journal import Change, Journal, Stage
from fusty.edits.own_changes import announce
from fusty.errors import FustyError
from fusty.system.files import TEMPORARY_SUFFIX, locked, read_if_there, replace_file, sync_folder
from fusty.system.locations import Locations, resolved

_ANY_WRITE_BIT = 0o222


def reversed_writes(writes: Sequence[Write]) -> list[Write]:
    """Return the writes that take these back."""
    return [replace(write, old=write.new, new=write.old) for write in reversed(writes)]


class Executor:
    """Carries out plans, undoes them, and recovers from a kill in the middle of either."""

    def __init__(self, locations: Locations, now: float) -> None:
        self.journal = Journal(locations)
        self._locations = locations
        self._now = now

    def lock(self) -> AbstractContextManager[None]:
        """Return the lock that lets one fusty at a time change files."""
        lock_file = self._locations.state / "changes.lock"
        return locked(lock_file, patience=10, holder="another fusty that is changing files")

    def execute(self, plan: Plan) -> Change:
        """Journal a plan and make its writes. If one fails, take back the others."""
        with self.lock():
            self._recover()
            _require_as_planned(plan)
            change = self.journal.record(plan, self._now)
            try:
                self._write(plan.writes)
            except BaseException:
                with contextlib.suppress(OSError, FustyError):  # if this fails too, the next command recovers
                    self._roll_back(change, plan.writes, "pending")
                raise
            self.journal.advance(change, "pending", "done")
        return change

    def undo(self, change: Change) -> None:
        """Put back the bytes from before a change, unless one of its files has been edited since."""
        with self.lock():
            self._recover()
            writes = reversed_writes(self.journal.writes(change, "done"))
            remedy = f"Undoing would overwrite that. The old bytes are in {self.journal.folder_of(change, 'done')}."
            _require_writable(writes, "it has been edited since that change", remedy)
            self.journal.advance(change, "done", "undoing")
            self._finish_undo(change, writes)

    def execute_without_journal(self, plan: Plan) -> None:
        """Make a plan's writes and leave no way back. This is for `purge` alone."""
        _require_as_planned(plan)
        self._write(plan.writes)

    def recover(self) -> list[str]:
        """Finish or take back what a crash interrupted, and return what to tell the person."""
        if not self.journal.changes("pending", "undoing"):
            return []
        with self.lock():
            return self._recover()

    def _recover(self) -> list[str]:
        self.journal.sweep()
        interrupted = self.journal.changes("pending", "undoing")
        return [self._recover_change(staged.change, staged.stage) for staged in interrupted]

    def _recover_change(self, change: Change, stage: Stage) -> str:
        """Finish one interrupted change or, if its files have been edited since, take back what can be."""
        writes = self.journal.writes(change, stage)
        _remove_temporary_files(writes)
        edited_since = any(read_if_there(write.path) not in (write.old, write.new) for write in writes)
        if edited_since:
            kept_in = self._roll_back(change, writes, stage)
            return (
                f"A change was interrupted ({change.title}) and its files have been edited since. "
                f"Some entries may now be in two places; the old bytes are in {kept_in}."
            )
        if stage == "undoing":
            self._finish_undo(change, reversed_writes(writes))
            return f"Finished undoing an interrupted change: {change.title}."
        self._write(writes)
        self.journal.advance(change, stage, "done")
        return f"Finished an interrupted change: {change.title}."

    def _write(self, writes: Sequence[Write]) -> None:
        """Make each write that has not been made yet."""
        announce(self._locations, writes, self._now)
        for write in writes:
            found = read_if_there(write.path)
            if found == write.new:
                continue
            if found != write.old:
                raise FustyError("it changed while fusty was at work", "Run the command again.", path=write.path)
            _put(write)

    def _roll_back(self, change: Change, writes: Sequence[Write], stage: Stage) -> Path:
        """Take back the writes that were made, and return the change's folder in the journal.

        It stops at the first file that someone else has edited, since the copies made before it may be all there is.
        """
        for write in reversed_writes(writes):
            found = read_if_there(write.path)
            if found not in (write.old, write.new):
                self.journal.advance(change, stage, "undone")
                return self.journal.folder_of(change, "undone")
            if found == write.old:
                _put(write)
        _remove_folders(change)
        self.journal.discard(change, stage)
        return self.journal.folder_of(change, stage)

    def _finish_undo(self, change: Change, writes: Sequence[Write]) -> None:
        self._write(writes)
        for step in change.steps:
            if step.had_old and not step.link:
                with contextlib.suppress(OSError):  # outside git, this is the file's age
                    os.utime(step.path, ns=(step.mtime_ns, step.mtime_ns))
        _remove_folders(change)
        self.journal.advance(change, "undoing", "undone")


def _require_as_planned(plan: Plan) -> None:
    remedy = "Nothing was changed. Run the command again."
    _require_writable(plan.writes, "it has changed since the plan was made", remedy)


def _require_writable(writes: Sequence[Write], cause: str, remedy: str) -> None:
    """Refuse a file that is read-only, and, with `cause` and `remedy`, one that does not hold the expected bytes."""
    for write in writes:
        if read_if_there(write.path) != write.old:
            raise FustyError(cause, remedy, path=write.path)
        # Replacing a file needs only its folder to be writable, but read-only is the person's wish.
        if write.old is not None and _is_read_only(write.path):
            raise FustyError("it is read-only", "Nothing was changed. Make it writable first.", path=write.path)


def _is_read_only(path: Path) -> bool:
    return not path.stat().st_mode & _ANY_WRITE_BIT or not os.access(path, os.W_OK)


def _put(write: Write) -> None:
    """Give one file its new bytes, or delete it."""
    if write.new is None:
        write.path.unlink()
        sync_folder(write.path.parent)
    elif write.link:
        os.symlink(write.link, write.path)
    else:
        replace_file(write.path, write.new, mode=write.mode if write.old is None else None)


def _remove_temporary_files(writes: Sequence[Write]) -> None:
    for folder in {resolved(write.path).parent for write in writes}:
        for temporary in folder.glob(f".*{TEMPORARY_SUFFIX}"):
            temporary.unlink()


def _remove_folders(change: Change) -> None:
    """Remove the folders that a change made, where they are empty."""
    for folder in change.folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
