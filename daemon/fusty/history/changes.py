"""What a change to knowledge is, and the step from one state of some files to the next in which it was made."""

from enum import StrEnum, auto
from pathlib import Path

from msgspec import Struct

from fusty.history.blocks import Block
from fusty.history.file_text import FileText
from fusty.model import Root
from fusty.text.firm_rules import Reversal


class Kind(StrEnum):
    """What happened to an entry."""

    ADDED = auto()
    CHANGED = auto()
    REMOVED = auto()
    MOVED = auto()


class Origin(Struct, frozen=True, kw_only=True):
    """When a step was taken, and how fusty knows of it."""

    key: str  # tells it from every other step. Ids are made from it, so it must stay the same
    at: float
    by_fusty: bool = False
    commit: str = ""  # the commit that made it, if git told of it
    base: str | None = None  # if git told of it, the commit before it, which is "" before the first


class FileStep(Struct, frozen=True):
    """One file, before and after a step."""

    old: FileText
    new: FileText
    old_version: int = 0  # in the history, if that is where they are from
    new_version: int = 0


class Step(Struct, frozen=True):
    """The files that changed together: in one commit, or between two of the daemon's looks."""

    origin: Origin
    files: list[FileStep]


class Side(Struct, frozen=True, kw_only=True):
    """An entry as it stood before a change, or after it."""

    root: Root
    path: str
    version: int
    block: Block
    is_file: bool
    title: str
    lines: list[str]

    @property
    def file(self) -> Path:
        """The full path of its file."""
        return self.root.absolute(self.path)


class Change(Struct, frozen=True, kw_only=True):
    """What one step did to one entry, or to some text outside any."""

    id: str
    origin: Origin
    kind: Kind
    before: Side | None
    after: Side | None
    removed_rules: tuple[str, ...] = ()
    reversed_rules: tuple[Reversal, ...] = ()

    @property
    def sides(self) -> list[Side]:
        """Those of its two sides that it has."""
        return [side for side in (self.before, self.after) if side]

    @property
    def place(self) -> Side:
        """Where the entry ended up or, if it was removed, where it was."""
        return self.sides[-1]

    @property
    def touches_firm_rule(self) -> bool:
        """Whether it removed or reversed a firm rule."""
        return bool(self.removed_rules or self.reversed_rules)
