"""How old an entry is, and whether that matters."""

import os
from datetime import date
from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from fusty.evidence.commits import CommitHistories, CommitHistory
from fusty.evidence.git import GitError, Repository, repository_of
from fusty.formats.shared.notes import CLOSED
from fusty.model import Document, Entry
from fusty.reading.reader import Reader
from fusty.settings.schema import Settings

_PRESENT_TYPES = frozenset({"component", "design", "design_doc", "standard", "backlog_item"})
HISTORICAL_TYPES = frozenset(
    {"adr", "decision", "rejected", "event", "timeline", "timeline_event", "journal", "daily", "qa_assessment"}
    | {"relationship", "meeting"}
)
_SHA_256_DIGITS = 64


class Age(Struct, frozen=True, gc=False):
    """The day on which something was last known to hold, and how that is known."""

    day: date | None  # None where history is cut off
    source: str
    position: int | None = None  # of the commit that gave it, newest first

    @property
    def evidence(self) -> str:
        """The day and its source, as a finding gives them."""
        return f"{self.day}, from {self.source}"


def freshness_matters(document: Document, settings: Settings) -> bool:
    """Whether a file speaks of how things are now, as opposed to recording what happened."""
    if document.is_archive or len(document.entries) != 1 or document.role == "instructions":
        return document.describes_present
    entry = document.entries[0]
    if entry.lifecycle != "active" or entry.status in CLOSED:
        return False
    facts = settings.types.get(entry.type)
    if facts and facts.freshness_matters is not None:
        return facts.freshness_matters
    if entry.type in HISTORICAL_TYPES:
        return False
    return document.describes_present or entry.type in _PRESENT_TYPES or entry.verified is not None


def is_plain_memory(document: Document, settings: Settings) -> bool:
    """Whether a file is a memory that nobody has asked to have verified, by its type or with `last_verified`."""
    entry = document.entries[0]
    is_typed = entry.type in _PRESENT_TYPES or entry.type in settings.types
    return document.role in ("memory", "scratch") and not is_typed and entry.verified is None


def own_age(entry: Entry) -> Age | None:
    """Return the day on which an entry itself says that it was verified or updated."""
    if entry.verified:
        return Age(entry.verified, "its last_verified")
    return Age(entry.updated, "its own date") if entry.updated else None


def local_day(timestamp: float) -> date:
    """Return a timestamp's day in the local time zone, or the nearest day that the calendar has."""
    try:
        return date.fromtimestamp(timestamp)
    except (ValueError, OverflowError, OSError):
        return date.max if timestamp > 0 else date.min


def _age_by_mtime(minute: float) -> Age:
    return Age(local_day(minute * 60), "the file's modification time")


class FileAges:
    """When a root's files last changed. Git is not asked until something needs it."""

    def __init__(self, reader: Reader, repository: Repository | None, histories: CommitHistories) -> None:
        self.reader = reader
        self.repository = repository
        self.histories = histories
        self._history: CommitHistory | None = None
        self._git_failure = ""
        folder = repository.relative(os.path.realpath(reader.root.path)) if repository else None
        self._prefix = f"{folder}/" if folder else ""
        # Thousands of files share a few minutes and commits, so each age is made once.
        self._age_by_mtime = cache(_age_by_mtime)
        self._age_by_commit: dict[tuple[str, int], Age] = {}

    @property
    def history(self) -> CommitHistory | None:
        """The repository's commits. None outside git, and if git fails."""
        if self._history is None and self.repository and not self._git_failure:
            try:
                self._history = self.histories.of(self.repository)
            except GitError as error:
                self._git_failure = str(error)
        return self._history

    def in_repository(self, path: str) -> str:
        """Return a path in the root as a path from the top of the repository."""
        return os.path.normpath(self._prefix + path) if path.startswith(".") else self._prefix + path

    def of_entry(self, document: Document, entry: Entry) -> Age:
        """Return how old any entry is, for a reader who must judge how far to trust it."""
        written = Age(entry.created, "its own date") if entry.created else None
        return own_age(entry) or written or self.changed(document)

    def changed(self, document: Document) -> Age:
        """Return the day of a file's last commit, or of its mtime if it is modified, untracked or outside git."""
        if history := self.history:
            path = self.in_repository(document.path)
            if age := self._committed(history, path, document) or self._committed_elsewhere(history, path, document):
                return age
        elif self._git_failure:
            return Age(None, self._git_failure)
        return self._age_by_mtime(document.mtime // 60)

    def _committed(self, history: CommitHistory, path: str, document: Document) -> Age | None:
        """Return the age of the last commit to a path, if what it holds is the document as it stands."""
        blob = history.tree.get(path)
        if not blob or not self._is_blob_of(blob, document):
            return None
        positions = history.positions_by_path.get(path)
        if not positions:
            return Age(None, "this clone's history is cut off before its last change")
        commit = history.commits[positions[0]]
        key = (commit.id, positions[0])
        if key not in self._age_by_commit:
            position = positions[0] if history is self._history else None  # a submodule's would mean nothing here
            self._age_by_commit[key] = Age(local_day(commit.at), f"commit {commit.id[:7]}", position)
        return self._age_by_commit[key]

    def _is_blob_of(self, blob: str, document: Document) -> bool:
        if len(blob) != _SHA_256_DIGITS:
            return blob in (document.digest, document.lf_digest)
        data = self.reader.read(document.path)
        return data is not None and sha256(b"blob %d\0" % len(data) + data).hexdigest() == blob

    def _committed_elsewhere(self, history: CommitHistory, path: str, document: Document) -> Age | None:
        """Return the age of a file that is reached through a link, or is kept in a submodule."""
        in_submodule = history.submodule_of(path)
        if path not in history.tree and not in_submodule:
            return None
        real = Path(os.path.realpath(self.reader.absolute(document.path)))
        repository = repository_of(real.parent) if in_submodule else history.repository
        if repository is None:
            return None
        try:
            return self._committed(self.histories.of(repository), repository.relative(real) or "", document)
        except GitError as error:
            return Age(None, str(error))
