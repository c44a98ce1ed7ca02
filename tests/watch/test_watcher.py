"""Which projects have watches, and how the others are looked at. The files and the watches are real."""

import os
import shutil
import threading
import time
from unittest import mock

import pytest

from fusty.reading.cache import ABSENT, UNSETTLED, stamp_of
from fusty.watch import watcher as watcher_module
from fusty.watch.watch_set import WatchedFolder, WatchSet
from fusty.watch.watcher import UPKEEP, Watcher
from support.world import append, until, write


class Projects:
    """Projects of one file in each of some folders, all of which also load a shared file."""

    def __init__(self, folder):
        self.folder = write(folder, {"shared/CLAUDE.md": ""})
        self.heard = set()
        self.found = set()
        self.watcher = Watcher(self.heard.add, on_change=self.found.add)
        self._threads_before = set(threading.enumerate())

    def make(self, name, folders=2, used=None):
        write(self.folder / name, {f"{number}/a.md": "" for number in range(folders)})
        if used:
            self.watcher.note_use(name, time.time() + used)
        self.scan(name)

    def scan(self, name, stamps=()):
        top = self.folder / name
        listed = [str(folder) for folder in sorted(top.iterdir())]
        present = [*listed, *(f"{folder}/a.md" for folder in listed), f"{self.folder}/shared/CLAUDE.md"]
        absent = {f"{top}/absent/{number}": ABSENT for number in range(100)}
        watch_set = WatchSet(
            folders=[WatchedFolder(folder) for folder in (f"{self.folder}/shared", *listed)],
            stamps={path: stamp_of(os.lstat(path)) for path in present} | absent | dict(stamps),
            listed=set(listed),
            homes=[str(top)],
        )
        self.watcher.follow_scan(name, watch_set)

    def edit(self, name, folder=0):
        append(self.folder / name / f"{folder}/a.md", "more\n")

    def in_use(self):
        self.watcher.share_out()
        return set(self.watcher.watch_sets)

    def watches(self):
        self.watcher.share_out()
        return sum("Emitter" in type(thread).__name__ for thread in set(threading.enumerate()) - self._threads_before)

    def tick(self):
        self.found.clear()
        self.watcher.tick(poll=False)
        return set(self.found)


@pytest.fixture
def projects(tmp_path):
    projects = Projects(tmp_path)
    projects.watcher.set_budget(7)  # the shared folder, and three projects
    yield projects
    projects.watcher.set_budget(0)
    assert projects.watches() == 0


def make_in_order(projects, names, **options):
    for name in names:
        projects.make(name, **options)
        time.sleep(0.012)  # a file's time moves in steps of up to 10 ms


def test_the_projects_that_changed_last_have_the_watches_in_whatever_order_they_are_scanned(projects):
    make_in_order(projects, "abcde")
    for name in "edcba":
        projects.watcher.unfollow(name)
        projects.scan(name)
    assert projects.in_use() == set("cde")
    assert projects.watches() == 7


def test_an_agents_start_wakes_a_project_and_the_least_recent_gives_way(projects):
    make_in_order(projects, "abcde")
    projects.in_use()
    projects.heard.clear()
    projects.watcher.note_use("a", time.time())
    assert projects.heard == {UPKEEP}
    assert projects.in_use() == set("ade")
    projects.edit("c")
    projects.edit("a")
    until(lambda: "a" in projects.heard)
    assert "c" not in projects.heard
    assert projects.tick() == {"c"}


def test_a_change_that_a_tick_finds_wakes_a_project(projects):
    make_in_order(projects, "abcde")
    assert "a" not in projects.in_use()
    projects.edit("a")
    assert projects.tick() == {"a"}
    projects.scan("a")
    assert projects.in_use() == set("ade")
    assert projects.tick() == set()


def test_a_change_just_before_a_project_wakes_is_not_missed(projects):
    make_in_order(projects, "abcde")
    projects.in_use()
    projects.edit("a")
    projects.watcher.note_use("a", time.time())
    projects.in_use()
    assert "a" in projects.heard


