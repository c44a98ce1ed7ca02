"""`expired`."""

from datetime import date

import pytest

from support import memories
from support.memories import remember
from support.scanned import fields, hits
from support.world import write

APRIL = date(2026, 4, 1)


def expired(world, text, today=APRIL, **options):
    project = world.project()
    remember(world, project, {"freeze": text}, kind="project", written="2026-02-20", **options)
    return hits(world, "expired", project, today)


@pytest.mark.parametrize(
    "text",
    [
        "Merge freeze until 2026-03-05.",
        "The audit is due on Thursday, March 5, 2026.",
        "Ship the importer by 5 March.",
        "The staging certificate expires **2026-03-05**.",
    ],
)
def test_a_deadline_that_has_passed_is_reported_once_in_the_body_of_its_memory(world, text):
    assert fields(expired(world, text), "path", "line", "value") == [("freeze.md", 6, 27)]


@pytest.mark.parametrize(
    "text",
    [
        "We used Heroku until 2025-01-10.",
        "Logs go back until 2026-01-10.",
        "Heroku hosted it until September 5.",
        "Freeze until 2026-03-05, now put off until 2026-05-01.",
        "Freeze until 2026-04-01.",
        "The return is due March 31 every year.",
        "Pass `--until 2026-03-05` to the report.",
        "Freeze ~~until 2026-03-05~~ for good.",
        "The new prices apply from 2026-03-05.",
        "Freeze until 2026-02-31.",
    ],
)
def test_history_examples_and_dates_still_ahead_are_left_alone(world, text):
    assert expired(world, text) == []


def test_verifying_it_after_the_deadline_settles_it(world):
    assert expired(world, "Freeze until 2026-03-05.", fields="last_verified: 2026-03-20\n") == []


def test_a_deadline_on_the_index_line_alone_is_reported_at_the_memory(world):
    project = world.project()
    files = {"MEMORY.md": "- [Freeze](freeze.md) — no merges until 2026-03-05\n", "freeze.md": "No merges for now.\n"}
    folder = write(memories.folder_of(world, project), files)
    for name in files:
        memories.backdate(folder / name, "2026-02-20")
    assert fields(hits(world, "expired", project, APRIL), "path", "line") == [("freeze.md", 1)]
