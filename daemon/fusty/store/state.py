"""What the daemon and the commands remember: scopes, their findings, deliveries and answers."""

from collections.abc import Iterable
from datetime import date
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct, field

from fusty.model import Finding, Level, Root, Scope
from fusty.store import codec
from fusty.store.database import Database, Store
from fusty.system.locations import Locations

T = TypeVar("T")

MIGRATIONS = (
    """
    CREATE TABLE scopes (key TEXT PRIMARY KEY, family TEXT NOT NULL, record BLOB NOT NULL);
    CREATE INDEX scopes_by_family ON scopes (family);
    CREATE TABLE findings (scope TEXT, part INTEGER, findings BLOB NOT NULL, PRIMARY KEY (scope, part));
    CREATE TABLE families (key TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE nudges (id TEXT PRIMARY KEY, family TEXT NOT NULL, at REAL NOT NULL, record BLOB NOT NULL);
    CREATE INDEX nudges_by_time ON nudges (at);
    CREATE TABLE counts (root TEXT, day TEXT, counts BLOB NOT NULL, PRIMARY KEY (root, day)) WITHOUT ROWID;
    CREATE TABLE marks (kind TEXT, key TEXT, at REAL NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL)
    """,
)
# A mark says when something last happened to a key.
MarkKind = Literal["rejected-group", "declined-promotion", "searched", "own-change"]


class KnownRoot(Struct, frozen=True):
    root: Root
    counts: dict[str, int]


class ScopeRecord(Struct, frozen=True):
    scope: Scope
    throttle_key: str = field(name="family")
    roots: tuple[KnownRoot, ...] = ()
    visited: float = 0
    scanned: float = 0
    retired: float | None = None  # since when its whole folder has been gone
    foreign: bool = False  # a discovered repository in which the person has no commit
    folder_fingerprint: tuple[int, ...] = field(
        default=(), name="witnesses"
    )  # what identifies the folder after a rename
    former: tuple[Path, ...] = ()


class LineState(Struct, omit_defaults=True):
    first_seen: float
    reset_key: str = field(default="", name="epoch")
    on_arrival: bool = False
    cleared: float | None = None
    times: int = 0
    delivered: float | None = None
    size: int = 0  # when last delivered
    level: Level = Level.INFO  # the highest delivered
    desktop_level: Level = Level.INFO


class Answer(Struct, frozen=True, omit_defaults=True):
    kind: Literal["snooze", "accept"]
    at: float
    until: float | None = None
    size: int = 0
    level: Level = Level.INFO


class ThrottleRecord(Struct, omit_defaults=True):
    """Shared by the worktrees of a repository."""

    lines: dict[str, LineState] = {}
    answers: dict[str, Answer] = {}  # by the id of a line or finding, or the name of a check
    last_nudge: float | None = None
    nudges: int = 0
    settled: bool = False  # False until its first scan, whose lines were there on arrival


class SpokenLine(Struct, frozen=True):
    id: str
    check: str
    size: int
    level: Level
    text: str
    reset_key: str = field(default="", name="epoch")


class NudgeRecord(Struct, frozen=True):
    id: str
    scope: str
    throttle_key: str = field(name="family")
    written: float
    lines: tuple[SpokenLine, ...]
    rationed: bool = False  # counts against what discovered projects may say in a day
    skew: float = 0  # how far the writer's idea of the time, under --today, was from the clock
    version: int = 1


