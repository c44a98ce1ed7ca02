"""Where something that fusty needs is missing, one line says so."""

import pytest

from support import stand_ins
from support.world import until

WINDOWS = """
    import sys, click
    sys.platform = "win32"
    sys.modules["fcntl"] = sys.modules["pwd"] = sys.modules["termios"] = None
"""
OLD_SQLITE = """
    import sqlite3
    sqlite3.sqlite_version, sqlite3.sqlite_version_info = "3.26.0", (3, 26, 0)
"""
NO_FTS5 = """
    import functools, sqlite3

    class Connection(sqlite3.Connection):
        def execute(self, sql, *parameters):
            if sql == "PRAGMA compile_options":
                sql = "SELECT * FROM pragma_compile_options WHERE compile_options != 'ENABLE_FTS5'"
            return super().execute(sql.replace("USING fts5", "USING absent"), *parameters)

    sqlite3.connect = functools.partial(sqlite3.connect, factory=Connection)
"""


@pytest.mark.parametrize("command", [(), ("init",), ("check",), ("status", "--short")])
def test_windows_is_pointed_to_wsl(world, command):
    stand_ins.pretend(world, WINDOWS)
    (line,) = world.run(*command, expect=2).stderr.splitlines()
    assert "WSL" in line


@pytest.mark.parametrize(
    ("sqlite", "cause"), [(OLD_SQLITE, "has 3.26.0"), (NO_FTS5, "without FTS5")], ids=["old", "cut"]
)
def test_an_unfit_sqlite_stops_only_searching(world, sqlite, cause):
    stand_ins.pretend(world, sqlite)
    project = world.watch({"CLAUDE.md": "Use tabs. See [the guide](gone.md).\n"})
    (line,) = world.run("search", "tabs", cwd=project, expect=2).stderr.splitlines()
    assert "SQLite 3.27 or later with FTS5" in line
    assert cause in line
    assert cause in world.run("doctor", expect=1).stdout
    assert world.stored("broken-link")


def test_the_daemon_does_not_try_to_index_with_an_unfit_sqlite(world):
    indexed = world.folder / "indexed"
    indexing_at_once = f"""
        from fusty.watch import watched_scopes
        watched_scopes._INDEX_DELAY_SECONDS = 0
        # This follows the indexing, unless that fails.
        watched_scopes.WatchedScopes.release_memory = lambda _: open({str(indexed)!r}, "w").close()
    """
    stand_ins.pretend(world, OLD_SQLITE, indexing_at_once)
    world.add(world.project({"CLAUDE.md": "Use tabs.\n"}))
    world.daemon()
    until(lambda: indexed.exists() or "SQLite" in world.log, "the indexing")
    assert "SQLite" not in world.log
