"""index.db: every entry of the roots that were searched or are watched. A cache, never trusted without a `stat`."""

import re
import time
from pathlib import Path

from msgspec import Struct

from fusty.model import Document, Entry, Root, digest_of, entry_id
from fusty.projects.root_finder import RootFinder
from fusty.projects.scopes import Target
from fusty.reading.cache import unchanged
from fusty.reading.reader import Reader
from fusty.store import codec, full_text
from fusty.store.database import Database, Store
from fusty.system.locations import Locations
from fusty.text import frontmatter
from fusty.text.credentials import masked
from fusty.text.source import decode_text
from fusty.text.words import UNSPACED

# `sources` has a row for each target. A row of `words` has its entry's `number` as its rowid.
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
    # Files that have not changed are now divided into other entries, so all are read again.
    "DELETE FROM sources; DELETE FROM files; DELETE FROM entries; DELETE FROM words",
    # Credentials are now masked before they are indexed.
    "DELETE FROM sources; DELETE FROM files; DELETE FROM entries; DELETE FROM words",
)
# Invisible, and a word break to the tokenizer, so that each Chinese or Japanese character is a word.
WORD_BREAK = "\u200b"
# These stand around whatever matched in a snippet, so no indexed text may hold them.
MATCH_START = "\x02"
MATCH_END = "\x03"
MARKS = MATCH_START + MATCH_END
_DESCRIBING_KEYS = ("summary:", "description:")


class IndexedRoot(Struct, frozen=True):
    """A root whose entries are in the index."""

    key: str  # what the `root` column of its files holds
    root: Root
    boosts: dict[str, float]  # what a score is multiplied by, for each type of entry


class _TargetRecord(Struct, frozen=True):
    """The roots of a target, and all that reading them depended on."""

    settings: str  # as JSON
    stamps: dict[str, int]
    nested: list[str]
    roots: list[IndexedRoot]


class _Body(Struct, frozen=True):
    """The text of an entry that is searched, apart from its title and tags."""

    first_line: int
    text: str


def indexable(text: str) -> str:
    """Return text as the tokenizer must see it: with no NUL or mark, and with breaks where a script has no spaces."""
    text = text.replace("\0", " ").replace(MATCH_START, " ").replace(MATCH_END, " ")
    if text.isascii():
        return text
    return re.sub(f"[{UNSPACED}]", rf"{WORD_BREAK}\g<0>{WORD_BREAK}", text)


def stored_tag(tag: str) -> str:
    """Return a tag as the `tags` column holds it: between newlines, so that part of a tag never matches."""
    return f"\n{tag.lower()}\n"


