"""The only code that writes to the person's knowledge files."""

import contextlib
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from fusty.edits.draft import Plan, Write
from fusty.edits.journal import Change, Journal, ProjectFolder, Stage
from fusty.edits.own_changes import announce
from fusty.edits.swap import WriteRefusedError, bytes_at, clear_temporary_files, is_made, put
from fusty.errors import FustyError
from fusty.system.files import locked, refuse_hard_link
from fusty.system.locations import Locations

_ANY_WRITE_BIT = 0o222


def reversed_writes(writes: Sequence[Write]) -> list[Write]:
    """Return the writes that take these back."""
    return [write.inverse for write in reversed(writes)]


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

    def execute(self, plan: Plan, projects: Sequence[ProjectFolder] = (), sitting: str = "") -> Change:
        """Journal a plan and make its writes. If one fails, take back the others."""
        with self.lock():
            self._recover()
            _require_as_planned(plan)
            change = self.journal.record(plan, self._now, projects, sitting)
            made: list[Write] = []
            try:
                self._write(plan.writes, made)
            except BaseException:
                with contextlib.suppress(OSError, FustyError):  # if this fails too, the next command recovers
                    self._roll_back(change, made, "pending")
                    clear_temporary_files(plan.writes)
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
            self.journal.update(change, "done")
            self.journal.advance(change, "done", "undoing")
            made: list[Write] = []
            try:
                self._write(writes, made)
            except WriteRefusedError:
                if _take_back(made):  # otherwise the next command recovers
                    self.journal.advance(change, "undoing", "done")
                raise
            self._finish_undo(change)

    def execute_without_journal(self, plan: Plan) -> None:
        """Make a plan's writes and leave no way back. This is for `purge` alone."""
        _require_as_planned(plan)
        self._write(plan.writes, [])

    def recover(self) -> list[str]:
        """Finish or take back what a crash interrupted, and return what to tell the person."""
        if not self.journal.changes("pending", "undoing"):
            return []
        with self.lock():
            return self._recover()

    def _recover(self) -> list[str]:
        self.journal.sweep()
        messages = []
        for staged in self.journal.changes("pending", "undoing"):
            writes = self.journal.writes(staged.change, staged.stage)
            kept = clear_temporary_files(writes)
            messages.append(self._recover_change(staged.change, writes, staged.stage))
            messages += [f"Text that was written during that change is in {path}. Merge it by hand." for path in kept]
        return messages

    def _recover_change(self, change: Change, writes: Sequence[Write], stage: Stage) -> str:
        """Finish one interrupted change or, if its files have been edited since, take back what can be."""
        edited_since = not all(is_made(write) or _is_unmade(write) for write in writes)
        if edited_since:
            kept_in = self._roll_back(change, writes, stage)
            return (
                f"A change was interrupted ({change.title}) and its files have been edited since. "
                f"Some entries may now be in two places; the old bytes are in {kept_in}."
            )
        if stage == "undoing":
            self._write(reversed_writes(writes), [])
            self._finish_undo(change)
            return f"Finished undoing an interrupted change: {change.title}."
        self._write(writes, [])
        self.journal.advance(change, stage, "done")
        return f"Finished an interrupted change: {change.title}."

    def _write(self, writes: Sequence[Write], made: list[Write]) -> None:
        """Make each write that has not been made yet. Each that may have touched its file is added to `made`."""
        announce(self._locations, writes)
        for write in writes:
            if is_made(write):
                continue
            made.append(write)
            try:
                put(write)
            except WriteRefusedError:
                made.pop()
                raise

    def _roll_back(self, change: Change, writes: Sequence[Write], stage: Stage) -> Path:
        """Take back those of the writes that were made, and return the change's folder in the journal."""
        if not _take_back(writes):
            self.journal.advance(change, stage, "undone")
            return self.journal.folder_of(change, "undone")
        _remove_folders(change)
        self.journal.discard(change, stage)
        return self.journal.folder_of(change, stage)

    def _finish_undo(self, change: Change) -> None:
        for step in change.steps:
            if step.had_old and not step.link:
                with contextlib.suppress(OSError):  # outside git, this is the file's age
                    os.utime(step.path, ns=(step.mtime_ns, step.mtime_ns))
        _remove_folders(change)
        self.journal.advance(change, "undoing", "undone")


def _is_unmade(write: Write) -> bool:
    """Whether the disk is as a write found it."""
    return bytes_at(write.path) == write.old


def _take_back(writes: Sequence[Write]) -> bool:
    """Take back those of the writes that were made, the last first, and return whether all of them could be.

    It stops at the first file that someone else has edited, since the copies made before it may be all there is.
    """
    try:
        for write in reversed_writes(writes):
            if not is_made(write):
                put(write)
    except WriteRefusedError:
        return False
    return True


def _require_as_planned(plan: Plan) -> None:
    remedy = "Nothing was changed. Run the command again."
    _require_writable(plan.writes, "it has changed since the plan was made", remedy)


def _require_writable(writes: Sequence[Write], cause: str, remedy: str) -> None:
    """Refuse a read-only or hard-linked file and, with `cause` and `remedy`, one that lacks the expected bytes."""
    for write in writes:
        if bytes_at(write.path) != write.old:
            raise FustyError(cause, remedy, path=write.path)
        # Replacing a file needs only its folder to be writable, but read-only is the person's wish.
        if write.old is not None and _is_read_only(write.path):
            raise FustyError("it is read-only", "Nothing was changed. Make it writable first.", path=write.path)
        if write.old is not None and not write.link:
            refuse_hard_link(write.path)


def _is_read_only(path: Path) -> bool:
    return not path.stat().st_mode & _ANY_WRITE_BIT or not os.access(path, os.W_OK)


def _remove_folders(change: Change) -> None:
    """Remove the folders that a change made, where they are empty."""
    for folder in change.folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
