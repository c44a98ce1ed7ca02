"""The project's words as frozen values. Paths inside a root are relative strings, and lines count from 1."""

import os
from bisect import bisect_left, bisect_right
from collections import Counter
from datetime import date
from enum import Enum, IntEnum, StrEnum, auto
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

Lifecycle = Literal["active", "archived", "superseded"]
LinkKind = Literal["path", "wiki", "id", "import"]
# What a file is for, which decides what its loss means and which checks apply to it. A procedure is a skill, a command
# or a subagent's definition.
Role = Literal["entries", "note", "instructions", "procedure", "memory", "scratch", "other"]
# Where an entry stands that its own tool does not see: in an HTML comment, or between the markers of an index.
HidingPlace = Literal["", "comment", "index"]


class Level(IntEnum):
    """How much a finding matters. An `info` is listed and never nudges."""

    INFO = 0
    NOTICE = 1
    WARNING = 2
    URGENT = 3

    def __str__(self) -> str:
        return self.name.lower()


def short_id(*parts: str) -> str:
    """Return eight hex digits that stand for these parts. Scripts and stored answers rely on them never changing."""
    import hashlib  # it loads OpenSSL, which a warm search can do without

    joined = "\0".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=4).hexdigest()


def digest_of(data: bytes) -> str:
    """Return git's name for these bytes, so that one hash serves the cache, the backups and "is it committed?"."""
    import hashlib

    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Root(Struct, frozen=True, omit_defaults=True):
    """One body of knowledge in one format."""

    path: Path
    format: str
    project: Path
    # Nothing outside this folder is read or written. None for the person's own user-wide files.
    boundary: Path | None
    file: str = ""  # set when the root is a single file in `path`
    # Which of its format's kinds of root this is, as stored. Only that format gives it a meaning.
    variant: str = field(default="", name="style")
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    declared: bool = False  # named by the person or in settings, as opposed to found
    rewritten_by: str = ""  # the title of an agent that rewrites these files as it sees fit, so fusty never edits them

    @property
    def location(self) -> Path:
        """Its folder, or its file if it is a single one."""
        return self.path / self.file

    @property
    def name(self) -> str:
        """Its format and its place in the project: the same in every clone, so that ids and answers carry over."""
        place = self.location
        if place.is_relative_to(self.project):
            place = place.relative_to(self.project)
        return f"{self.format}:{place}"

    def absolute(self, path: str) -> Path:
        """Return the full path of a file in this root, without following links."""
        return Path(os.path.normpath(self.path / path))


class Scope(Struct, frozen=True):
    """What has one slot in the queue: a project, or a global root."""

    path: Path
    origin: Literal["added", "discovered", "global", "unwatched"] = "unwatched"
    root: Root | None = None  # the global root

    @property
    def key(self) -> str:
        """The name under which its state is stored."""
        return f"global:{self.root.format}:{self.root.location}" if self.root else str(self.path)


class Link(Struct, frozen=True, gc=False):
    """A reference from one file to a file or an entry."""

    kind: LinkKind
    target: str
    line: int
    relation: str = ""  # the front matter key or type that it was given under, such as `superseded_by`


class Mention(Struct, frozen=True, gc=False):
    """A path named in prose, code or front matter."""

    path: str
    line: int
    is_declared: bool = False  # front matter says that the entry is about it


class StatusWording(Struct, frozen=True, gc=False):
    """A line that says "pending" or the like."""

    line: int
    is_status: bool  # otherwise the words are only a part of a sentence


class DateOrder(Enum):
    """Which comes first in a date that ends with its year."""

    DAY_FIRST = auto()
    MONTH_FIRST = auto()


class ProblemKind(Enum):
    """Whether a file was read by being forgiving, or could not be read at all."""

    MALFORMED = auto()
    UNREADABLE = auto()


class Problem(Struct, frozen=True, gc=False):
    """A fault that was met while reading a file. The checks turn it into a finding."""

    kind: ProblemKind
    path: str
    line: int | None
    cause: str
    remedy: str
    missing: bool = False  # the file is not there at all
    minor: bool = False  # worth listing, but not worth a nudge
    is_ambiguous_date: bool = False  # so the other dates of its root may settle it


def malformed(path: str, line: int | None, cause: str, remedy: str) -> Problem:
    """Return the problem of a file that could be read only by being forgiving."""
    return Problem(ProblemKind.MALFORMED, path, line, cause, remedy)


class Leak(Struct, frozen=True, gc=False):
    """A credential in a file. Its value is not kept."""

    line: int
    kind: str  # with its article, such as "a GitHub token"


class HiddenCharacters(Struct, frozen=True, gc=False):
    """The characters of one line that a model reads and a person does not see."""

    line: int
    count: int


class Damage(Struct, frozen=True, kw_only=True, gc=False):
    """What is wrong with a file's text, whatever its format."""

    problems: tuple[Problem, ...]
    leaks: tuple[Leak, ...]
    hidden: tuple[HiddenCharacters, ...]
    wide_encoding: str  # "UTF-16" or "UTF-32", which only some readers mind; otherwise empty


class Ignore(Struct, frozen=True, gc=False):
    """A `fusty: ignore` comment. No checks means all of them."""

    checks: tuple[str, ...]
    line: int
    whole_file: bool


class Shape(StrEnum):
    """What an entry is on the page."""

    FILE = auto()
    SECTION = auto()  # a heading, or another marker of its format, and what is below it
    BULLET = auto()
    ROW = auto()  # of a table


