"""How old an entry is, and whether that matters."""

import os
from datetime import date
from functools import cache
from pathlib import Path

from msgspec import Struct

from fusty.evidence.commits import CommitHistories, CommitHistory
from fusty.evidence.git import GitError, Repository, repository_of
from fusty.formats.notes import CLOSED
from fusty.model import Document, Entry
from fusty.reading.reader import Reader
from fusty.settings.schema import Settings

_CURRENT_TYPES = frozenset({"component", "design", "design_doc", "standard", "backlog_item"})
HISTORICAL_TYPES = frozenset(
    {"adr", "decision", "rejected", "event", "timeline", "timeline_event", "journal", "daily", "qa_assessment"}
    | {"relationship", "meeting"}
)


class Age(Struct, frozen=True, gc=False):
    day: date | None  # None where history is cut off
    source: str
    position: int | None = None  # of the commit that gave it, newest first


def freshness_matters(document: Document, settings: Settings) -> bool:
    if document.is_archive or len(document.entries) != 1 or document.role == "instructions":
        return document.describes_present
    entry = document.entries[0]
    if entry.lifecycle != "active" or entry.status in CLOSED:
        return False
    if (facts := settings.types.get(entry.type)) and facts.freshness_matters is not None:
        return facts.freshness_matters
    if entry.type in HISTORICAL_TYPES:
        return False
    return document.describes_present or entry.type in _CURRENT_TYPES or entry.verified is not None


def own_age(entry: Entry) -> Age | None:
    if entry.verified:
        return Age(entry.verified, "its last_verified")
    return Age(entry.updated, "its own date") if entry.updated else None


def local_day(timestamp: float) -> date:
    try:
        return date.fromtimestamp(timestamp)
    except (ValueError, OverflowError, OSError):
        return date.max if timestamp > 0 else date.min


def _by_mtime(minute: float) -> Age:
    return Age(local_day(minute * 60), "the file's modification time")


class FileAges:
    """When a root's files last changed. Git is not asked until something needs it."""

    def __init__(self, reader: Reader, repository: Repository | None, histories: CommitHistories) -> None:
        self.reader = reader
        self.repository = repository
        self.histories = histories
        self._history: CommitHistory | None = None
        self._failure = ""
        self._real_root = os.path.realpath(reader.root.path)
        inside = repository.relative(self._real_root) if repository else None
        self._prefix = f"{inside}/" if inside else ""
        self._by_mtime = cache(_by_mtime)
        self._by_commit: dict[tuple[str, int], Age] = {}

    @property
    def history(self) -> CommitHistory | None:
        if self._history is None and self.repository and not self._failure:
            try:
                self._history = self.histories.of(self.repository)
            except GitError as error:
                self._failure = str(error)
        return self._history

    def in_repository(self, path: str) -> str:
        return os.path.normpath(self._prefix + path) if path.startswith(".") else self._prefix + path

    def changed(self, document: Document) -> Age:
        """The last commit that changed it; its mtime if it is modified, untracked or outside git."""
        if history := self.history:
            path = self.in_repository(document.path)
            if age := self._committed(history, path, document) or self._indirect(history, path, document):
                return age
        elif self._failure:
            return Age(None, self._failure)
        return self._by_mtime(document.mtime // 60)

    def _committed(self, history: CommitHistory, path: str, document: Document) -> Age | None:
        blob = history.tree.get(path)
        if not blob or (blob != document.digest and blob != document.lf_digest and not self._same(blob, document)):
            return None
        if not (positions := history.touched.get(path)):
            return Age(None, "this clone's history is cut off before its last change")
        commit = history.commits[positions[0]]
        if (age := self._by_commit.get(key := (commit.id, positions[0]))) is None:
            own = positions[0] if history is self._history else None
            age = self._by_commit[key] = Age(local_day(commit.at), f"commit {commit.id[:7]}", own)
        return age

    def _same(self, blob: str, document: Document) -> bool:
        """For a repository that names its objects by SHA-256."""
        from hashlib import sha256

        data = self.reader.read(document.path) if len(blob) == 64 else None
        return data is not None and sha256(b"blob %d\0" % len(data) + data).hexdigest() == blob

    def _indirect(self, history: CommitHistory, path: str, document: Document) -> Age | None:
        """A file reached through a link, or kept in a submodule."""
        if path not in history.tree and not history.submodule_of(path):
            return None
        real = Path(os.path.realpath(self.reader.absolute(document.path)))
        inner = repository_of(real.parent) if history.submodule_of(path) else history.repository
        try:
            return self._committed(self.histories.of(inner), inner.relative(real) or "", document) if inner else None
        except GitError as error:
            return Age(None, str(error))
