"""The project's words as frozen values. Paths inside a root are relative strings; lines count from 1."""

import os
from datetime import date
from enum import IntEnum
from hashlib import blake2b, sha1
from pathlib import Path
from typing import Literal

from msgspec import Struct

Lifecycle = Literal["active", "archived", "superseded"]
LinkKind = Literal["path", "wiki", "id", "import"]
# What a file is for, which decides what its loss means and which checks apply to it.
Role = Literal["entries", "note", "instructions", "memory", "scratch", "other"]


class Level(IntEnum):
    INFO = 0
    NOTICE = 1
    WARNING = 2
    URGENT = 3

    def __str__(self) -> str:
        return self.name.lower()


def short_id(*parts: str) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "surrogatepass"), digest_size=4).hexdigest()


def digest_of(data: bytes) -> str:
    """Git's name for these bytes, so that one hash serves the cache, the backups and "is it committed?"."""
    return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Root(Struct, frozen=True, omit_defaults=True):
    """One body of knowledge in one format."""

    path: Path
    format: str
    project: Path
    # Nothing outside this folder is read or written. None for the person's own user-wide files.
    boundary: Path | None
    file: str = ""  # set when the root is a single file in `path`
    style: str = ""  # a dialect of the format, such as "adr" or "memory"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    declared: bool = False

    @property
    def location(self) -> Path:
        return self.path / self.file

    @property
    def name(self) -> str:
        """The same in every clone and worktree, so that ids and answers carry over."""
        inside = self.location.is_relative_to(self.project)
        return f"{self.format}:{self.location.relative_to(self.project) if inside else self.location}"

    def absolute(self, path: str) -> Path:
        return Path(os.path.normpath(self.path / path))


class Scope(Struct, frozen=True):
    """What has one slot in the queue: a project, or a global root."""

    path: Path
    origin: Literal["added", "discovered", "global", "unwatched"] = "unwatched"
    root: Root | None = None  # the global root

    @property
    def key(self) -> str:
        return f"global:{self.root.format}:{self.root.location}" if self.root else str(self.path)


class Link(Struct, frozen=True, gc=False):
    kind: LinkKind
    target: str
    line: int
    relation: str = ""


class Mention(Struct, frozen=True, gc=False):
    """A path named in prose, code or front matter."""

    path: str
    line: int


class Problem(Struct, frozen=True, gc=False):
    """Something that could not be read, or was read only by being forgiving."""

    check: Literal["malformed", "unreadable"]
    path: str
    line: int | None
    cause: str
    remedy: str
    missing: bool = False
    minor: bool = False


class Ignore(Struct, frozen=True, gc=False):
    """A `fusty: ignore` comment. No checks means all of them."""

    checks: tuple[str, ...]
    line: int
    whole_file: bool


class Entry(Struct, frozen=True, kw_only=True, gc=False):
    """One decision, lesson, idea or note, on lines `line` to `end`."""

    path: str
    line: int
    end: int
    title: str
    type: str
    key: str  # unique in its file, and unchanged by edits elsewhere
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
    hidden: Literal["", "comment", "index"] = ""
    doubtful: bool = False  # a score or date was unreadable, so nothing may be concluded from it


class Document(Struct, frozen=True, kw_only=True, gc=False):
    """What one file holds. Formats extend it with facts of their own."""

    path: str
    role: Role
    entries: tuple[Entry, ...] = ()
    links: tuple[Link, ...] = ()
    mentions: tuple[Mention, ...] = ()
    problems: tuple[Problem, ...] = ()
    ignores: tuple[Ignore, ...] = ()
    status_lines: tuple[int, ...] = ()  # where it says "pending" and the like
    archive: bool = False
    current: bool = False  # describes how things are now, whatever its type
    digest: str = ""
    lf_digest: str = ""  # as git would store it with line ends converted; empty if the same
    size: int = 0
    lines: int = 0
    mtime: float = 0

    def entry_at(self, line: int) -> Entry | None:
        return next((entry for entry in self.entries if entry.line <= line <= entry.end), None)


class Finding(Struct, frozen=True, omit_defaults=True, gc=False):
    """One place where a check's rule is broken."""

    path: str
    line: int | None
    message: str
    value: int | None = None
    limit: int | None = None
    key: str = ""  # tells apart one check's findings in one file
    evidence: str = ""
    setting: str = ""  # the setting behind the limit
    remedy: str = ""
    phrase: str = ""  # which wording a nudge uses, when a check has several
    wait: int = 0  # seconds it must last before it may nudge
    epoch: str = ""  # a new value starts its back-off afresh
    level: Level = Level.INFO
    # Filled in for every check alike.
    check: str = ""
    id: str = ""
    root: str = ""
    root_name: str = ""


def lifecycle_from(*, superseded: object, archived: object) -> Lifecycle:
    """What was replaced is superseded wherever it is kept."""
    if superseded:
        return "superseded"
    return "archived" if archived else "active"


def entry_id(root: Root, entry: Entry) -> str:
    return short_id(root.name, entry.path, entry.key)
