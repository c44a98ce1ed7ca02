"""`audit-backlog`, `audit-due`, `config-audit-due` and `stale-ideas`."""

import pytest

from fusty.model import Level
from support import samples
from support.scanned import TODAY, days_ago, fields, hits


@pytest.mark.parametrize(
    ("count", "level", "wording_key"),
    [
        (20, Level.NOTICE, "audit-suggested"),
        (34, Level.NOTICE, "audit-suggested"),
        (35, Level.WARNING, "audit-recommended"),
        (49, Level.WARNING, "audit-recommended"),
        (50, Level.URGENT, "audit-overdue"),
    ],
)
def test_a_backlog_rises_through_its_tiers(world, count, level, wording_key):
    found = hits(world, "audit-backlog", samples.aria(count))
    assert fields(found, "value", "limit", "level", "wording_key") == [(count, 20, level, wording_key)]


def test_nineteen_entries_are_no_backlog(world):
    assert hits(world, "audit-backlog", samples.aria(19)) == []


def test_the_tiers_move_with_the_threshold(world):
    world.settings("limits.audit_backlog = 5")
    assert fields(hits(world, "audit-backlog", samples.aria(20)), "level") == [Level.WARNING]


@pytest.mark.parametrize(("days", "values"), [(6, []), (7, [7])])
def test_an_audit_is_due_on_the_seventh_day(world, days, values):
    assert fields(hits(world, "audit-due", samples.aria(0, days_ago(days))), "value") == values


def test_a_folder_that_was_never_audited_is_due_once_something_waits(world):
    assert hits(world, "audit-due", samples.aria(0)) == []
    found = hits(world, "audit-due", samples.aria(2) | samples.idea("warm the cache"))
    assert fields(found, "value", "wording_key") == [(3, "never-audited")]


def test_the_date_is_not_mentioned_while_the_backlog_calls_for_an_audit(world):
    project = world.project(samples.aria(20, days_ago(30)))
    assert hits(world, "audit-due", project) == []
    world.settings("limits.audit_backlog = 0")
    assert fields(hits(world, "audit-due", project), "value") == [30]


@pytest.mark.parametrize(("days", "values"), [(13, []), (14, [14])])
def test_a_config_audit_is_due_on_the_fourteenth_day(world, days, values):
    assert fields(hits(world, "config-audit-due", samples.aria(0, days_ago(days))), "value") == values


def test_a_first_config_audit_is_due_only_after_a_first_knowledge_audit(world):
    assert hits(world, "config-audit-due", samples.aria()) == []
    audited = samples.aria() | {"logs/knowledge-audit-log.md": samples.audit_log(TODAY)}
    assert fields(hits(world, "config-audit-due", audited), "wording_key") == ["never-config-audited"]


def test_an_idea_is_stale_on_its_eighth_day(world):
    files = samples.aria() | samples.idea("fresh", days_ago(7)) | samples.idea("old", days_ago(8))
    assert fields(hits(world, "stale-ideas", files), "message") == ['The idea "old" has waited 8 days.']


@pytest.mark.parametrize(
    ("check", "setting", "entries"),
    [
        ("audit-backlog", "audit_backlog", 50),
        ("audit-due", "audit_days", 1),
        ("config-audit-due", "config_audit_days", 1),
        ("stale-ideas", "idea_days", 1),
    ],
)
def test_a_limit_of_zero_switches_its_rule_off(world, check, setting, entries):
    project = world.project(samples.aria(entries, days_ago(99)) | samples.idea("old", days_ago(99)))
    assert hits(world, check, project)
    world.settings(f"limits.{setting} = 0")
    assert hits(world, check, project) == []
