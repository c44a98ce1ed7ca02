"""What each release stored must open in every later one. Add a sample for a new version; never edit an old one."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from fusty.delivery import queue
from fusty.edits import journal
from fusty.history import store
from fusty.settings import schema
from fusty.store import state
from support.needs import REPOSITORY

SAMPLES = REPOSITORY / "tests/stored"
PLACE = "/srv/sample"  # where the sample was made
TODAY = ("--today", "2026-12-25")


def unpack(world, sample):
    """Databases are kept as SQL, and the queue's mirror of a path as `slot`, so that the sample can live anywhere."""

    def here(data):
        return data.replace(PLACE.encode(), os.fsencode(world.folder))

    project = shutil.copytree(sample / "app", world.folder / "app")
    world.settings(here((sample / "config.toml").read_bytes()).decode())
    for file in filter(Path.is_file, (sample / "state").rglob("*")):
        name = str(file.relative_to(sample / "state")).replace("slot/", f"queue/projects{project}/.fusty-slot/")
        (target := world.state / name).parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".sql":
            script = (
                here(file.read_bytes()).decode().replace(PLACE.encode().hex().upper(), os.fsencode(world.folder).hex())
            )
            with closing(sqlite3.connect(target.with_suffix(".db"))) as database:
                database.executescript(script)
        else:
            target.write_bytes(here(file.read_bytes()))
            os.utime(target, (time.time() + 3600,) * 2)
    world.run("hook", "install", "claude")
    return project


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_a_sample_of_each_stored_format_opens_whole(world, sample):
    project = unpack(world, sample)
    assert "has lost 3 entries" in world.nudge(project)
    told = {
        f["path"]: f for f in world.json("why", *TODAY, cwd=project)["findings"] if f["check"] == "too-many-entries"
    }
    assert told["LEARNINGS.md"]["limit"] == 2
    assert "snoozed" in told["LEARNINGS.md"]["next"]
    assert told["LEARNINGS.md"]["last_delivered"].startswith("2026-12-25")
    world.run("restore", "--lost", "--yes", *TODAY, cwd=project)
    assert world.check(project)["roots"][0]["counts"]["decisions"] == 3
    world.run("undo", world.json("undo", "--list")["changes"][-1]["id"], "--yes")
    assert world.check(project)["roots"][0]["counts"]["learnings"] == 4


def test_the_newest_sample_is_of_the_current_formats():
    versions = (schema.VERSION, len(state.MIGRATIONS), len(store.MIGRATIONS), journal.VERSION, queue.VERSION)
    assert (SAMPLES / "-".join(map(str, versions))).is_dir()


@pytest.mark.parametrize("pattern", ["journal/*/change.json", "queue/**/.fusty-slot/[!.]*"])
def test_a_newer_journal_or_queue_is_refused_and_kept(world, pattern):
    project = unpack(world, SAMPLES / "1-1-1-1-1")
    (file,) = world.state.glob(pattern)
    newer = file.read_bytes().replace(b'"version":1', b'"version":99')
    file.write_bytes(newer)
    os.utime(file, (time.time() + 3600,) * 2)
    world.hook(project)
    assert "newer fusty" in world.run("restore", "--lost", "--yes", cwd=project, expect=1).stderr
    assert newer in [path.read_bytes() for path in world.state.rglob("*") if path.is_file()]
