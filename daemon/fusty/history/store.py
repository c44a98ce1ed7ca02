"""backups.db: every version of each watched file, and the removals that were found between them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from fusty.history.contents import Contents
from fusty.history.file_text import FileText
from fusty.history.migration import from_backups
from fusty.history.removals import Removal
from fusty.history.versions import Cause, RootState, TrackedRoot, Version
from fusty.model import Root, short_id
from fusty.settings.schema import Backups
from fusty.store import codec
from fusty.store.database import Database, Migration, Store
from fusty.store.state import DAY_SECONDS
from fusty.system.locations import Locations

MIGRATIONS: tuple[Migration, ...] = (
    """
    CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE roots (id INTEGER PRIMARY KEY, scope TEXT NOT NULL, name TEXT NOT NULL, record BLOB NOT NULL,
        UNIQUE (scope, name));
    CREATE TABLE files (root INTEGER, path TEXT, digest TEXT NOT NULL, outline BLOB NOT NULL,
        PRIMARY KEY (root, path)) WITHOUT ROWID;
    CREATE INDEX files_by_digest ON files (digest);
    CREATE TABLE removals (id TEXT PRIMARY KEY, scope TEXT NOT NULL, at REAL NOT NULL, digest TEXT NOT NULL,
        loss TEXT NOT NULL, record BLOB NOT NULL);
    CREATE INDEX removals_by_scope ON removals (scope, at);
    CREATE INDEX removals_by_digest ON removals (digest)
    """,
    from_backups,
)
# At the cap, this much is left in use, so that the next version does not have to make room again.
_SHARE_AFTER_MAKING_ROOM = 0.9
# Old versions are dropped in this many steps at most, since each step looks at all the bytes that are stored.
_MOST_STEPS = 20
_LEAST_PRUNED_IN_A_STEP = 500
# Versions that may go to make room: replaced, and needed neither for an alarm nor to find out whether there is one.
_EXPENDABLE = """
    until IS NOT NULL
    AND id NOT IN (SELECT parent FROM versions WHERE NOT judged)
    AND id NOT IN (SELECT source FROM removals WHERE loss != '' OR awaits_look)
"""
_SAVE_VERDICT = "UPDATE versions SET judged = true, cause = ?, written = ?, own_change = ? WHERE id = ?"
# Another scope may have dropped the version that held the text, to make room, since the removal was read.
_SAVE_REMOVAL = """
    INSERT OR REPLACE INTO removals SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM versions WHERE id = ?5
"""


class Shortfall(Struct, frozen=True):
    """What the cap is costing."""

    dropped_at: float | None  # when a version last went before its time
    files_not_kept: int


class Judgement(Struct):
    """What reading one scope's new versions has settled. It is stored whole or not at all."""

    alarms_before: set[str]  # the scope's alarms when the reading began
    roots: list[TrackedRoot] = []
    versions: list[Version] = []
    removals: list[Removal] = []