class State(Store):
    def __init__(self, locations: Locations) -> None:
        self.db = Database(self.path(locations), MIGRATIONS)
        self._just_saved: dict[str, list[Finding]] = {}

    @staticmethod
    def path(locations: Locations) -> Path:
        return locations.state / "state.db"

    def _put(self, table: str, key_column: str, column: str, key: str, value: object) -> None:
        """An idle daemon must not write, so an unchanged value is left alone."""
        data = codec.dumps(value)
        if not self.db.value(f"SELECT {column} = ? FROM {table} WHERE {key_column} = ?", data, key):
            self.db.run(f"INSERT OR REPLACE INTO {table} ({key_column}, {column}) VALUES (?, ?)", key, data)

    def scopes(self, throttle: str | None = None) -> list[ScopeRecord]:
        if throttle is None:
            rows = self.db.column("SELECT record FROM scopes ORDER BY key")
        else:
            rows = self.db.column("SELECT record FROM scopes WHERE family = ? ORDER BY key", throttle)
        return [codec.loads(row, ScopeRecord) for row in rows]

    def scopes_holding(self, text: str) -> list[ScopeRecord]:
        """A quick first sieve, so that hundreds of projects need not all be decoded."""
        rows = self.db.column("SELECT record FROM scopes WHERE instr(record, ?)", text.encode())
        return [codec.loads(row, ScopeRecord) for row in rows]

    def scope(self, key: str) -> ScopeRecord | None:
        row = self.db.value("SELECT record FROM scopes WHERE key = ?", key)
        return codec.loads(row, ScopeRecord) if row else None

    def save_scope(self, record: ScopeRecord) -> None:
        self.db.run(
            "INSERT OR REPLACE INTO scopes VALUES (?, ?, ?)", record.scope.key, record.throttle_key, codec.dumps(record)
        )

    def forget_scope(self, key: str) -> None:
        self.db.run("DELETE FROM scopes WHERE key = ?", key)
        self.db.run("DELETE FROM findings WHERE scope = ?", key)

    def findings(self, scope_key: str) -> list[Finding]:
        if scope_key in self._just_saved:
            return self._just_saved[scope_key]
        rows = self.db.column("SELECT findings FROM findings WHERE scope = ? ORDER BY part", scope_key)
        return [finding for row in rows for finding in codec.loads(row, list[Finding])]

    def save_findings(self, scope_key: str, findings: list[Finding]) -> None:
        """In a part for each check, so that one edit does not rewrite thousands."""
        old = self.db.column("SELECT findings FROM findings WHERE scope = ? ORDER BY part", scope_key)
        new = [codec.dumps(list(group)) for _, group in groupby(findings, attrgetter("check"))]
        with self.db.transaction():
            for part, data in enumerate(new):
                if old[part : part + 1] != [data]:
                    self.db.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?)", scope_key, part, data)
            self.db.run("DELETE FROM findings WHERE scope = ? AND part >= ?", scope_key, len(new))
        self._just_saved[scope_key] = findings

    def throttle(self, key: str) -> ThrottleRecord:
        row = self.db.value("SELECT record FROM families WHERE key = ?", key)
        return codec.loads(row, ThrottleRecord) if row else ThrottleRecord()

    def save_throttle(self, key: str, record: ThrottleRecord) -> None:
        self._put("families", "key", "record", key, record)

    def add_nudge(self, nudge: NudgeRecord, at: float) -> bool:
        """False if this delivery was already recorded."""
        if self.db.value("SELECT 1 FROM nudges WHERE id = ?", nudge.id):
            return False
        self.db.run("INSERT INTO nudges VALUES (?, ?, ?, ?)", nudge.id, nudge.throttle_key, at, codec.dumps(nudge))
        return True

    def nudges(self, since: float = 0) -> list[tuple[float, NudgeRecord]]:
        rows = self.db.run("SELECT at, record FROM nudges WHERE at >= ? ORDER BY at", since)
        return [(at, codec.loads(record, NudgeRecord)) for at, record in rows]

    def nudge(self, nudge_id: str) -> NudgeRecord | None:
        row = self.db.value("SELECT record FROM nudges WHERE id = ?", nudge_id)
        return codec.loads(row, NudgeRecord) if row else None

    def save_counts(self, root: Root, day: str, counts: dict[str, int]) -> None:
        """One row for each day on which they changed."""
        key, data = f"{root.format}:{root.location}", codec.dumps(counts)
        if self.db.value("SELECT counts FROM counts WHERE root = ? ORDER BY day DESC LIMIT 1", key) != data:
            self.db.run("INSERT OR REPLACE INTO counts VALUES (?, ?, ?)", key, day, data)

    def counts(self, root: Root) -> dict[str, dict[str, int]]:
        rows = self.db.run(
            "SELECT day, counts FROM counts WHERE root = ? ORDER BY day", f"{root.format}:{root.location}"
        )
        return {day: codec.loads(data, dict[str, int]) for day, data in rows}

    def mark(self, kind: MarkKind, keys: Iterable[str], at: float) -> None:
        with self.db.transaction():
            for key in keys:
                self.db.run("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", kind, key, at)

    def marked(self, kind: MarkKind, key: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM marks WHERE kind = ? AND key = ?", kind, key))

    def marks(self, kind: MarkKind) -> dict[str, float]:
        return dict(self.db.run("SELECT key, at FROM marks WHERE kind = ?", kind))

    def fact(self, name: str, kind: type[T], default: T) -> T:
        row = self.db.value("SELECT value FROM facts WHERE name = ?", name)
        return codec.loads(row, kind) if row else default

    def save_fact(self, name: str, value: object) -> None:
        self._put("facts", "name", "value", name, value)

    def prune(self, now: float) -> None:
        """Keep the file bounded: a year of nudges, two of counts, and nothing about scopes that are gone."""
        day = 86400
        with self.db.transaction():
            self.db.run("DELETE FROM nudges WHERE at < ?", now - 365 * day)
            self.db.run("DELETE FROM counts WHERE day < ?", str(date.fromtimestamp(now - 730 * day)))
            self.db.run("DELETE FROM marks WHERE kind IN ('searched', 'own-change') AND at < ?", now - 30 * day)
            for key in self.db.column("SELECT key FROM families WHERE key NOT IN (SELECT family FROM scopes)"):
                throttle = self.throttle(key)
                times = [throttle.last_nudge or 0, *(answer.at for answer in throttle.answers.values())]
                if max(times) < now - 365 * day:
                    self.db.run("DELETE FROM families WHERE key = ?", key)
