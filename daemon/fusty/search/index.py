"""index.db: every entry of the roots that were searched or are watched. A cache, never trusted without a `stat`."""

import re
import time
from pathlib import Path

from msgspec import Struct

from fusty.model import Document, Root, digest_of, entry_id
from fusty.projects.root_finder import RootFinder
from fusty.projects.scopes import Target
from fusty.reading.cache import unchanged
from fusty.reading.reader import Reader
from fusty.store import codec
from fusty.store.database import Database, Store
from fusty.system.locations import Locations
from fusty.text import frontmatter
from fusty.text.source import decode_text
from fusty.text.words import UNSPACED

MIGRATIONS = (
    """
    CREATE TABLE sources (key TEXT PRIMARY KEY, used REAL NOT NULL, record BLOB NOT NULL);
    CREATE TABLE files (id INTEGER PRIMARY KEY, root TEXT NOT NULL, path TEXT NOT NULL, digest TEXT NOT NULL,
        UNIQUE (root, path));
    CREATE TABLE entries (number INTEGER PRIMARY KEY, file INTEGER NOT NULL, id TEXT, line INTEGER,
        body_line INTEGER, title TEXT, type TEXT, tags TEXT, lifecycle TEXT, superseded_by TEXT);
    CREATE INDEX entries_by_file ON entries (file);
    CREATE VIRTUAL TABLE words USING fts5 (title, tags, body, tokenize = 'porter unicode61 remove_diacritics 2')
    """,
)
# Invisible, and a word break to the tokenizer, so that each Chinese or Japanese character is a word.
BREAK = "\u200b"
MARKS = "\x02\x03"


class IndexedRoot(Struct, frozen=True):
    key: str
    root: Root
    boosts: dict[str, float]


class _Source(Struct, frozen=True):
    """What reading a target depended on."""

    settings: str
    stamps: dict[str, int]
    nested: list[str]
    roots: list[IndexedRoot]


def spaced(text: str) -> str:
    text = text.replace("\0", " ").replace(MARKS[0], " ").replace(MARKS[1], " ")
    return text if text.isascii() else re.sub(f"[{UNSPACED}]", f"{BREAK}\\g<0>{BREAK}", text)


def _key(value: object) -> str:
    return digest_of(codec.dumps(value))


class SearchIndex(Store):
    def __init__(self, locations: Locations) -> None:
        self.db = Database(self.path(locations), MIGRATIONS, cache=True)
        self.db.run("PRAGMA synchronous = OFF")

    @staticmethod
    def path(locations: Locations) -> Path:
        return locations.cache / "index.db"

    def update(self, target: Target, finder: RootFinder) -> list[IndexedRoot]:
        """Bring a target's roots up to date, parsing nothing if no file has changed."""
        scope, config = target.scope, finder.config
        key = _key([scope.key, target.within, target.format])
        removed = [str(path) for path in config.removed if path.is_relative_to(scope.path)]
        settings = _key([config.own.values, config.projects.get(scope.path), scope.root, removed])
        nested = [] if scope.root or target.within else finder.nested(scope.path)
        if row := self.db.value("SELECT record FROM sources WHERE key = ?", key):
            source = codec.loads(row, _Source)
            if (source.settings, source.nested) == (settings, nested) and unchanged(source.stamps):
                return source.roots
        with self.db.transaction():
            roots = [self._index(root, finder) for root in finder.roots(target)]
            record = codec.dumps(_Source(settings, finder.cache.stamps, nested, roots))
            self.db.run("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", key, time.time(), record)
        return roots

    def _index(self, root: Root, finder: RootFinder) -> IndexedRoot:
        parsed, reader = finder.read(root)
        key = _key(root)
        rows = self.db.run("SELECT path, id, digest FROM files WHERE root = ?", key)
        known = {path: (number, digest) for path, number, digest in rows}
        for document in parsed.documents:
            number, digest = known.pop(document.path, (None, ""))
            if digest != document.digest:
                self._drop(number)
                self._add(key, root, document, reader)
        for number, _ in known.values():
            self._drop(number)
        types = finder.settings(root.project, parsed.layer).values.types
        return IndexedRoot(key, root, {name: facts.search_boost for name, facts in types.items()})

    def _add(self, key: str, root: Root, document: Document, reader: Reader) -> None:
        db, data = self.db, reader.read(document.path) or b""
        # If it changed since it was parsed, no digest will match and it is read again next time.
        digest = document.digest if len(data) == document.size else ""
        file = db.insert("INSERT INTO files VALUES (NULL, ?, ?, ?)", key, document.path, digest)
        text = decode_text(data)
        lines = text.split("\n")
        for entry in document.entries:
            first, extra = entry.line, ""
            if not entry.key:  # a whole file: of its front matter, only what describes it is worth finding
                first = frontmatter.body_line(text)
                extra = " ".join((entry.name, *entry.aliases, *_described(lines[: first - 1])))
            elif entry.end > entry.line and lines[first - 1 : first] and lines[first - 1].startswith("#"):
                first += 1
            tags = "".join(f"\n{tag.lower()}\n" for tag in entry.tags)
            values = (entry.line, first, entry.title, entry.type, tags, entry.lifecycle, entry.superseded_by)
            number = db.insert(
                "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", file, entry_id(root, entry), *values
            )
            body = "\n".join((*lines[first - 1 : entry.end], extra))
            db.run(
                "INSERT INTO words (rowid, title, tags, body) VALUES (?, ?, ?, ?)",
                number,
                *map(spaced, (entry.title, tags, body)),
            )

    def _drop(self, file: int | None) -> None:
        if file is not None:
            self.db.run("DELETE FROM words WHERE rowid IN (SELECT number FROM entries WHERE file = ?)", file)
            self.db.run("DELETE FROM entries WHERE file = ?", file)
            self.db.run("DELETE FROM files WHERE id = ?", file)

    def prune(self, oldest: float) -> None:
        with self.db.transaction():
            self.db.run("DELETE FROM sources WHERE used < ?", oldest)
            sources = (codec.loads(row, _Source) for row in self.db.column("SELECT record FROM sources"))
            wanted = {root.key for source in sources for root in source.roots}
            for number, root in self.db.run("SELECT id, root FROM files"):
                if root not in wanted:
                    self._drop(number)


def _described(front: list[str]) -> list[str]:
    return [line.partition(":")[2] for line in front if line.lower().startswith(("summary:", "description:"))]
