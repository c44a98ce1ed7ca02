"""Opening a versioned SQLite file: migrate an older one, refuse a newer, set a corrupt one aside."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from fusty.errors import FustyError, NewerFormatError
from fusty.store import codec, copies
from fusty.system.files import locked, private_folder
from fusty.system.sandbox import is_barred

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE_MASK = 0xFF  # SQLite keeps the detail of an error in the higher bits
_LOCK_WAIT_SECONDS = 60
_PAGE_CACHE_KIB = 512
# A transaction keeps this many changed pages in memory. Writing any to the file locks readers out until it ends.
_MOST_UNWRITTEN_PAGES = 2000

# SQL statements, or a function for what SQL cannot do.
Migration = str | Callable[["Database"], None]


class DamagedError(FustyError):
    """The database was corrupt. It has been moved aside, so trying again starts afresh."""


class Database:
    """A connection to one SQLite file, whose failures are errors that a person can act on.

    `migrations[n]` takes the file from version n to n + 1. A `cache` is deleted, not kept, when it is unusable.
    With `may_copy`, one that may not be written is copied into memory, and changes last only as long as the process.
    """

    def __init__(
        self, path: Path, migrations: Sequence[Migration], *, cache: bool = False, may_copy: bool = False
    ) -> None:
        self.path = path
        self._migrations = migrations
        self._is_cache = cache
        self.is_copy = may_copy and is_barred(path.parent)
        self.was_damaged = False  # and so has been started afresh
        try:
            self._open()
        except DamagedError:
            self.was_damaged = True
            self._open()  # a new file, now that the damaged one is out of the way

    def _connect(self) -> sqlite3.Connection:
        if self.is_copy:
            return copies.copy_of(self.path, patience=_LOCK_WAIT_SECONDS)
        private_folder(self.path.parent)
        if not self.path.exists():
            self.path.touch(0o600)
        self._inode = self.path.stat().st_ino
        return sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)

    def _open(self) -> None:
        with self._explaining_errors():
            self._connection = self._connect()
            self._connection.text_factory = codec.from_sqlite_text
        found_version = self._version()
        known_version = len(self._migrations)
        if found_version > known_version:
            if self._is_cache:
                raise self._set_aside()
            self.close()
            raise NewerFormatError(self.path, found_version, known_version)
        # Deleted text must really be gone for `purge`, so there is no write-ahead log to linger in.
        self.run("PRAGMA secure_delete = ON")
        self.run(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")
        self.run(f"PRAGMA cache_spill = {_MOST_UNWRITTEN_PAGES}")
        if found_version < known_version:
            self._migrate()

    def _version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _migrate(self) -> None:
        """Run the migrations that the file lacks, all or none."""
        self.run("PRAGMA auto_vacuum = FULL")
        with self.transaction():
            # The version is read again, because another process may have migrated it meanwhile.
            for migration in self._migrations[self._version() :]:
                if callable(migration):
                    migration(self)
                    continue
                for statement in migration.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(self._migrations)}")

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Turn damage and a failing disk into a FustyError. A mistake in the SQL stays the bug that it is."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
            if code in _DAMAGE_CODES:
                raise self._set_aside() from None
            if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
                remedy = "Check that the disk has room and that the folder is yours to write in."
                raise FustyError(str(error), remedy, path=self.path) from None
            raise

    def _set_aside(self) -> DamagedError:
        """Move the file and its journal out of the way, or delete those of a cache. Returns the error to raise."""
        self.close()
        journal = Path(f"{self.path}-journal")
        if self.is_copy:
            copies.empty_copy(self.path)
        elif self._is_cache:
            self.path.unlink(missing_ok=True)
            journal.unlink(missing_ok=True)
        else:
            kept = f"{self.path}.corrupt-{time.time_ns()}"
            with contextlib.suppress(FileNotFoundError):
                if self.path.stat().st_ino == self._inode:  # unless another process got there first
                    os.rename(self.path, kept)
            with contextlib.suppress(FileNotFoundError):
                os.rename(journal, f"{kept}-journal")
        return DamagedError("the database was corrupt and has been set aside", "Try again.", path=self.path)

    def run(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement and return its rows."""
        with self._explaining_errors():
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except UnicodeEncodeError:
                storable = [codec.to_sqlite_text(item) if isinstance(item, str) else item for item in parameters]
                return self._connection.execute(sql, storable).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run one statement for each row of parameters. Text must have been through `codec.to_sqlite_text`."""
        with self._explaining_errors():
            self._connection.executemany(sql, rows)

    def insert(self, sql: str, *parameters: object) -> int:
        """Run an INSERT and return the new row's id."""
        self.run(sql, *parameters)
        return int(self.value("SELECT last_insert_rowid()"))

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.run(sql, *parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first column of every row."""
        return [row[0] for row in self.run(sql, *parameters)]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the block's changes or none. A transaction opened inside another is part of it."""
        if self._connection.in_transaction:
            yield
            return
        self._begin()
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with contextlib.suppress(sqlite3.Error):
                self._connection.rollback()
                # After a full disk, SQLite gives the room back only at the next read.
                self._connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
            raise

    def _begin(self) -> None:
        """Start a transaction, in turn with other writers.

        SQLite's waiters only poll, so a writer with many transactions in a row would keep them out to the end. Here
        the one who waits holds a lock, which the other needs before its next transaction.
        """
        next_in_line = self.path.with_name(f"{self.path.stem}.lock")
        with contextlib.nullcontext() if self.is_copy else locked(next_in_line, patience=_LOCK_WAIT_SECONDS):
            self.run("BEGIN IMMEDIATE")

    def close(self) -> None:
        """Close the connection, unless it holds a copy."""
        if not self.is_copy:
            self._connection.close()


class Store:
    """One database with the queries that belong to it, closed at the end of a `with` block."""

    db: Database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
