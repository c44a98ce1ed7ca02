"""backups.db: each watched file as it was last read, and the versions from which text has since gone."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from fusty.model import Document, Role, Root
from fusty.settings.schema import Backups
from fusty.store import codec
from fusty.store.database import Database, Store
from fusty.system.locations import Locations

MIGRATIONS = (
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
)
# Why a removal is no loss.
RemovalReason = Literal["", "fusty", "git", "scratch", "trimmed", "consolidated", "edited", "accepted"]


class EntrySpan(Struct, frozen=True, array_like=True, gc=False):
    """Where an entry stood in a version of a file."""

    key: str
    title: str
    line: int
    end: int
    name: str = ""
    hidden: bool = False


class FileOutline(Struct, frozen=True):
    role: Role
    pieces: tuple[EntrySpan, ...] = ()

    @classmethod
    def of(cls, document: Document) -> Self:
        pieces = (EntrySpan(e.key, e.title, e.line, e.end, e.name, bool(e.hidden)) for e in document.entries)
        return cls(document.role, tuple(pieces))


class RootState(Struct, frozen=True):
    """A root when its files were last backed up."""

    root: Root
    at: float
    head: str = ""
    device: int = 0


class Removal(Struct, omit_defaults=True):
    """Text that left one file between two looks, and has not turned up elsewhere."""

    id: str
    before: RootState
    path: str
    digest: str  # of the version that held it
    outline: FileOutline
    at: float
    entries: tuple[EntrySpan, ...] = ()
    lines: tuple[int, ...] = ()  # in a file that is not a list of entries, or within entries that remain
    of_lines: int = 0
    emptied: bool = False
    rootless: bool = False  # its whole folder went
    oversized: bool = False
    excuse: RemovalReason = ""
    committed: bool = False
    confirmed: bool = False  # by a second look
    loss: str = ""  # the alarm that it is part of


class VersionStore(Store):
    def __init__(self, locations: Locations) -> None:
        self.db = Database(self.path(locations), MIGRATIONS)

    @staticmethod
    def path(locations: Locations) -> Path:
        return locations.state / "backups.db"

    @property
    def size(self) -> int:
        pages = self.db.value("PRAGMA page_count") - self.db.value("PRAGMA freelist_count")
        return int(pages * self.db.value("PRAGMA page_size"))

    def content(self, digest: str) -> bytes | None:
        data = self.db.value("SELECT data FROM blobs WHERE digest = ?", digest)
        try:
            return zlib.decompress(data) if data else None
        except zlib.error:
            return None

    def keep(self, digest: str, data: bytes) -> None:
        self.db.run("INSERT OR REPLACE INTO blobs VALUES (?, ?)", digest, zlib.compress(data))

    def contents(self) -> Iterator[tuple[str, bytes]]:
        for digest in self.db.column("SELECT digest FROM blobs"):
            yield digest, self.content(digest) or b""

    def looks(self, scope: str) -> dict[str, tuple[int, RootState]]:
        rows = self.db.run("SELECT name, id, record FROM roots WHERE scope = ?", scope)
        return {name: (number, codec.loads(record, RootState)) for name, number, record in rows}

    def save_look(self, scope: str, look: RootState) -> int:
        sql = "INSERT INTO roots VALUES (NULL, ?, ?, ?) ON CONFLICT (scope, name) DO UPDATE SET record = ?"
        self.db.run(sql, scope, look.root.name, *[codec.dumps(look)] * 2)
        return int(self.db.value("SELECT id FROM roots WHERE scope = ? AND name = ?", scope, look.root.name))

    def digests(self, root: int) -> dict[str, str]:
        # One value instead of a row for each file, since this runs at every scan.
        table = self.db.value("SELECT json_group_object(path, digest) FROM files WHERE root = ?", root)
        return dict(json.loads(table))

    def outline(self, root: int, path: str) -> FileOutline:
        return codec.loads(
            self.db.value("SELECT outline FROM files WHERE root = ? AND path = ?", root, path), FileOutline
        )

    def track(self, root: int, document: Document) -> None:
        outline = codec.dumps(FileOutline.of(document))
        self.db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", root, document.path, document.digest, outline)

    def untrack(self, root: int, path: str) -> None:
        self.db.run("DELETE FROM files WHERE root = ? AND path = ?", root, path)

    def release(self, digest: str) -> None:
        """Drop a version once nothing refers to it."""
        self.db.run(
            "DELETE FROM blobs WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE digest = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM removals WHERE digest = ?1)",
            digest,
        )

    def removals(self, scope: str, since: float = 0) -> list[Removal]:
        """Oldest first. Those that are part of an alarm come whatever their age."""
        sql = "SELECT record FROM removals WHERE scope = ? AND (at >= ? OR loss != '') ORDER BY at, rowid"
        return [codec.loads(row, Removal) for row in self.db.column(sql, scope, since)]

    def save(self, scope: str, removal: Removal) -> None:
        if not removal.entries and not removal.lines:
            self.db.run("DELETE FROM removals WHERE id = ?", removal.id)
            self.release(removal.digest)
        elif self.db.value("SELECT record FROM removals WHERE id = ?", removal.id) != (data := codec.dumps(removal)):
            row = (removal.id, scope, removal.at, removal.digest, removal.loss, data)
            self.db.run("INSERT OR REPLACE INTO removals VALUES (?, ?, ?, ?, ?, ?)", *row)

    def accept(self, scope: str, loss: str) -> None:
        with self.db.transaction():
            for removal in self.removals(scope):
                if removal.loss == loss:
                    removal.loss, removal.excuse = "", "accepted"
                    self.save(scope, removal)

    def make_room(self, most: int) -> bool:
        """Old versions go first, and never one that an alarm is about. False if that is not enough."""
        while self.size > most:
            oldest = self.db.run("SELECT id, digest FROM removals WHERE loss = '' ORDER BY at LIMIT 1")
            if not oldest:
                return False
            self.db.run("DELETE FROM removals WHERE id = ?", oldest[0][0])
            self.release(oldest[0][1])
        return True

    def prune(self, watched: dict[str, float], settings: Backups, now: float) -> None:
        """`watched` gives the last time at which each scope was."""
        oldest = now - settings.days * 86400
        with self.db.transaction():
            self.db.run("DELETE FROM removals WHERE at < ?", oldest)
            for number, scope, record in self.db.run("SELECT id, scope, record FROM roots"):
                if watched.get(scope, codec.loads(record, RootState).at) < oldest:
                    self.db.run("DELETE FROM files WHERE root = ?", number)
                    self.db.run("DELETE FROM roots WHERE id = ?", number)
            self.db.run(
                "DELETE FROM blobs WHERE digest NOT IN (SELECT digest FROM files UNION SELECT digest FROM removals)"
            )
            self.make_room(settings.max_mib << 20)
