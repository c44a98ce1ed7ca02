"""`unverified`, `age-unknown`, `code-drift` and `stale-status`."""

import pytest

from fusty.model import Level, short_id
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


MEMORY = ".serena/memories/style.md"


def old_memory(world, front_matter=""):
    project = world.project()
    text = f"{front_matter}# Style\n\nHandlers live in `src/api.py`. See `docs/api.md`.\n"
    world.commit(project, {MEMORY: text, "src/api.py": "1", "docs/api.md": "1"}, day=days_ago(200))
    return project


@pytest.mark.parametrize(
    ("changed", "level"), [("src/other.py", "info"), ("docs/api.md", "info"), ("src/api.py", "notice")]
)
@pytest.mark.parametrize("front_matter", ["", f"---\nupdated: {days_ago(201)}\n---\n"])
def test_an_old_memory_nudges_only_once_the_code_that_it_names_has_changed(world, front_matter, changed, level):
    project = old_memory(world, front_matter)
    world.commit(project, {changed: "2"}, day=days_ago(5))
    (finding,) = world.findings(project, "unverified")
    assert finding["level"] == level
    assert finding["id"] == short_id("markdown:.serena/memories", "unverified", "style.md", "", "1")


@pytest.mark.parametrize("field", ["type: component", f"last_verified: {days_ago(200)}"])
def test_a_memory_that_asks_to_be_verified_nudges_on_age_alone(world, field):
    (hit,) = hits(world, "unverified", old_memory(world, f"---\n{field}\n---\n"))
    assert hit.level is not Level.INFO


def test_the_findings_and_verify_name_the_code_that_changed(world):
    world.settings("limits.drift_commits = 1")
    project = old_memory(world)
    world.commit(project, {"src/api.py": "2"}, day=days_ago(5))
    assert hits(world, "unverified", project)[0].evidence.endswith("since then, 1 commit has touched src/api.py")
    assert hits(world, "code-drift", project)[0].message == "1 commit has touched src/api.py since it last changed."
    assert "src/api.py: 1 commit" in world.run("verify", MEMORY, "--yes", cwd=project).stderr


def stale_statuses(world, *lines):
    project = world.project()
    world.commit(project, {"CLAUDE.md": "# Guide\n\n" + "\n\n".join(lines) + "\n"}, day=days_ago(99))
    return world.findings(project, "stale-status")


def test_a_status_is_told_from_the_same_words_in_a_sentence(world):
    statuses = [
        "**Status:** In Progress",
        "- Billing (blocked on legal)",
        "- `main` protection — pending",
        "| Export (in progress) | Ann |",
        "Waiting for review.",
        "- PR 12: approved, not yet merged",
        "The fix is still pending.",
    ]
    others = [
        "Tell users to wait while the operation is in progress.",
        "Direct pushes are blocked.",
        "Note: pending migrations run first.",
        "- Order states (pending, paid, failed)",
        "- `status` (pending/done)",
        "- `[ ]`: pending",
        "- The queue lists items awaiting review",
        "- When you start, set Status: in progress",
    ]
    lines = statuses + others
    assert [lines[(finding["line"] - 3) // 2] for finding in stale_statuses(world, *lines)] == statuses


def test_a_status_keeps_its_id_below_a_sentence_that_was_once_taken_for_one(world):
    (finding,) = stale_statuses(world, "Wait while it is in progress.", "Billing: pending")
    assert finding["id"] == short_id("agent:.", "stale-status", "CLAUDE.md", "Guide", "2")