class History(Store):
    """The history database, and every query on it."""

    def __init__(self, locations: Locations) -> None:
        self.db = Database(self.path(locations), MIGRATIONS, may_copy=locations.only_looking)
        self.contents = Contents(self.db)

    @staticmethod
    def path(locations: Locations) -> Path:
        """Return where the database is kept."""
        return locations.state / "backups.db"

    def first_used(self, now: float) -> float:
        """Return when this was first asked, which tells the history from any that replaces it."""
        sql = "SELECT value FROM facts WHERE name = 'first used'"
        if self.db.value(sql) is None:
            with self.db.transaction():
                self.db.run("INSERT OR IGNORE INTO facts VALUES ('first used', ?)", now)
        return float(self.db.value(sql))

    # Roots

    def roots(self, scope: str) -> list[TrackedRoot]:
        """Return the roots of a scope that have any versions."""
        return self._roots("scope = ?", scope)

    def root(self, root_id: int) -> TrackedRoot:
        """Return the root that has an id."""
        return self._roots("id = ?", root_id)[0]

    def _roots(self, condition: str, *parameters: object) -> list[TrackedRoot]:
        rows = self.db.run(f"SELECT id, scope, record FROM roots WHERE {condition} ORDER BY id", *parameters)
        return [TrackedRoot(root_id, scope, codec.loads(record, RootState)) for root_id, scope, record in rows]

    def add_roots(self, scope: str, states: Sequence[RootState]) -> list[TrackedRoot]:
        """Start to keep versions for some roots."""
        if not states:
            return []
        sql = "INSERT INTO roots VALUES (NULL, ?, ?, ?)"
        with self.db.transaction():
            ids = [self.db.insert(sql, scope, state.root.name, codec.dumps(state)) for state in states]
        return [TrackedRoot(root_id, scope, state) for root_id, state in zip(ids, states, strict=True)]

    def save_root(self, tracked: TrackedRoot) -> None:
        """Store a root's state."""
        with self.db.transaction():
            self.db.run("UPDATE roots SET record = ? WHERE id = ?", codec.dumps(tracked.state), tracked.id)

    def rename_scope(self, old: str, new: str) -> None:
        """Hand a project's history on to its new path."""
        with self.db.transaction():
            self.db.run("UPDATE OR IGNORE roots SET scope = ? WHERE scope = ?", new, old)

    # Versions

    def present_files(self, root_id: int) -> dict[str, str]:
        """Return each file that a root had at the last look, with its `file_stamp` if its bytes were kept."""
        # One value instead of a row for each file, since this runs at every scan.
        sql = """SELECT json_group_object(path, CASE WHEN kept THEN digest || mode ELSE '' END)
            FROM versions INDEXED BY present_versions WHERE root = ? AND until IS NULL AND digest != ''"""
        return dict(json.loads(self.db.value(sql, root_id)))

    def version(self, version_id: int) -> Version | None:
        """Return the version that has an id, unless it has expired."""
        return next(iter(self._versions("id = ?", version_id)), None)

    def latest(self, root_id: int, path: str) -> Version | None:
        """Return the newest version of a file."""
        newest = "id = (SELECT max(id) FROM versions WHERE root = ? AND path = ?)"
        return next(iter(self._versions(newest, root_id, path)), None)

    def versions_of(self, root_id: int, path: str) -> list[Version]:
        """Return every version of a file, oldest first."""
        return self._versions("root = ? AND path = ?", root_id, path)

    def versions_since(self, since: float, root_id: int | None = None) -> list[Version]:
        """Return the versions of one root or of all that were read since a time, oldest first."""
        if root_id is None:
            return self._versions("at >= ?", since)
        return self._versions("root = ? AND at >= ?", root_id, since)

    def versions_around(self, at: float, seconds: float, *, after_id: int) -> list[Version]:
        """Return the versions of all roots that were read within some seconds of a time and follow an id."""
        return self._versions("at BETWEEN ? AND ? AND +id > ?", at - seconds, at + seconds, after_id)

    def unjudged(self, root_id: int) -> list[Version]:
        """Return the versions of a root that have not been compared with their parents, oldest first."""
        return self._versions("id IN (SELECT id FROM versions WHERE NOT judged) AND +root = ?", root_id)

    def _versions(self, condition: str, *parameters: object) -> list[Version]:
        rows = self.db.run(f"SELECT * FROM versions WHERE {condition} ORDER BY id", *parameters)
        named = [dict(zip(Version.__struct_fields__, row, strict=True)) for row in rows]
        return msgspec.convert(named, list[Version], strict=False)

    def save_version(self, version: Version) -> None:
        """Store a version. A new one gets its id."""
        _, *values = msgspec.structs.astuple(version)
        sql = f"INSERT OR REPLACE INTO versions VALUES (?{', ?' * len(values)})"
        version.id = self.db.insert(sql, version.id or None, *values)

    def bytes_of(self, version: Version | None) -> bytes | None:
        """Return a version's bytes, or None if it stands for no file or they are not there."""
        return self.contents.get(version.digest) if version and version.digest else None

    def text_of(self, root: Root, version: Version) -> FileText:
        """Return a version as text."""
        return FileText(root, version.path, self.bytes_of(version))

    def text_before(self, root: Root, version: Version) -> FileText:
        """Return the version that this one replaced, as text."""
        return FileText(root, version.path, self.bytes_of(self.version(version.parent)))

    def text_that_held(self, removal: Removal) -> FileText:
        """Return the version from which a removal took its text."""
        return FileText(self.root(removal.root).root, removal.path, self.bytes_of(self.version(removal.source)))

    def files_that_had(self, root_id: int, digest: str) -> int:
        """Return how many of a root's files have ever held just these bytes."""
        sql = "SELECT count(DISTINCT path) FROM versions WHERE digest = ? AND +root = ?"
        return int(self.db.value(sql, digest, root_id))

    def has_used(self, version: Version, own_change: float) -> bool:
        """Whether an announced write has already been put down as the cause of a version of this file."""
        sql = "SELECT 1 FROM versions WHERE root = ? AND path = ? AND own_change = ?"
        return bool(self.db.value(sql, version.root, version.path, own_change))

    def written_by_time(self, root_id: int, since: float) -> list[tuple[float, int]]:
        """Return when text was added to a root, and how many characters, oldest first. What git swapped in is none."""
        sql = "SELECT at, written FROM versions WHERE root = ? AND at >= ? AND written AND cause != ? ORDER BY at"
        return self.db.run(sql, root_id, since, Cause.SWITCH)

    def digests(self) -> list[str]:
        """Return the digest of every version."""
        return self.db.column("SELECT DISTINCT digest FROM versions WHERE digest != ''")

    # Removals

    def removals(self, root_id: int, since: float = 0) -> list[Removal]:
        """Return a root's removals since a time, oldest first. Those still to be settled come whatever their age."""
        sql = """SELECT record FROM removals WHERE root = ?1 AND at >= ?2
            UNION SELECT record FROM removals INDEXED BY open_removals
                WHERE root = ?1 AND (loss != '' OR awaits_look)"""
        return self._removals(sql, root_id, since)

    def removals_from(self, root_id: int, path: str) -> list[Removal]:
        """Return every removal from one file, oldest first."""
        return self._removals("SELECT record FROM removals WHERE root = ? AND path = ?", root_id, path)

    def _removals(self, sql: str, *parameters: object) -> list[Removal]:
        found = [codec.loads(record, Removal) for record in self.db.column(sql, *parameters)]
        return sorted(found, key=lambda removal: (removal.at, removal.source))

    def alarms(self, scope: str) -> set[str]:
        """Return the ids of a scope's alarms."""
        sql = """SELECT DISTINCT loss FROM removals INDEXED BY open_removals
            WHERE root IN (SELECT id FROM roots WHERE scope = ?) AND (loss != '' OR awaits_look)"""
        return set(self.db.column(sql, scope)) - {""}

    def save_judgement(self, scope: str, judgement: Judgement) -> bool:
        """Store a judgement. Returns False, and stores nothing, if an alarm was accepted since it began.

        A removal is forgotten once all of its text has turned up. An idle daemon must not write.
        """
        spent = [(removal.id,) for removal in judgement.removals if removal.is_spent]
        rows = [_row_of(removal) for removal in judgement.removals if not removal.is_spent]
        changed = [row for row in rows if not self._has_removal(row)]
        verdicts = [(version.cause, version.written, version.own_change, version.id) for version in judgement.versions]
        if not (judgement.roots or verdicts or spent or changed):
            return True
        with self.db.transaction():
            if self.alarms(scope) != judgement.alarms_before:
                return False
            for tracked in judgement.roots:
                self.save_root(tracked)
            self.db.run_many(_SAVE_VERDICT, verdicts)
            self.db.run_many("DELETE FROM removals WHERE id = ?", spent)
            self.db.run_many(_SAVE_REMOVAL, changed)
        return True

    def _has_removal(self, row: tuple[object, ...]) -> bool:
        removal_id, *_, record = row
        return bool(self.db.value("SELECT record = ? FROM removals WHERE id = ?", record, removal_id))

    def accept(self, loss: str) -> None:
        """End an alarm, because what it is about was meant."""
        with self.db.transaction():
            removals = self._removals("SELECT record FROM removals WHERE loss = ?", loss)
            for removal in removals:
                removal.loss = ""
                removal.excuse = "accepted"
            self.db.run_many(_SAVE_REMOVAL, map(_row_of, removals))

    # Reviews

    def last_review(self, root: Root) -> float:
        """Return when a review of a root was last finished, or 0 if none has been."""
        return float(self.db.value("SELECT value FROM facts WHERE name = ?", _review_fact(root)) or 0)

    def finish_review(self, root: Root, now: float) -> None:
        """Record that a review of a root was finished."""
        self.db.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", _review_fact(root), now)

    def unreviewed_files(self, root_id: int, since: float) -> dict[str, float]:
        """Return the files that anyone but fusty wrote after a time, each with its first write that is unreviewed."""
        sql = """SELECT path, min(at) FROM versions WHERE root = ? AND at > ? AND digest != ''
            AND judged AND NOT reviewed AND cause IN (?, ?) GROUP BY path"""
        return dict(self.db.run(sql, root_id, since, Cause.EDIT, Cause.GIT))

    # Keeping within the limits

    @property
    def size(self) -> int:
        """The bytes that are in use."""
        pages = self.db.value("PRAGMA page_count") - self.db.value("PRAGMA freelist_count")
        return int(pages * self.db.value("PRAGMA page_size"))

    def make_room(self, most: int, now: float) -> bool:
        """Drop the oldest versions until at most this many bytes are in use. Return whether that was possible."""
        if self.size <= most:
            return True
        expendable = self.db.column(f"SELECT id FROM versions WHERE {_EXPENDABLE} ORDER BY until, id")
        step = max(len(expendable) // _MOST_STEPS, 1)
        for start in range(0, len(expendable), step):
            self._drop(expendable[start : start + step])
            self.db.run("INSERT OR REPLACE INTO facts VALUES ('dropped', ?)", now)
            if self.size <= most * _SHARE_AFTER_MAKING_ROOM:
                break
        return self.size <= most

    def shortfall(self) -> Shortfall:
        """Return what the cap is costing."""
        return Shortfall(
            dropped_at=self.db.value("SELECT value FROM facts WHERE name = 'dropped'"),
            files_not_kept=self.db.value("SELECT count(*) FROM versions WHERE until IS NULL AND NOT kept"),
        )

    def scopes_unchanged_since(self, oldest: float) -> set[str]:
        """Return the scopes with a root in which no change has been seen since a time."""
        return {tracked.scope for tracked in self._roots("true") if tracked.state.at < oldest}

    def forget_roots(self, scope: str, oldest: float) -> None:
        """Drop those roots of a scope in which no change has been seen since a time. `prune` frees their bytes."""
        with self.db.transaction():
            for tracked in self.roots(scope):
                if tracked.state.at < oldest:
                    self.db.run("DELETE FROM versions WHERE root = ?", tracked.id)
                    self.db.run("DELETE FROM removals WHERE root = ?", tracked.id)
                    self.db.run("DELETE FROM roots WHERE id = ?", tracked.id)

    def prune(self, settings: Backups, now: float) -> None:
        """Drop the versions that were replaced too long ago, some at a time, so that other writers get their turn."""
        oldest = now - settings.days * DAY_SECONDS
        expired = "SELECT id FROM versions WHERE until < ?1 OR (digest = '' AND at < ?1) LIMIT ?2"
        count = len(self.db.column(expired, oldest, -1))
        step = max(count // _MOST_STEPS + 1, _LEAST_PRUNED_IN_A_STEP)
        for _ in range(count // step + 1):
            with self.db.transaction():
                self._drop(self.db.column(expired, oldest, step))
        with self.db.transaction():
            self.db.run("DELETE FROM reviews WHERE at < ?", oldest)
            self.db.run("DELETE FROM facts WHERE name = 'dropped' AND value < ?", oldest)
            self.make_room(settings.max_mib << 20, now)

    def _drop(self, version_ids: Iterable[int]) -> None:
        """Delete versions, the removals that they held, and all bytes that no other version needs."""
        ids = json.dumps(list(version_ids))
        self.db.run("DELETE FROM versions WHERE id IN (SELECT value FROM json_each(?))", ids)
        self.db.run("DELETE FROM removals WHERE source IN (SELECT value FROM json_each(?))", ids)
        self.contents.sweep(self.digests())


def _row_of(removal: Removal) -> tuple[object, ...]:
    path = codec.to_sqlite_text(removal.path)
    awaits_look = not removal.confirmed and not removal.excuse
    return removal.id, removal.root, path, removal.at, removal.source, removal.loss, awaits_look, codec.dumps(removal)


def _review_fact(root: Root) -> str:
    # Not by its id: worktrees each have a record of the memory that they share, and one review serves them all.
    return f"reviewed:{short_id(root.format, str(root.location))}"


def file_stamp(digest: str, mode: int) -> str:
    """Return what `History.present_files` gives for a file with these bytes and this mode."""
    return f"{digest}{mode}"
