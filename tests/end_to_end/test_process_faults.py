import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from support import needs, samples
from support.watched import Watched, also_dormant, also_dormant_if_long
from support.world import FUSTY, tree, until, write


@also_dormant_if_long
def test_sigkill_at_random_moments_prints_nothing_twice(world, budget):
    watched, chance, printed = (
        Watched(world, world.project(samples.ctx(31)), "daemon.debounce_seconds = 0.001\n", budget=budget),
        random.Random(1),
        0,
    )
    for _ in range(12):
        daemon = world.daemon()
        for _ in range(chance.randrange(1, 12)):
            watched.add(1)
            time.sleep(chance.random() / 50)  # picks the moment; it waits for nothing
            printed += bool(world.hook(watched.project))
        daemon.kill()
        daemon.wait()
    watched.start().agrees()
    assert (printed or bool(watched.hears())) == 1
    assert not world.hook(watched.project)


@also_dormant_if_long
def test_of_two_daemons_started_together_one_runs_however_often_status_asks(world, budget):
    watched = Watched(world, world.project(samples.ctx(5)), budget=budget)
    both = [world.spawn(FUSTY, "daemon", stderr=subprocess.PIPE, text=True) for _ in "12"]
    (loser,) = until(lambda: world.run("status") and [daemon for daemon in both if daemon.poll() is not None])
    assert loser.returncode == 1
    assert "already running" in loser.stderr.read()
    assert world.json("status")["daemon"]["pid"] in {daemon.pid for daemon in both} - {loser.pid}
    watched.recovers()


@pytest.mark.parametrize(
    "victim",
    [
        "api.BaseObserver.dispatch_events",
        "inotify.InotifyEmitter.build_and_queue_event",
        "inotify.InotifyWatchGroup.on_event",
    ],
)
def test_a_watcher_thread_that_dies_is_replaced(world, victim):
    trigger = world.folder / "die"
    script = (
        "import os, fusty.cli\nfrom watchdog.observers import api, inotify\n"
        f"real = {victim}\n"
        "def once(*arguments, **named):\n"
        f"    if os.path.exists({str(trigger)!r}):\n        os.unlink({str(trigger)!r})\n        raise MemoryError\n"
        "    return real(*arguments, **named)\n"
        f"{victim} = once\nfusty.cli.main()\n"
    )
    watched = Watched(world, world.project(samples.ctx(5))).start(command=(sys.executable, "-c", script, "daemon"))
    watched.agrees()
    trigger.touch()
    until(lambda: watched.add(1) or not trigger.exists() or watched.agrees())
    watched.recovers()
    assert "restarted" in world.log


@also_dormant_if_long
def test_git_that_hangs_costs_its_time_limit_once(world, budget):
    world.commit(project := world.project(), samples.ctx(5))
    write(world.folder, {"bin/git": f"#!/bin/sh\necho >>{world.folder}/calls\nexec sleep 1000\n"}).joinpath(
        "bin/git"
    ).chmod(0o755)
    watched = Watched(world, project, "daemon.git_seconds = 0.5\n", budget=budget)
    watched.start(env={"PATH": f"{world.folder}/bin:{world.env['PATH']}"}).recovers()
    assert (world.folder / "calls").read_text() == "\n"


@also_dormant_if_long
def test_an_upgrade_restarts_a_running_daemon_and_an_uninstall_stops_it(world, budget):
    site = world.folder / "site"
    shutil.copytree(needs.REPOSITORY / "daemon/fusty", site / "fusty")
    shutil.copytree(needs.REPOSITORY / "nudges", site / "fusty/share/nudges")
    watched = Watched(world, world.project(samples.ctx(5)), budget=budget)
    watched.start(command=(sys.executable, "-m", "fusty", "daemon"), env={"PYTHONPATH": str(site)})
    shutil.copytree(site / "fusty", site / "new")
    write(site, {"new/share/nudges/hook.sh": (site / "new/share/nudges/hook.sh").read_text() + "# newer\n"})
    (site / "fusty").rename(site / "old")
    (site / "new").rename(site / "fusty")
    until(lambda: (world.state / "hook.sh").read_text().endswith("# newer\n"), "the new shim")
    watched.recovers()
    shutil.rmtree(site)
    assert watched.daemon.wait() == 0
    assert not world.hook(watched.project)


@also_dormant_if_long
def test_a_full_disk_loses_nothing_and_the_daemon_catches_up(world, budget):
    world.state.mkdir(parents=True)
    world.mount("-t", "tmpfs", "-o", "size=2m", "tmpfs", world.state)
    watched = Watched(world, world.project(samples.ctx(5)), budget=budget).start()
    watched.agrees()
    with pytest.raises(OSError):
        (filler := world.seen_inside(world.state / "filler")).write_bytes(b"x" * 2**22)
    watched.add(26)
    until(lambda: "WARNING" in world.log, "the daemon to notice")
    before = tree(watched.project)
    assert world.hook(watched.project, event="start") == ""
    assert "disk" in world.run("archive", ".context/LEARNINGS.md:3", "--yes", cwd=watched.project, expect=1).stderr
    assert tree(watched.project) == before
    filler.unlink()
    watched.queues("31 entries")
    watched.recovers()


@pytest.mark.parametrize("damage", ["corrupt", "deleted"])
@also_dormant_if_long
def test_a_lost_database_is_rebuilt_and_the_journal_and_backups_stay_usable(world, watched, damage):
    world.run("archive", ".context/LEARNINGS.md:3", "--yes", cwd=watched.project)
    garbage = b"garbage " * 2000
    if damage == "corrupt":
        write(world.state, {"garbage": garbage}).joinpath("garbage").replace(world.state / "state.db")
    else:
        (world.state / "state.db").unlink()
    until(lambda: "read again" in world.log)
    world.run("undo", "--yes", cwd=watched.project)
    watched.recovers()
    assert [path.read_bytes() for path in world.state.glob("state.db.corrupt-*")] == [garbage] * (damage == "corrupt")
    before = watched.learnings.read_bytes()
    watched.learnings.write_text("")
    world.run("restore", "--lost", "--yes", cwd=watched.project)
    assert watched.learnings.read_bytes() == before


def test_state_from_a_newer_release_is_refused_and_left_alone(world):
    project = world.watch(samples.ctx(31))
    with closing(sqlite3.connect(world.state / "state.db")) as database:
        database.execute("PRAGMA user_version = 99")
    before = (world.state / "state.db").read_bytes()
    for command in ("daemon", "start", "status", "snooze"):
        assert "newer fusty" in world.run(command, cwd=project, expect=1).stderr
    assert (world.state / "state.db").read_bytes() == before
    assert world.findings(project)


@pytest.mark.parametrize("gone", ["queue", "."])
@also_dormant
def test_a_deleted_queue_or_state_folder_is_made_again(world, watched, gone):
    watched.add(26)
    watched.queues("31 entries")
    (world.state / gone).resolve().rename(world.folder / "bin")
    watched.queues("31 entries")
    watched.recovers()
    assert world.json("status")["daemon"]["pid"] == watched.daemon.pid
