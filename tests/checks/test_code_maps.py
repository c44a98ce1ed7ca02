"""`codemap-stale` and `codemap-coverage`."""

import pytest

from fusty.model import Level
from support.scanned import days_ago, fields, hits


def mapped(world, days, changed_files):
    """Return a project whose map is this many days old, with this many files committed since."""
    project = world.project()
    world.commit(project, {"CODEMAP.md": f"> Last updated: {days_ago(days)}\n"}, day=days_ago(days + 1))
    world.commit(project, {f"src/{number}.py": "" for number in range(changed_files)}, day=days_ago(1))
    return project


@pytest.mark.parametrize(
    ("days", "changed_files", "expected"),
    [
        (30, 1, []),
        (31, 1, [(Level.NOTICE, 31, 30)]),
        (999, 0, []),
        (14, 21, []),
        (15, 20, []),
        (15, 21, [(Level.INFO, 15, 14)]),
    ],
)
def test_a_map_is_stale_by_its_age_and_by_how_much_has_changed(world, days, changed_files, expected):
    found = hits(world, "codemap-stale", mapped(world, days, changed_files))
    assert fields(found, "level", "value", "limit") == expected


def test_limits_of_zero_let_a_map_grow_old(world):
    world.settings("limits.codemap_days = 0\nlimits.codemap_busy_days = 0")
    assert hits(world, "codemap-stale", mapped(world, 999, 21)) == []


def test_each_concern_of_the_stack_that_a_map_leaves_out_is_a_hit(world):
    found = hits(world, "codemap-coverage", {"CODEMAP.md": "Stack: Next.js\n## Route overview\n"})
    assert fields(found, "key") == ["Next.js api client", "Next.js env matrix"]


@pytest.mark.parametrize(
    "files", [{"CODEMAP.md": "Stack: Flask, with an Exporter\n"}, {"STITCH.md": "Stack: Django\n"}]
)
def test_another_stack_or_a_map_between_repositories_has_no_concerns(world, files):
    assert hits(world, "codemap-coverage", files) == []
