"""Opening a versioned SQLite file: migrate an older one, refuse a newer, set a corrupt one aside."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from fusty.errors import FustyError, NewerFormatError
from fusty.system.files import private_folder

# SQLite text must be valid Unicode and file names need not be, so stray bytes borrow private-use characters.
_HIDE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_SHOW = {hidden: stray for stray, hidden in _HIDE.items()}
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedError(FustyError):
    """The database was corrupt. It has been moved aside, so trying again starts afresh."""


def _text(data: bytes) -> str:
    text = data.decode("utf-8", "replace")
    return text if text.isascii() else text.translate(_SHOW)


class Database:
    """`migrations[n]` takes the file from version n to n + 1. A `cache` is deleted, not kept, when unusable."""

    def __init__(self, path: Path, migrations: Sequence[str], *, cache: bool = False) -> None:
        self.path = path
        self._migrations = migrations
        self._cache = cache
        try:
            self._open()
        except DamagedError:
            self._open()

    def _open(self) -> None:
        private_folder(self.path.parent)
        if not self.path.exists():
            self.path.touch(0o600)
        with self._explained():
            self._connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            self._connection.text_factory = _text
            self._inode = self.path.stat().st_ino
        known = len(self._migrations)
        if (found := self.value("PRAGMA user_version")) > known:
            if self._cache:
                raise self._set_aside()
            self.close()
            raise NewerFormatError(self.path, found, known)
        # Deleted text must really be gone for `purge`, so there is no write-ahead log to linger in.
        self.run("PRAGMA secure_delete = ON")
        self.run("PRAGMA cache_size = -512")
        if found < known:
            self._migrate()

    def _migrate(self) -> None:
        self.run("PRAGMA auto_vacuum = FULL")
        with self.transaction():
            for script in self._migrations[self.value("PRAGMA user_version") :]:
                for statement in script.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(self._migrations)}")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE:
                raise self._set_aside() from None
            if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
                remedy = "Check that the disk has room and that the folder is yours to write in."
                raise FustyError(str(error), remedy, path=self.path) from None
            raise

    def _set_aside(self) -> DamagedError:
        self.close()
        kept = self.path.with_name(f"{self.path.name}.corrupt-{time.time_ns()}")
        for suffix in ("", "-journal"):
            with contextlib.suppress(FileNotFoundError):
                if self._cache:
                    os.unlink(f"{self.path}{suffix}")
                elif suffix or self.path.stat().st_ino == self._inode:  # unless another process got there first
                    os.rename(f"{self.path}{suffix}", f"{kept}{suffix}")
        return DamagedError("the database was corrupt and has been set aside", "Try again.", path=self.path)

    def run(self, sql: str, *parameters: object) -> list[Any]:
        with self._explained():
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except UnicodeEncodeError:
                storable = [item.translate(_HIDE) if isinstance(item, str) else item for item in parameters]
                return self._connection.execute(sql, storable).fetchall()

    def insert(self, sql: str, *parameters: object) -> int:
        """The new row's id."""
        self.run(sql, *parameters)
        return int(self.value("SELECT last_insert_rowid()"))

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.run(sql, *parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *parameters)]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One opened inside another is part of it."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with contextlib.suppress(sqlite3.Error):
                self._connection.rollback()
            raise

    def close(self) -> None:
        self._connection.close()


class Store:
    """One database with the queries that belong to it, closed at the end of a `with` block."""

    db: Database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
