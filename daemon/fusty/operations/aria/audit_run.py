"""What every step of one audit works with."""

import os
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from fusty.catalogue import Catalogue
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.formats.aria import layout
from fusty.formats.entry_ref import EntryRef
from fusty.model import Root
from fusty.operations.aria.folder import Folder
from fusty.operations.aria.log import Tally


@dataclass
class AuditRun:
    draft: Draft
    folder: Folder
    catalogue: Catalogue
    now: datetime
    tally: Tally
    known_tags: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)

    @property
    def root(self) -> Root:
        return self.folder.root

    @property
    def today(self) -> date:
        return self.now.date()

    def file(self, path: str) -> Path:
        return self.draft.within(self.root, path, self.root.path)

    def note(self, path: str) -> Path:
        promoted = os.path.normpath(path).startswith(tuple(f"{folder}/" for folder in (*layout.INDEXED, "rules")))
        if not promoted or not path.endswith(".md") or not self.draft.exists(self.file(path)):
            raise UsageError(f"`{path}` is not a note in {self.root.path}")
        return self.file(path)

    def waiting(self, name: str) -> EntryRef:
        item = self.catalogue.find(name, archived=False)
        if item.root != self.root or item.document.role != "scratch":
            raise UsageError(f'"{item.entry.title}" is not in a backlog or among the ideas')
        return item

    def count(self, item: EntryRef, idea_fate: str) -> None:
        if not item.entry.is_file:
            self.tally.reviewed[Path(item.entry.path).name.partition("-")[0]] += 1
        else:
            self.tally.ideas[idea_fate] += 1

    def wrote(self, path: Path, *, new: bool = True) -> None:
        self.tally.add("New files" if new else "Extended files", os.path.relpath(path, self.root.path))