def test_a_project_that_goes_before_any_of_its_watches_can_start_is_not_missed(projects):
    projects.make("a")
    for name in ("a", "shared"):
        shutil.rmtree(projects.folder / name)
    assert projects.in_use() == {"a"}
    assert "a" in projects.heard


def test_a_change_to_a_shared_file_reaches_every_project_and_wakes_none(projects):
    make_in_order(projects, "abcde")
    projects.in_use()
    append(projects.folder / "shared/CLAUDE.md", "more\n")
    projects.watcher.rescan()
    assert projects.found == set("abcde")
    for name in "edcba":
        projects.scan(name)
    assert projects.in_use() == set("cde")


def test_a_visit_dated_in_the_future_does_not_outrank_later_use(projects):
    for name in "abc":
        projects.make(name, used=86400)
    time.sleep(0.012)
    projects.make("d")
    assert projects.in_use() == set("bcd")


def test_a_project_of_many_folders_leaves_room_and_its_other_files_get_quick_looks(projects):
    make_in_order(projects, "a")
    projects.make("wide", folders=50)
    assert projects.in_use() == {"a", "wide"}
    assert projects.watches() == 7
    assert projects.watcher.look_quickly()
    assert "wide" not in projects.heard
    projects.edit("wide", folder=49)
    projects.watcher.look_quickly()
    assert "wide" in projects.heard


def test_quick_looks_end_some_time_after_the_last_use_even_for_the_set_that_is_served_first(projects, monkeypatch):
    projects.make("wide", folders=50)
    projects.watcher.put_first("wide")
    make_in_order(projects, "abcde")
    assert "wide" in projects.in_use()
    monkeypatch.setattr(watcher_module, "_QUICK_LOOKS_FOR_SECONDS", 0)
    assert not projects.watcher.look_quickly()
    projects.edit("wide", folder=49)
    assert projects.tick() == {"wide"}


def test_with_a_watch_on_every_folder_there_are_no_quick_looks(projects):
    projects.make("a", folders=6)
    assert projects.watches() == 7
    assert not projects.watcher.look_quickly()


def test_a_tick_costs_the_same_however_many_projects_are_dormant_and_each_gets_its_turn(projects):
    projects.watcher.set_budget(0)
    names = {f"p{number}" for number in range(60)}
    for name in names:
        projects.make(name, folders=50)
    projects.watcher.rescan()
    with mock.patch("os.lstat", wraps=os.lstat) as lstat:
        assert projects.tick() == set()
    assert lstat.call_count < 5500
    for name in names:
        projects.edit(name)
    projects.found.clear()
    projects.watcher.look_everywhere()
    assert projects.found == names
    assert projects.tick() | projects.tick() | projects.tick() == names


def test_hundreds_of_folders_do_not_keep_a_tick_from_the_files_beside_them(projects):
    skills = {f"skills/{number}/SKILL.md": "" for number in range(300)}
    top = write(projects.folder / "app", skills | {"CLAUDE.md": "rules", "memory/a.md": "a lesson"})
    stamps = {str(path): stamp_of(path.lstat()) for path in (top, *top.rglob("*"))}
    watch_set = WatchSet(stamps=stamps, listed=set(filter(os.path.isdir, stamps)), homes=[str(top)])
    projects.watcher.set_budget(0)
    for name in ("CLAUDE.md", "memory/a.md"):
        projects.watcher.follow_scan("app", watch_set)
        assert projects.tick() == set()
        (top / name).write_text("")
        assert projects.tick() == {"app"}
        stamps[str(top / name)] = stamp_of((top / name).lstat())


def test_a_file_that_cannot_be_read_is_tried_again_at_a_rescan_but_not_at_each_tick(projects, monkeypatch):
    monkeypatch.setattr(watcher_module, "_SETTLED_SECONDS", 0)
    projects.watcher.set_budget(0)
    make_in_order(projects, "a")
    unreadable = {f"{projects.folder}/a/0/a.md": UNSETTLED}
    projects.scan("a", unreadable)
    assert projects.tick() == {"a"}
    projects.scan("a", unreadable)
    assert projects.tick() == set()
    projects.watcher.rescan()
    assert projects.found == {"a"}
    projects.edit("a")
    assert projects.tick() == {"a"}
