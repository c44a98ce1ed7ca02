"""From version 1 of backups.db, which kept only the present files and those that had lost text, to a full history."""

from collections import defaultdict

from msgspec import Struct

from fusty.history.contents import Contents
from fusty.history.file_text import FileText, characters_in
from fusty.history.removals import Excuse, Removal, removal_of
from fusty.history.versions import Cause, RootState
from fusty.store import codec
from fusty.store.database import Database

_SCHEMA = """
    DROP TABLE files;
    DROP TABLE removals;
    CREATE TABLE recipes (digest TEXT PRIMARY KEY, chunks BLOB NOT NULL);
    CREATE TABLE versions (id INTEGER PRIMARY KEY AUTOINCREMENT, root INTEGER NOT NULL, path TEXT NOT NULL,
        at REAL NOT NULL, digest TEXT NOT NULL, mode INTEGER NOT NULL, parent INTEGER NOT NULL, cause TEXT NOT NULL,
        until REAL, kept INTEGER NOT NULL, judged INTEGER NOT NULL, written INTEGER NOT NULL,
        own_change REAL NOT NULL, reviewed INTEGER NOT NULL);
    CREATE INDEX present_versions ON versions (root, path, digest, mode, kept, until) WHERE until IS NULL;
    CREATE INDEX unjudged_versions ON versions (parent) WHERE NOT judged;
    CREATE INDEX versions_by_file ON versions (root, path);
    CREATE INDEX versions_by_time ON versions (at);
    CREATE INDEX versions_by_digest ON versions (digest);
    CREATE TABLE removals (id TEXT PRIMARY KEY, root INTEGER NOT NULL, path TEXT NOT NULL, at REAL NOT NULL,
        source INTEGER NOT NULL, loss TEXT NOT NULL, awaits_look INTEGER NOT NULL, record BLOB NOT NULL);
    CREATE INDEX open_removals ON removals (root) WHERE loss != '' OR awaits_look;
    CREATE INDEX removals_by_time ON removals (root, at);
    CREATE INDEX removals_by_file ON removals (root, path);
    CREATE TABLE reviews (change TEXT PRIMARY KEY, at REAL NOT NULL);
    CREATE TABLE facts (name TEXT PRIMARY KEY, value)
"""
_CAUSES = {"fusty": Cause.FUSTY, "git": Cause.SWITCH}


class _OldSpan(Struct, array_like=True):
    key: str
    title: str
    line: int
    end: int
    name: str = ""
    hidden: bool = False


class _OldRemoval(Struct):
    """A removal as version 1 stored it, without the fields that are no longer needed."""

    id: str
    before: RootState
    path: str
    digest: str
    at: float
    entries: tuple[_OldSpan, ...] = ()
    lines: tuple[int, ...] = ()
    emptied: bool = False
    rootless: bool = False
    excuse: Excuse = ""
    committed: bool = False
    confirmed: bool = False
    loss: str = ""


def from_backups(db: Database) -> None:
    """Make a chain of versions of what was kept of each file. The bytes stay as they are, and alarms keep their ids."""
    roots = {(scope, name): root_id for root_id, scope, name in db.run("SELECT id, scope, name FROM roots")}
    present = {(root_id, path): digest for root_id, path, digest in db.run("SELECT root, path, digest FROM files")}
    removals: dict[tuple[int, str], list[_OldRemoval]] = defaultdict(list)
    for scope, record in db.run("SELECT scope, record FROM removals ORDER BY at, rowid"):
        old = codec.loads(record, _OldRemoval)
        key = (scope, old.before.root.name)
        if key not in roots:
            roots[key] = db.insert("INSERT INTO roots VALUES (NULL, ?, ?, ?)", *key, codec.dumps(old.before))
        removals[roots[key], old.path].append(old)
    for statement in _SCHEMA.split(";"):
        db.run(statement)
    states = {root_id: codec.loads(record, RootState) for root_id, record in db.run("SELECT id, record FROM roots")}
    for root_id, path in dict.fromkeys([*present, *removals]):
        chain = _Chain(db, root_id, path, first_seen=states[root_id].at)
        chain.build(removals.get((root_id, path), []), present.get((root_id, path), ""))


class _Chain:
    """The versions of one file, as they are added."""

    def __init__(self, db: Database, root_id: int, path: str, first_seen: float) -> None:
        self._db = db
        self._root_id = root_id
        self._path = path
        self._first_seen = first_seen

    def build(self, removals: list[_OldRemoval], present_digest: str) -> None:
        """Add the version before each removal, and then the present one."""
        digests = [*(old.digest for old in removals), present_digest]
        first_seen = min(removals[0].before.at, removals[0].at) if removals else self._first_seen
        source = self._add(digests[0], first_seen, parent=0, cause=Cause.FIRST)
        for old, digest in zip(removals, digests[1:], strict=True):
            self._db.run("UPDATE versions SET until = ? WHERE id = ?", old.at, source)
            version = self._add(digest, old.at, parent=source, cause=_CAUSES.get(old.excuse, Cause.EDIT))
            self._add_removal(old, source, version, deleted=not digest)
            source = version

    def _add(self, digest: str, at: float, *, parent: int, cause: Cause) -> int:
        kept = not digest or bool(self._db.value("SELECT 1 FROM blobs WHERE digest = ?", digest))
        sql = "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, 0, ?, ?, NULL, ?, true, 0, 0, true)"
        return self._db.insert(sql, self._root_id, self._path, at, digest, parent, cause, kept)

    def _add_removal(self, old: _OldRemoval, source: int, version: int, *, deleted: bool) -> None:
        text = FileText(old.before.root, old.path, Contents(self._db).get(old.digest))
        removal = _converted(old, text)
        removal.root = self._root_id
        removal.source = source
        removal.version = version
        removal.searched = version
        removal.deleted = deleted
        if removal.lines:
            awaits_look = not removal.confirmed and not removal.excuse
            row = (removal.id, removal.root, removal.path, removal.at, source, removal.loss, awaits_look)
            self._db.run("INSERT INTO removals VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row, codec.dumps(removal))


def _converted(old: _OldRemoval, text: FileText) -> Removal:
    """Return the removal of the same lines and entries, measured in text."""
    named = {*old.lines, *(number for span in old.entries for number in range(span.line, span.end + 1))}
    numbers = [number for number in sorted(named) if number <= len(text.lines) and characters_in(text.line(number))]
    removal = removal_of(text, numbers)
    removal.id = old.id
    removal.at = old.at
    removal.looked_at = old.before.at
    removal.emptied = old.emptied
    removal.rootless = old.rootless
    removal.excuse = old.excuse
    removal.committed = old.committed
    removal.confirmed = old.confirmed
    removal.loss = old.loss
    return removal
