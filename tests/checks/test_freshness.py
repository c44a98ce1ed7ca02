"""`unverified`, `age-unknown`, `code-drift` and `stale-status`."""

import pytest

from support import samples
from support.samples import kb, note
from support.scanned import days_ago, fields, hits


def verified(days, kind="component", **others):
    return kb(note("api", kind, last_verified=days_ago(days), **others))


def test_an_entry_is_overdue_on_its_91st_day(world):
    assert hits(world, "unverified", verified(90)) == []
    found = hits(world, "unverified", verified(91))
    assert fields(found, "path", "value", "limit", "setting") == [("api.md", 91, 90, "limits.freshness_days")]


def test_a_type_may_have_its_own_window(world):
    world.settings("types.component.freshness_days = 10")
    assert fields(hits(world, "unverified", verified(11)), "limit", "setting") == [
        (10, "types.component.freshness_days")
    ]


def test_a_window_of_zero_never_closes(world):
    world.settings("limits.freshness_days = 0")
    assert hits(world, "unverified", verified(999)) == []


@pytest.mark.parametrize("facts", [{"kind": "adr"}, {"kind": "event"}, {"lifecycle": "archived"}, {"status": "done"}])
def test_what_is_history_never_goes_stale(world, facts):
    assert hits(world, "unverified", verified(999, **facts)) == []


@pytest.mark.parametrize(("day", "paths"), [("2026-06-25", []), ("2026-06-24", ["guides/deploying.md"])])
def test_an_aria_note_has_six_calendar_months(world, day, paths):
    files = samples.aria() | {"guides/deploying.md": samples.aria_note("Deploying", day=day)}
    assert fields(hits(world, "unverified", files), "path") == paths


def test_a_shallow_clone_has_one_hit_that_counts_the_entries_with_no_date_of_their_own(world):
    origin = world.project(name="origin")
    notes = kb(note("one", "component"), note("two", "component")) | verified(1)
    world.commit(origin, notes, day=days_ago(200))
    world.commit(origin)
    world.git(world.folder, "clone", "-q", "--depth=1", origin.as_uri(), "clone")
    assert fields(hits(world, "age-unknown", world.folder / "clone"), "path", "value") == [(".", 2)]
    assert hits(world, "unverified", world.folder / "clone") == []
    assert hits(world, "age-unknown", origin) == []


@pytest.mark.parametrize(("limit", "values"), [(3, [3]), (4, []), (0, [])])
def test_drift_counts_the_later_commits_to_the_paths_that_a_file_names(world, limit, values):
    world.settings(f"limits.drift_commits = {limit}")
    project = world.project()
    world.commit(project, {"CLAUDE.md": "Routes are in `src/app.py`.\n", "src/app.py": ""}, day=days_ago(9))
    for number in range(3):
        world.commit(project, {"src/app.py": str(number)}, day=days_ago(5))
        world.commit(project, {"src/other.py": str(number)}, day=days_ago(5))
    assert fields(hits(world, "code-drift", project), "value") == values


@pytest.mark.parametrize(
    ("line", "days", "limit", "expected"),
    [
        ("- Billing migration: pending", 30, 30, []),
        ("- Billing migration: pending", 31, 30, [(3, 31)]),
        ("- Billing migration: pending", 99, 0, []),
        ("- Billing runs on the new ledger", 99, 30, []),
    ],
)
def test_a_pending_status_is_stale_once_its_file_is_past_the_limit(world, line, days, limit, expected):
    world.settings(f"limits.status_days = {limit}")
    project = world.project()
    world.commit(project, {"CLAUDE.md": f"# Guide\n\n{line}\n"}, day=days_ago(days))
    assert fields(hits(world, "stale-status", project), "line", "value") == expected
