"""What every action of one audit works with."""

import os
from datetime import datetime
from pathlib import Path

from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.aria import layout
from fusty.formats.entry_ref import EntryRef
from fusty.operations.aria.audited_folder import AuditedFolder
from fusty.operations.aria.tally import LogField, Tally


class AuditRun:
    """A folder, the draft that collects the edits to it, and the tally of what they did."""

    def __init__(self, draft: Draft, folder: AuditedFolder, now: datetime, tally: Tally) -> None:
        self.draft = draft
        self.folder = folder
        self.root = folder.root
        self.now = now
        self.today = now.date()
        self.tally = tally
        self.declined: list[str] = []  # the marks to store for promotions that are not to be offered again

    def file(self, path: str) -> Path:
        """Return the file at a path in the folder, refusing one that leads outside it."""
        return self.draft.within(self.root, path, boundary=self.root.path)

    def note(self, path: str) -> Path:
        """Return the file of a note that exists, or that an earlier action has made."""
        in_note_folder = layout.is_in_note_folder(os.path.normpath(path))
        if not in_note_folder or not path.endswith(".md") or not self.draft.exists(self.file(path)):
            raise UsageError(f"`{path}` is not a note in {self.root.path}")
        return self.file(path)

    def waiting(self, name: str) -> EntryRef:
        """Return the backlog entry or the idea that a plan names."""
        item = self.folder.catalogue.find(name, archived=False)
        if item.root != self.root or item.document.role != "scratch":
            raise UsageError(f'"{item.entry.title}" is not in a backlog or among the ideas')
        return item

    def log_file(self, log_field: LogField, file: Path) -> None:
        """List a file of the folder in the log entry."""
        self.tally.add(log_field, os.path.relpath(file, self.root.path))
