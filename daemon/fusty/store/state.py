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

# As stored, a `family` is a throttle key, and `families` holds the throttle records.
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

DAY_SECONDS = 86400
_KEEP_NUDGES_SECONDS = 365 * DAY_SECONDS
_KEEP_COUNTS_SECONDS = 730 * DAY_SECONDS
_KEEP_PASSING_MARKS_SECONDS = 30 * DAY_SECONDS
_KEEP_UNUSED_THROTTLES_SECONDS = 365 * DAY_SECONDS


class KnownRoot(Struct, frozen=True):
    """A root as its last scan found it."""

    root: Root
    counts: dict[str, int]


class ScopeRecord(Struct, frozen=True):
    """What is remembered about one project or global root."""

    scope: Scope
    throttle_key: str = field(name="family")  # names its ThrottleRecord
    roots: tuple[KnownRoot, ...] = ()
    visited: float = 0  # when an agent last started there
    scanned: float = 0
    retired: float | None = None  # since when its whole folder has been gone
    foreign: bool = False  # a discovered repository in which the person has no commit
    # What identifies the folder after a rename.
    folder_fingerprint: tuple[int, ...] = field(default=(), name="witnesses")
    former_paths: tuple[Path, ...] = field(default=(), name="former")
    failed_checks: tuple[str, ...] = ()  # those that went wrong in the last scan


class LineState(Struct, omit_defaults=True):
    """The history of one nudge line: when it appeared, and how often the person has been told."""

    first_seen: float
    reset_key: str = field(default="", name="epoch")  # when this changes, the history starts again
    on_arrival: bool = False  # it was there at the scope's first scan
    cleared: float | None = None  # since when it has been gone
    times: int = 0  # how often it was delivered
    delivered: float | None = None
    size: int = 0  # when last delivered
    level: Level = Level.INFO  # the highest delivered
    desktop_level: Level = Level.INFO  # the highest shown on the desktop


class Answer(Struct, frozen=True, omit_defaults=True):
    """The person's reply to a finding, with the size and level that it had then. A pause is a snooze of everything."""

    kind: Literal["snooze", "accept"]
    at: float
    until: float | None = None
    size: int = 0
    level: Level = Level.INFO


class ClaimState(Struct, omit_defaults=True):
    """What is remembered of one broken claim."""

    just_broken: bool = False  # it broke while fusty watched, and the person has yet to be told
    told: float | None = None  # when they were


class ThrottleRecord(Struct, omit_defaults=True):
    """What a project has been told and has answered. The worktrees of a repository share one."""

    lines: dict[str, LineState] = {}
    answers: dict[str, Answer] = {}  # by the id of a line or finding, or the name of a check
    last_nudge: float | None = None
    nudges: int = 0
    # False until its first scan, whose lines were there on arrival.
    was_scanned: bool = field(default=False, name="settled")
    claims: dict[str, ClaimState] | None = None  # by finding id; None until a scan has looked for any
    breakage_nudges: list[float] = []  # the times of the latest nudges that told of a claim just broken


class SpokenLine(Struct, frozen=True, omit_defaults=True):
    """One line of a nudge, as it was worded and measured then."""

    id: str
    check: str
    size: int
    level: Level
    text: str
    reset_key: str = field(default="", name="epoch")
    just_broken: tuple[str, ...] = ()  # the ids of its findings that were


class NudgeRecord(Struct, frozen=True):
    """What one nudge says, and for whom. It ends the nudge's file, and is stored once that has been delivered."""

    id: str
    scope: str  # the scope's key
    throttle_key: str = field(name="family")
    written: float
    lines: tuple[SpokenLine, ...]
    rationed: bool = False  # counts against what discovered projects may say in a day
    skew: float = 0  # how far the writer's idea of the time, under --today, was from the clock
    version: int = 1