class Entry(Struct, frozen=True, kw_only=True, gc=False):
    """One decision, lesson, idea or note, on lines `line` to `end`."""

    path: str
    line: int
    end: int
    title: str
    type: str
    shape: Shape
    key: str = ""  # tells it from the others in its file, and is unchanged by edits elsewhere
    parent: str = ""  # the title of the heading that it stands under, if any
    name: str = ""  # the id by which its format refers to it
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    status: str = ""
    lifecycle: Lifecycle = "active"
    superseded_by: str = ""
    created: date | None = None
    updated: date | None = None
    verified: date | None = None
    importance: float | None = None
    hidden: HidingPlace = ""
    doubtful: bool = False  # a score or date was unreadable, so nothing may be concluded from it

    @property
    def is_file(self) -> bool:
        """Whether it is a whole file, as opposed to a part of one."""
        return self.shape is Shape.FILE


class Document(Struct, frozen=True, kw_only=True, gc=False):
    """What one file holds. Formats extend it with facts of their own."""

    path: str
    role: Role
    entries: tuple[Entry, ...] = ()  # in the order of their lines, and no two share a line
    # What earlier versions of fusty took for its entries and this one does not. Their ids still name their text.
    former_entries: tuple[Entry, ...] = ()
    links: tuple[Link, ...] = ()
    mentions: tuple[Mention, ...] = ()
    problems: tuple[Problem, ...] = ()
    ignores: tuple[Ignore, ...] = ()
    status_lines: tuple[StatusWording, ...] = ()
    date_orders: tuple[DateOrder, ...] = ()  # those that the dates in its front matter can only be read in
    is_archive: bool = False
    describes_present: bool = False  # says how things are now, whatever its type
    is_often_borrowed: bool = False  # it may well speak of another project, or of another branch
    # The reader fills in the rest.
    digest: str = ""
    lf_digest: str = ""  # as git would store it with line ends converted; empty if the same
    size: int = 0
    lines: int = 0
    mtime: float = 0
    mode: int = 0
    damage: Damage | None = None

    def __hash__(self) -> int:
        """Hash the path alone, which is quick, and tells apart the files of one root."""
        return hash(self.path)

    def entry_at(self, line: int) -> Entry | None:
        """Return the entry that takes in this line, if any does."""
        starting_above = bisect_right(self.entries, line, key=lambda entry: entry.line)
        nearest = self.entries[starting_above - 1] if starting_above else None
        return nearest if nearest and line <= nearest.end else None

    def entries_from(self, first: int, last: int) -> tuple[Entry, ...]:
        """Return the entries that start on lines `first` to `last`."""
        start = bisect_left(self.entries, first, key=lambda entry: entry.line)
        return self.entries[start : bisect_right(self.entries, last, key=lambda entry: entry.line)]

    def lone_links(self) -> list[Link]:
        """Return the links that share their line with no other."""
        links_on = Counter(link.line for link in self.links)
        return [link for link in self.links if links_on[link.line] == 1]

    def former_entry_at(self, line: int) -> Entry | None:
        """Return the former entry that takes in this line, on which findings' ids and ignore comments rely."""
        return next((entry for entry in self.former_entries if entry.line <= line <= entry.end), None)

    def is_in_force(self, line: int) -> bool:
        """Whether what a line says still counts: it is not archived, retired, or in an entry that was misread."""
        entry = self.entry_at(line)
        return not self.is_archive and (entry is None or (entry.lifecycle == "active" and not entry.doubtful))


class SpentRule(StrEnum):
    """A rule by which `compact` offers an entry. The values are what `--rule` takes."""

    FINISHED_TASK = "finished-task"
    EMPTY_SECTION = "empty-section"
    DECAYED = "decayed"
    DONE = "done"
    REPLACED_DESIGN = "replaced-design"
    MINOR_NOTE = "minor-note"
    UNLINKED = "unlinked"


class Tool(StrEnum):
    """A command that helps with a finding, but needs the person's judgement. `review` offers these in this order."""

    RESTORE = auto()
    PURGE = auto()
    PROMOTE = auto()
    CONSOLIDATE = auto()
    PRUNE = auto()  # archiving some of the memories that an index leads to
    SPLIT = auto()
    COMPACT = auto()
    AUDIT = auto()
    REVIEW_MEMORY = auto()
    REINDEX = auto()
    VERIFY = auto()
    ARCHIVE = auto()


class OfferedFix(Struct, frozen=True, gc=False):
    """One of a check's fixes, as a finding lists it. A `safe` one is the one right edit."""

    name: str
    label: str
    safe: bool


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One place where a check's rule is broken, as it is stored and shown. A check's `Hit` explains its fields."""

    path: str
    line: int | None
    message: str
    value: int | None = None
    limit: int | None = None
    key: str = ""
    evidence: str = ""
    setting: str = ""
    remedy: str = ""
    wording_key: str = field(default="", name="phrase")
    wait_seconds: int = field(default=0, name="wait")
    reset_key: str = field(default="", name="epoch")
    agent: str = ""
    unit: str = ""
    brief: str = ""
    noun: str = ""  # what its format calls the file, such as "a rule"
    broken_at: int | None = None
    level: Level = Level.INFO
    check: str = ""
    id: str = ""
    root: str = ""  # the root's folder
    root_name: str = ""
    fixes: tuple[OfferedFix, ...] = ()  # those of its check's fixes that can mend this one
    tools: tuple[Tool, ...] = ()  # those that help with this one, besides its check's

    @property
    def has_safe_fix(self) -> bool:
        """Whether `fusty fix` would mend it."""
        return any(fix.safe for fix in self.fixes)


def lifecycle_from(*, superseded: bool, archived: bool) -> Lifecycle:
    """Return an entry's lifecycle. What was replaced is superseded, wherever it is kept."""
    if superseded:
        return "superseded"
    return "archived" if archived else "active"


def entry_id(root: Root, entry: Entry) -> str:
    """Return the id by which commands and plans name an entry."""
    return short_id(root.name, entry.path, entry.key)