class SearchIndex(Store):
    """The full-text index, which follows the files one at a time."""

    def __init__(self, locations: Locations) -> None:
        full_text.require()
        self.db = Database(self.path(locations), MIGRATIONS, cache=True, may_copy=locations.only_looking)
        self.db.run("PRAGMA synchronous = OFF")

    @staticmethod
    def path(locations: Locations) -> Path:
        """Return where the index is kept."""
        return locations.cache / "index.db"

    def update(self, target: Target, finder: RootFinder) -> list[IndexedRoot]:
        """Bring a target's roots up to date and return them, parsing nothing if no file has changed."""
        scope = target.scope
        key = _as_json([scope.key, target.within, target.format])
        settings = _settings_of(target, finder)
        is_whole_project = not scope.root and not target.within
        around = finder.surroundings
        nested = around.nested(scope.path) + around.in_nested_folders(scope.path) if is_whole_project else []
        known = self._record(key)
        if known and known.settings == settings and known.nested == nested and unchanged(known.stamps):
            return known.roots
        with self.db.transaction():
            roots = [self._update_root(root, finder) for root in finder.roots(target)]
            record = _TargetRecord(settings=settings, stamps=finder.cache.stamps, nested=nested, roots=roots)
            self.db.run("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", key, time.time(), codec.dumps(record))
        return roots

    def prune(self, oldest: float) -> None:
        """Forget the targets that were last indexed before this time, and every file that only they led to."""
        with self.db.transaction():
            self.db.run("DELETE FROM sources WHERE used < ?", oldest)
            records = (codec.loads(row, _TargetRecord) for row in self.db.column("SELECT record FROM sources"))
            wanted = {root.key for record in records for root in record.roots}
            for file_id, root_key in self.db.run("SELECT id, root FROM files"):
                if root_key not in wanted:
                    self._drop_file(file_id)

    def _record(self, key: str) -> _TargetRecord | None:
        row = self.db.value("SELECT record FROM sources WHERE key = ?", key)
        return codec.loads(row, _TargetRecord) if row else None

    def _update_root(self, root: Root, finder: RootFinder) -> IndexedRoot:
        """Drop the root's files that have changed or gone, and add those that have changed or come."""
        parsed, reader = finder.read(root)
        root_key = _digest(root)
        rows = self.db.run("SELECT path, id, digest FROM files WHERE root = ?", root_key)
        unvisited_ids = {path: file_id for path, file_id, _ in rows}
        digests = {path: digest for path, _, digest in rows}
        for document in parsed.documents:
            file_id = unvisited_ids.pop(document.path, None)
            if digests.get(document.path, "") == document.digest:
                continue
            if file_id is not None:
                self._drop_file(file_id)
            self._add_file(root_key, root, document, reader)
        for file_id in unvisited_ids.values():
            self._drop_file(file_id)
        types = finder.settings.of(root.project, parsed.layer).values.types
        boosts = {name: of_type.search_boost for name, of_type in types.items()}
        return IndexedRoot(key=root_key, root=root, boosts=boosts)

    def _add_file(self, root_key: str, root: Root, document: Document, reader: Reader) -> None:
        data = reader.read(document.path) or b""
        # If it changed since it was parsed, no digest will match and it is read again next time.
        digest = document.digest if len(data) == document.size else ""
        file_id = self.db.insert("INSERT INTO files VALUES (NULL, ?, ?, ?)", root_key, document.path, digest)
        # Masked whole and in advance, since a snippet may hold too little of a credential to recognise it.
        text = masked(decode_text(data))
        lines = text.split("\n")
        for entry in document.entries:
            body = _body_of_file(entry, text, lines) if entry.is_file else _body_of_part(entry, lines)
            self._add_entry(file_id, root, entry, body)

    def _add_entry(self, file_id: int, root: Root, entry: Entry, body: _Body) -> None:
        tags = "".join(stored_tag(masked(tag)) for tag in entry.tags)
        title = masked(entry.title)
        number = self.db.insert(
            "INSERT INTO entries (file, id, line, body_line, title, type, tags, lifecycle, superseded_by)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            file_id,
            entry_id(root, entry),
            entry.line,
            body.first_line,
            title,
            entry.type,
            tags,
            entry.lifecycle,
            masked(entry.superseded_by),
        )
        self.db.run(
            "INSERT INTO words (rowid, title, tags, body) VALUES (?, ?, ?, ?)",
            number,
            indexable(title),
            indexable(tags),
            indexable(body.text),
        )

    def _drop_file(self, file_id: int) -> None:
        self.db.run("DELETE FROM words WHERE rowid IN (SELECT number FROM entries WHERE file = ?)", file_id)
        self.db.run("DELETE FROM entries WHERE file = ?", file_id)
        self.db.run("DELETE FROM files WHERE id = ?", file_id)


def _digest(value: object) -> str:
    return digest_of(codec.dumps(value))


def _as_json(value: object) -> str:
    return codec.dumps(value).decode()


def _settings_of(target: Target, finder: RootFinder) -> str:
    """Return the person's settings that bear on a target, since no stamp shows a change in them."""
    scope = target.scope
    config = finder.config
    removed = [str(path) for path in config.removed if path.is_relative_to(scope.path)]
    return _as_json([config.own.values, config.projects.get(scope.path), scope.root, removed])


def _body_of_file(entry: Entry, text: str, lines: list[str]) -> _Body:
    """Return the body of a whole file. Of its front matter, only what names or describes it is worth finding."""
    first_line = frontmatter.body_line(text)
    front_matter = lines[: first_line - 1]
    descriptions = [line.partition(":")[2] for line in front_matter if line.lower().startswith(_DESCRIBING_KEYS)]
    about = " ".join([entry.name, *entry.aliases, *descriptions])
    return _body(lines, first_line=first_line, last_line=entry.end, about=masked(about))


def _body_of_part(entry: Entry, lines: list[str]) -> _Body:
    """Return the body of a part of a file. A heading is left out, since it is searched as the title."""
    # The file may have become shorter since it was parsed.
    has_heading = entry.line <= len(lines) and lines[entry.line - 1].startswith("#")
    first_line = entry.line + 1 if has_heading and entry.end > entry.line else entry.line
    return _body(lines, first_line=first_line, last_line=entry.end)


def _body(lines: list[str], *, first_line: int, last_line: int, about: str = "") -> _Body:
    """Return these lines, and one more that stands nowhere in the file and holds the words `about` the entry."""
    return _Body(first_line, "\n".join([*lines[first_line - 1 : last_line], about]))