class State(Store):
    """The state database, and every query on it."""

    def __init__(self, locations: Locations) -> None:
        self.db = Database(self.path(locations), MIGRATIONS, may_copy=locations.only_looking)
        # Findings are read back right after they are saved, and thousands are slow to decode.
        self._just_saved: dict[str, list[Finding]] = {}

    @staticmethod
    def path(locations: Locations) -> Path:
        """Return where the database is kept."""
        return locations.state / "state.db"

    def _save_if_changed(self, table: str, *, key_column: str, key: str, value_column: str, value: object) -> None:
        """Store a value unless it is already stored, because an idle daemon must not write."""
        data = codec.dumps(value)
        is_stored = self.db.value(f"SELECT {value_column} = ? FROM {table} WHERE {key_column} = ?", data, key)
        if not is_stored:
            self.db.run(f"INSERT OR REPLACE INTO {table} ({key_column}, {value_column}) VALUES (?, ?)", key, data)

    # Scopes

    def scopes(self, throttle_key: str | None = None) -> list[ScopeRecord]:
        """Return every known scope, or only those that share this throttle."""
        if throttle_key is None:
            rows = self.db.column("SELECT record FROM scopes ORDER BY key")
        else:
            rows = self.db.column("SELECT record FROM scopes WHERE family = ? ORDER BY key", throttle_key)
        return [codec.loads(row, ScopeRecord) for row in rows]

    def scopes_containing(self, text: str) -> list[ScopeRecord]:
        """Return the scopes whose stored JSON contains the text, so that hundreds of others need not be decoded."""
        rows = self.db.column("SELECT record FROM scopes WHERE instr(record, ?)", text.encode())
        return [codec.loads(row, ScopeRecord) for row in rows]

    def scope(self, key: str) -> ScopeRecord | None:
        """Return the record of the scope with this key, if it is known."""
        row = self.db.value("SELECT record FROM scopes WHERE key = ?", key)
        return codec.loads(row, ScopeRecord) if row else None

    def save_scope(self, record: ScopeRecord) -> None:
        """Store a scope's record in place of any earlier one."""
        data = codec.dumps(record)
        self.db.run("INSERT OR REPLACE INTO scopes VALUES (?, ?, ?)", record.scope.key, record.throttle_key, data)

    def forget_scope(self, key: str) -> None:
        """Delete a scope's record and findings. Its throttle record stays, in case the scope comes back."""
        self.db.run("DELETE FROM scopes WHERE key = ?", key)
        self.db.run("DELETE FROM findings WHERE scope = ?", key)

    # Findings

    def findings(self, scope_key: str) -> list[Finding]:
        """Return the findings of the scope's last scan."""
        if scope_key in self._just_saved:
            return self._just_saved[scope_key]
        findings = []
        for part in self._finding_parts(scope_key):
            findings += codec.loads(part, list[Finding])
        return findings

    def save_findings(self, scope_key: str, findings: list[Finding]) -> None:
        """Replace the scope's findings. Each check has a part of its own, so one edit does not rewrite thousands."""
        old_parts = dict(enumerate(self._finding_parts(scope_key)))
        new_parts = [codec.dumps(list(group)) for _, group in groupby(findings, attrgetter("check"))]
        with self.db.transaction():
            for number, part in enumerate(new_parts):
                if old_parts.get(number) != part:
                    self.db.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?)", scope_key, number, part)
            self.db.run("DELETE FROM findings WHERE scope = ? AND part >= ?", scope_key, len(new_parts))
        self._just_saved[scope_key] = findings

    def _finding_parts(self, scope_key: str) -> list[bytes]:
        return self.db.column("SELECT findings FROM findings WHERE scope = ? ORDER BY part", scope_key)

    # Throttles and delivered nudges

    def throttle(self, key: str) -> ThrottleRecord:
        """Return the throttle record with this key, or an empty one."""
        row = self.db.value("SELECT record FROM families WHERE key = ?", key)
        return codec.loads(row, ThrottleRecord) if row else ThrottleRecord()

    def save_throttle(self, key: str, record: ThrottleRecord) -> None:
        """Store a throttle record under its key."""
        self._save_if_changed("families", key_column="key", key=key, value_column="record", value=record)

    def add_nudge(self, nudge: NudgeRecord, at: float) -> bool:
        """Record a delivery. Returns False if it was already recorded."""
        if self.db.value("SELECT 1 FROM nudges WHERE id = ?", nudge.id):
            return False
        self.db.run("INSERT INTO nudges VALUES (?, ?, ?, ?)", nudge.id, nudge.throttle_key, at, codec.dumps(nudge))
        return True

    def nudges(self, since: float = 0) -> list[tuple[float, NudgeRecord]]:
        """Return the time and the record of each delivery since then, oldest first."""
        rows = self.db.run("SELECT at, record FROM nudges WHERE at >= ? ORDER BY at", since)
        return [(at, codec.loads(record, NudgeRecord)) for at, record in rows]

    def nudge(self, nudge_id: str) -> NudgeRecord | None:
        """Return the nudge with this id, if it was delivered."""
        row = self.db.value("SELECT record FROM nudges WHERE id = ?", nudge_id)
        return codec.loads(row, NudgeRecord) if row else None

    # Counts

    def save_counts(self, root: Root, day: str, counts: dict[str, int]) -> None:
        """Store a root's counts for this day, if they differ from the latest."""
        key = _counts_key(root)
        data = codec.dumps(counts)
        latest = self.db.value("SELECT counts FROM counts WHERE root = ? ORDER BY day DESC LIMIT 1", key)
        if data != latest:
            self.db.run("INSERT OR REPLACE INTO counts VALUES (?, ?, ?)", key, day, data)

    def counts(self, root: Root) -> dict[str, dict[str, int]]:
        """Return a root's counts for each day on which they changed, oldest first."""
        rows = self.db.run("SELECT day, counts FROM counts WHERE root = ? ORDER BY day", _counts_key(root))
        return {day: codec.loads(data, dict[str, int]) for day, data in rows}

    # Marks

    def mark(self, kind: MarkKind, keys: Iterable[str], at: float) -> None:
        """Record that this kind of thing happened to each key at that time."""
        with self.db.transaction():
            for key in keys:
                self.db.run("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", kind, key, at)

    def marked_at(self, kind: MarkKind, key: str) -> float | None:
        """Return when the key was last given a mark of this kind, if it ever was."""
        at: float | None = self.db.value("SELECT at FROM marks WHERE kind = ? AND key = ?", kind, key)
        return at

    def marks(self, kind: MarkKind) -> dict[str, float]:
        """Return when each key was last given a mark of this kind."""
        return dict(self.db.run("SELECT key, at FROM marks WHERE kind = ?", kind))

    # Facts: single values that belong to no scope

    def _fact(self, name: str, kind: type[T], default: T) -> T:
        row = self.db.value("SELECT value FROM facts WHERE name = ?", name)
        return codec.loads(row, kind) if row else default

    def _save_fact(self, name: str, value: object) -> None:
        self._save_if_changed("facts", key_column="name", key=name, value_column="value", value=value)

    def pause(self) -> Answer | None:
        """Return the pause that the person last asked for, which may have run out since."""
        stored = self._fact("pause", list[Answer], [])
        return stored[0] if stored else None

    def save_pause(self, pause: Answer | None) -> None:
        """Store a pause, or with None end it."""
        self._save_fact("pause", [pause] if pause else [])

    def desktop_times(self) -> list[float]:
        """Return the times of the recent desktop notifications that count against the daily limit."""
        return self._fact("desktop", list[float], [])

    def save_desktop_times(self, times: list[float]) -> None:
        """Store the times that `desktop_times` returns."""
        self._save_fact("desktop", times)

    def silenced_files(self) -> list[Path]:
        """Return the blank files that fusty wrote to silence another tool's hook, for `uninstall` to remove."""
        return self._fact("silenced", list[Path], [])

    def save_silenced_files(self, paths: list[Path]) -> None:
        """Store the paths that `silenced_files` returns."""
        self._save_fact("silenced", paths)

    def watch_limit_reached(self) -> bool:
        """Whether the daemon has been refused a file watch, so that it polls some folders."""
        return self._fact("watch-limit", bool, False)

    def save_watch_limit_reached(self, reached: bool) -> None:
        """Store what `watch_limit_reached` returns."""
        self._save_fact("watch-limit", reached)

    def history_fault(self) -> str:
        """Return why the history could not be kept at the last try, or nothing if it was."""
        return self._fact("history-fault", str, "")

    def save_history_fault(self, fault: str) -> None:
        """Store what `history_fault` returns."""
        if fault or self.history_fault():
            self._save_fact("history-fault", fault)

    def last_housekeeping(self) -> float:
        """Return when old state was last cleared out, or 0 if it never was."""
        return self._fact("housekept", float, 0.0)

    def save_last_housekeeping(self, at: float) -> None:
        """Store the time that `last_housekeeping` returns."""
        self._save_fact("housekept", at)

    def first_used(self) -> float:
        """Return when a daemon first used this database, or 0. It tells the database from one that replaces it."""
        return self._fact("born", float, 0.0)

    def save_first_used(self, at: float) -> None:
        """Store the time that `first_used` returns."""
        self._save_fact("born", at)

    # Keeping the file bounded

    def prune(self, now: float) -> None:
        """Delete old nudges, counts and passing marks, and the throttle records that have long had no scope."""
        oldest_count = str(date.fromtimestamp(now - _KEEP_COUNTS_SECONDS))
        oldest_mark = now - _KEEP_PASSING_MARKS_SECONDS
        with self.db.transaction():
            self.db.run("DELETE FROM nudges WHERE at < ?", now - _KEEP_NUDGES_SECONDS)
            self.db.run("DELETE FROM counts WHERE day < ?", oldest_count)
            self.db.run("DELETE FROM marks WHERE kind IN ('searched', 'own-change') AND at < ?", oldest_mark)
            for key in self.db.column("SELECT key FROM families WHERE key NOT IN (SELECT family FROM scopes)"):
                if _last_used(self.throttle(key)) < now - _KEEP_UNUSED_THROTTLES_SECONDS:
                    self.db.run("DELETE FROM families WHERE key = ?", key)


def _counts_key(root: Root) -> str:
    return f"{root.format}:{root.location}"


def _last_used(throttle: ThrottleRecord) -> float:
    """Return the time of its latest nudge or answer, or 0."""
    answer_times = [answer.at for answer in throttle.answers.values()]
    return max([throttle.last_nudge or 0, *answer_times])
