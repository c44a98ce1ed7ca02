"""The record of what an audit has done, from which its log entry is written."""

from collections import Counter
from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

from fusty.formats.aria import layout
from fusty.formats.entry_ref import EntryRef
from fusty.operations.plans import Destination

# An idea that is accepted is counted under where it went, or as part of a bundle.
IdeaFate = Literal[Destination, "bundle", "rejected", "deferred", "reclassified"]


class LogField(StrEnum):
    """A field of the log entry that lists things, by its label there."""

    NEW_FILES = "New files"
    EXTENDED_FILES = "Extended files"
    MEMORY = "Memory"
    INTEGRITY_FIXES = "Integrity fixes"
    THEMES = "Themes"
    NOTES = "Notes"


class Tally(Struct):
    """What an audit has done so far."""

    reviewed: Counter[layout.BacklogKind] = field(default_factory=Counter)
    ideas: Counter[IdeaFate] = field(default_factory=Counter)
    listed: dict[LogField, list[str]] = {}
    known_tags: list[str] = []  # to be added to the index when it is rebuilt

    def add(self, log_field: LogField, text: str) -> None:
        """List something in a field of the log entry."""
        self.listed.setdefault(log_field, []).append(text)

    def count_backlog_entry(self, item: EntryRef) -> None:
        """Count an entry as reviewed. The log does not say what became of it."""
        self.reviewed[layout.BACKLOG_KINDS[item.entry.path]] += 1

    def count(self, item: EntryRef, fate: IdeaFate) -> None:
        """Count an idea under its fate, or a backlog entry as reviewed."""
        if item.entry.is_file:
            self.ideas[fate] += 1
        else:
            self.count_backlog_entry(item)
