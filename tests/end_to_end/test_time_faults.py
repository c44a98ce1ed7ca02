"""The real daemon under libfaketime, which moves the wall clock and lets the monotonic one run on.

It does not shift what Python's `stat` reads, so with the clock ahead a nudge looks expired and is often replaced.
"""

import os
import shutil
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from support import needs, samples
from support.watched import Watched, also_dormant_if_long
from support.world import until, write


@pytest.fixture
def set_clock(world):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    needs.require(library, "needs libfaketime")
    file = world.folder / "clock"
    world.env |= {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(file), "FAKETIME_NO_CACHE": "1"}
    world.env |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0", "FAKE_UTIME": "1"}
    # libfaketime shifts time.sleep's monotonic deadline too, which then fails with EINVAL. select takes a duration.
    sleep = "import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds)\n"
    write(world.folder, {"site/sitecustomize.py": sleep})
    world.env["PYTHONPATH"] = str(world.folder / "site")

    def set_clock(moment):
        write(world.folder, {"next": f"{moment.timestamp() - time.time():+.0f}\n"}).joinpath("next").replace(file)

    set_clock(datetime.now())
    return set_clock


def noon(days):
    return datetime.combine(date.today() + timedelta(days), datetime.min.time(), UTC) + timedelta(hours=12)


def told(world, watched):
    watched.queues("entries")
    assert "entries" in watched.hears()
    until(lambda: not any(world.seen_inside(world.state / "queue/receipts").iterdir()), "the receipt to be read")
    assert not world.hook(watched.project)


@also_dormant_if_long
def test_after_a_week_asleep_an_audit_falls_due_with_no_file_changing(world, set_clock, budget):
    watched = Watched(world, world.project(samples.aria(1, date.today())), budget=budget).start()
    assert not world.queued(watched.project)
    set_clock(noon(8))
    watched.queues("8 days since the last one")
    watched.agrees()
    assert "8 days" in watched.hears()
    assert not world.hook(watched.project)


@also_dormant_if_long
def test_a_clock_set_back_repeats_nothing_and_silences_nothing(world, set_clock, budget):
    set_clock(noon(0))
    watched = Watched(world, world.project(samples.ctx(31)), budget=budget).start()
    told(world, watched)
    set_clock(noon(-300))
    watched.add(1)
    watched.agrees()
    assert not world.hook(watched.project)
    set_clock(noon(-299))
    told(world, watched)


@also_dormant_if_long
def test_the_25_hour_day_of_daylight_saving_is_one_day(world, set_clock, budget):
    world.env["TZ"] = "America/New_York"
    set_clock(datetime(2027, 11, 7, 4, 10, tzinfo=UTC))
    watched = Watched(world, world.project(samples.ctx(31)), budget=budget).start()
    told(world, watched)
    set_clock(datetime(2027, 11, 8, 4, 30, tzinfo=UTC))
    watched.add(1)
    watched.agrees()
    assert not world.hook(watched.project)
    set_clock(datetime(2027, 11, 8, 5, 1, tzinfo=UTC))
    told(world, watched)


@also_dormant_if_long
def test_a_change_of_time_zone_is_noticed(world, set_clock, budget):
    del world.env["TZ"]
    world.mount(
        "--bind",
        zone := shutil.copyfile("/usr/share/zoneinfo/Pacific/Honolulu", world.folder / "zone"),
        "/etc/localtime",
    )
    os.utime(zone, (0, 0))  # libc tells a new zone file by its mtime, in whole seconds
    set_clock(noon(0))
    watched = Watched(world, world.project(samples.aria(1, date.today() - timedelta(6))), budget=budget).start()
    assert not world.queued(watched.project)
    shutil.copyfile("/usr/share/zoneinfo/Pacific/Kiritimati", zone)
    watched.queues("7 days since the last one")
    watched.agrees()
