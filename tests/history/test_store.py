"""Keeping every version: within the cap, for as long as the settings say, and whatever goes wrong."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from fusty.history.contents import Contents
from fusty.history.store import MIGRATIONS, History
from fusty.model import digest_of
from fusty.store.database import Database
from history.test_wipes import GUIDE, LOG, bullets, log
from support import needs
from support.guarded import Guarded
from support.samples import prose
from support.terminal import Terminal
from support.world import tree
from test_stored_formats import SAMPLES, TODAY, unpack

NOTE = "docs/adr/0001-a.md"


def kept(site):
    return [data for _, data in site.versions()]


def verdict(world):
    (result,) = [result for result in world.json("doctor")["results"] if result["name"] == "history"]
    return result


@pytest.mark.parametrize(
    "data",
    [b"", b"short", prose(1, 9000).encode(), bullets(1, 900).encode("utf-16"), b"same\n" * 9000, b"." * 50_000],
    ids=["empty", "short", "one line", "utf-16", "repeats", "dots"],
)
def test_bytes_come_back_as_they_were(world, data):
    contents = Contents(Database(world.folder / "test.db", MIGRATIONS))
    contents.keep(digest_of(data), data)
    contents.sweep([digest_of(data)])
    assert contents.get(digest_of(data)) == data


def test_small_edits_to_a_large_file_share_the_rest_of_it(world):
    lines = bullets(1, 1200).splitlines(keepends=True)
    site = Guarded(world, {"CLAUDE.md": "".join(lines)}).watch()
    before = History.path(site.locations).stat().st_size
    texts = []
    for number in range(20):
        lines.insert(number * 50, f"- {prose(number)}\n")
        texts.append("".join(lines).encode())
        site.put({"CLAUDE.md": texts[-1]}).round()
    assert kept(site)[1:] == texts
    assert History.path(site.locations).stat().st_size - before < 2 * len(texts[0])


def test_a_version_lasts_for_its_days_from_when_it_was_replaced(world):
    site = Guarded(world, {"CLAUDE.md": "One.\n"}).watch()
    site.wait(100).put({"CLAUDE.md": "Two.\n"}).watch().wait(29).housekeep()
    assert kept(site) == [b"One.\n", b"Two.\n"]
    site.wait(2).housekeep()
    assert kept(site) == [b"Two.\n"]
    with History(site.locations) as history:
        assert history.contents.get(digest_of(b"One.\n")) is None


def test_at_the_cap_the_oldest_versions_go_but_never_an_alarms_and_doctor_says_so(world):
    world.settings("backups.max_mib = 1\n")
    site = Guarded(world, {LOG: log(range(9))}).watch()
    assert verdict(world)["status"] == "ok"
    (alarm,) = site.put({LOG: ""}).alarms()
    maps = [prose(number, 50_000).encode() for number in range(12)]
    for text in maps:
        site.put({"CODEMAP.md": text}).round()
    assert History.path(site.locations).stat().st_size < 1.1 * 2**20
    assert (maps[0] in kept(site), maps[-2] in kept(site)) == (False, True)
    assert "versions go before their 30 days are up" in verdict(world)["detail"]
    assert site.restore(alarm.id).text(LOG) == log(range(9))


def test_a_file_with_no_room_is_no_loss_and_is_kept_once_there_is_room(world):
    world.settings("backups.max_mib = 1\n")
    large = GUIDE + prose(1, 400_000)
    site = Guarded(world, {"CLAUDE.md": GUIDE}).watch()
    assert site.put({"CLAUDE.md": large}).alarms() == []
    assert "no room for 1 file" in verdict(world)["detail"]
    world.run("config", "set", "backups.max_mib", "9")
    site.restart()
    assert kept(site.watch())[-1] == large.encode()


def test_the_history_follows_a_project_that_is_renamed(world):
    project = world.watch({LOG: log(range(9))})
    (project / LOG).write_text("")
    world.once()
    renamed = world.watch(project.rename(world.folder / "renamed"))
    world.run("restore", "--lost", "--yes", cwd=renamed)
    assert (renamed / LOG).read_text() == log(range(9))


def test_purge_reaches_every_version_of_a_large_file_and_leaves_the_rest_of_each(world):
    lines = bullets(1, 400)
    site = Guarded(world, {"CLAUDE.md": f"{lines}- The key is sk-hunter2.\n"}).watch()
    site.put({"CLAUDE.md": f"- It is sk-hunter2.\n{lines}"}).watch().put({"CLAUDE.md": lines}).watch()
    terminal = Terminal(world, "purge", "--text", "sk-hunter2", cwd=site.project)
    terminal.press("y\n", after="for good")
    terminal.finish()
    assert [data.decode() for data in kept(site)] == [
        f"{lines}- The key is [purged].\n",
        f"- It is [purged].\n{lines}",
        lines,
    ]
    with History(site.locations) as history:
        chunks = [history.contents.get(name) for name in history.db.column("SELECT digest FROM blobs")]
    assert not any(b"hunter2" in chunk for chunk in chunks)


def test_a_corrupt_history_is_set_aside_whole_and_one_message_says_what_that_costs(world):
    world.watch({"CLAUDE.md": GUIDE}, "other")
    project = world.watch({LOG: log(range(9))})
    before = tree(project)
    damaged = b"damage" * 20 + (world.state / "backups.db").read_bytes()[120:]
    (world.state / "backups.db").write_bytes(damaged)
    assert world.once().stderr.count("earlier versions of your files cannot be restored") == 1
    assert [path.read_bytes() for path in world.state.glob("backups.db.corrupt-*")] == [damaged]
    assert tree(project) == before


def test_on_a_full_disk_the_earlier_versions_stay_and_one_message_says_what_is_not_kept(world):
    needs.root()
    world.state.mkdir(parents=True)
    world.mount("-t", "tmpfs", "-o", "size=1m", "tmpfs", world.state)
    project = world.watch({LOG: log(range(9)), "CLAUDE.md": GUIDE})
    (project / "CLAUDE.md").write_text(GUIDE + prose(1, 400_000))
    assert world.once().stderr.count("new versions of your files are not being kept") == 1
    assert "disk" in verdict(world)["detail"]
    (project / "CLAUDE.md").write_text(GUIDE)
    (project / LOG).write_text("")
    world.run("restore", "--lost", "--yes", cwd=project)
    assert (project / LOG).read_text() == log(range(9))
    assert verdict(world)["status"] == "ok"


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def test_the_released_backups_keep_their_alarm_its_id_and_its_numbers(world):
    unpack(world, SAMPLES / "1-1-1-1-1")
    (before,) = world.stored("knowledge-lost")
    world.once(TODAY[1])
    (after,) = world.stored("knowledge-lost")
    same = ("id", "level", "path", "message", "value")
    assert [after[key] for key in same] == [before[key] for key in same]


KILLED_HALFWAY = """
import os, signal, sys
from fusty.history import migration, store
from fusty.system.locations import Locations
migration._Chain._add_removal = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
store.History(Locations(os.environ))
"""


def test_a_kill_in_mid_migration_leaves_the_released_backups_as_they_were(world):
    project = unpack(world, SAMPLES / "1-1-1-1-1")
    before = dump(world.state / "backups.db")
    killed = subprocess.run([sys.executable, "-c", KILLED_HALFWAY], env=world.env, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert dump(world.state / "backups.db") == before
    world.run("restore", "--lost", "--yes", *TODAY, cwd=project)
    assert world.check(project)["roots"][0]["counts"]["decisions"] == 3


def test_an_idle_round_writes_nothing_to_the_history(world):
    site = Guarded(world, {LOG: log(range(9))}).commit().watch().put({LOG: ""})
    site.alarms()
    before = os.stat(History.path(site.locations)).st_mtime_ns
    assert len(site.alarms()) == 1
    assert os.stat(History.path(site.locations)).st_mtime_ns == before
