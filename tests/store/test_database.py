import os
import sqlite3
import threading
from contextlib import closing, suppress

import pytest

from fusty.errors import FustyError, NewerFormatError
from fusty.store.database import DamagedError, Database
from fusty.system.files import locked
from support.world import until

FIRST = "CREATE TABLE notes (title TEXT); CREATE INDEX notes_by_title ON notes (title)"
SECOND = "ALTER TABLE notes ADD COLUMN size INTEGER DEFAULT 7"
GARBAGE = b"this is no database\n" * 500


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state/notes.db"


def opened(path, *migrations, cache=False):
    return closing(Database(path, migrations, cache=cache))


def store_a_note(path, *migrations):
    with opened(path, *migrations) as database:
        database.run("INSERT INTO notes (title) VALUES ('kept')")


def titles(database):
    return database.column("SELECT title FROM notes")


def test_a_new_database_is_private(path):
    store_a_note(path, FIRST)
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.parent.stat().st_mode & 0o777 == 0o700


def test_an_older_file_gets_just_the_migrations_that_it_lacks_and_keeps_its_rows(path):
    store_a_note(path, FIRST)
    with opened(path, FIRST, SECOND) as database:
        assert database.run("SELECT title, size FROM notes") == [("kept", 7)]
        assert database.value("PRAGMA user_version") == 2


def test_a_migration_that_fails_half_way_changes_nothing(path):
    store_a_note(path, FIRST)
    with pytest.raises(sqlite3.OperationalError):
        Database(path, (FIRST, "DELETE FROM notes; DROP TABLE missing"))
    with opened(path, FIRST) as database:
        assert titles(database) == ["kept"]


def test_a_newer_file_is_refused_by_name_and_left_as_it_is(path):
    store_a_note(path, FIRST, SECOND)
    before = path.read_bytes()
    with pytest.raises(NewerFormatError, match=r"notes\.db.*format 2; this one reads up to 1"):
        Database(path, (FIRST,))
    assert path.read_bytes() == before


def test_a_corrupt_file_is_set_aside_and_a_new_one_takes_its_place(path):
    path.parent.mkdir()
    path.write_bytes(GARBAGE)
    with opened(path, FIRST) as database:
        assert titles(database) == []
    assert [kept.read_bytes() for kept in path.parent.glob("notes.db.corrupt-*")] == [GARBAGE]


def test_damage_that_a_query_meets_sets_the_file_aside_so_that_the_next_try_works(path):
    store_a_note(path, FIRST)
    with opened(path, FIRST) as database:
        path.write_bytes(GARBAGE)
        with pytest.raises(DamagedError, match="Try again"):
            titles(database)
    with opened(path, FIRST) as database:
        assert titles(database) == []
    assert len(list(path.parent.glob("notes.db.corrupt-*"))) == 1


def test_a_file_that_another_process_has_already_replaced_is_not_set_aside(path):
    store_a_note(path, FIRST)
    with opened(path, FIRST) as slower:
        path.write_bytes(GARBAGE)
        store_a_note(path, FIRST)
        with pytest.raises(DamagedError):
            titles(slower)
    with opened(path, FIRST) as database:
        assert titles(database) == ["kept"]


@pytest.mark.parametrize("fault", ["newer", "corrupt"])
def test_an_unusable_cache_is_deleted_and_started_afresh(path, fault):
    store_a_note(path, FIRST, SECOND)
    if fault == "corrupt":
        path.write_bytes(GARBAGE)
    with opened(path, FIRST, cache=True) as database:
        assert titles(database) == []
    assert list(path.parent.glob(f"{path.name}*")) == [path]


def test_a_file_that_cannot_be_opened_is_named_with_a_remedy(path):
    path.mkdir(parents=True)
    with pytest.raises(FustyError, match=r"notes\.db.*Check that the disk has room"):
        Database(path, (FIRST,))


def test_an_inner_transaction_is_undone_with_the_outer_one(path):
    with opened(path, FIRST) as database:
        with pytest.raises(KeyError), database.transaction():
            with database.transaction():
                database.run("INSERT INTO notes VALUES ('undone')")
            raise KeyError
        assert titles(database) == []


def test_a_file_name_that_is_not_utf8_is_stored_and_found_again(path):
    name = os.fsdecode(b"caf\xe9 \xc3\xa9.md")
    with opened(path, FIRST) as database:
        database.run("INSERT INTO notes VALUES (?)", name)
        assert database.column("SELECT title FROM notes WHERE title = ?", name) == [name]


def test_a_writer_who_waits_goes_before_the_next_transaction_of_one_who_has_many(path):
    def write_once():
        with opened(path, FIRST) as other, other.transaction():
            other.run("INSERT INTO notes VALUES ('other')")

    def someone_waits():
        with suppress(FustyError), locked(path.with_suffix(".lock"), patience=0):
            return False
        return True

    waiter = threading.Thread(target=write_once)
    with opened(path, FIRST) as busy:
        with busy.transaction():
            waiter.start()
            until(someone_waits)
        with busy.transaction():
            assert titles(busy) == ["other"]
    waiter.join()
