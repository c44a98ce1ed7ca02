import pytest

from fusty.formats.aria.archive import parse_archived
from fusty.formats.aria.backlogs import parse_backlog
from support import samples
from support.world import write

INSIGHTS, LOG = "intake/insights-backlog.md", "logs/knowledge-audit-log.md"


def folder(world, files=(), entries=0, audited="2026-12-24", settings=None):
    project = world.project(samples.aria(entries, audited) | dict(files), "knowledge")
    if settings is not None:
        write(world.home, samples.aria_settings(project, settings))
    return project


def backlog(world, project):
    return world.check(project)["roots"][0]["counts"]["backlog"]


def checks(world, project, **options):
    return {f["check"]: f for f in world.findings(project, **options) if f["check"] != "config-audit-due"}


def test_entries_count_at_every_heading_level_until_they_are_cleared(world):
    text = (
        "---\n## A group\n### 2026-12-01 — a — one\n## Two\nwith a body\n#### 2026-12-24 — a — new\n"
        "#### 2026-12-24 — a — done [PROMOTED]\n#### 2026-01-01 — a — old\n"
    )
    assert backlog(world, folder(world, {INSIGHTS: text})) == 3


def test_the_rules_backlog_counts(world):
    assert (
        checks(world, folder(world, {"intake/rules-backlog.md": samples.backlog(25)}))["audit-backlog"]["value"] == 25
    )


@pytest.mark.parametrize(
    ("count", "level", "word"), [(20, "notice", "suggested"), (35, "warning", "recommended"), (50, "urgent", "overdue")]
)
def test_each_tier_starts_at_its_threshold(world, count, level, word):
    finding = checks(world, folder(world, entries=count))["audit-backlog"]
    assert finding["level"] == level
    assert word in finding["message"]
    below = checks(world, folder(world, entries=count - 1)).get("audit-backlog")
    assert not below or below["level"] != level


def test_either_the_count_or_the_days_trigger_and_never_both(world):
    assert checks(world, folder(world, entries=1, audited="2026-12-19")).keys() == set()
    assert checks(world, folder(world, entries=1, audited="2026-12-18")).keys() == {"audit-due"}
    assert checks(world, folder(world, entries=20, audited="2026-12-18")).keys() == {"audit-backlog"}


def test_a_folder_that_was_never_audited_speaks_only_with_something_waiting(world):
    assert checks(world, folder(world, audited="(no audits yet)")) == {}
    assert "never audited" in checks(world, folder(world, entries=1, audited="(no audits yet)"))["audit-due"]["message"]
    assert checks(world, folder(world, entries=60, audited="(no audits yet)"))["audit-backlog"]["level"] == "urgent"


def test_only_the_readme_is_left_out_of_the_ideas(world):
    project = folder(world, samples.idea("fix README links", "2026-12-24") | {"intake/ideas/.gitkeep": ""})
    assert world.check(project)["roots"][0]["counts"]["ideas"] == 1


def test_an_idea_is_stale_after_seven_days_and_a_colon_in_its_title_is_fine(world):
    ideas = samples.idea("cache: warm it", "2026-12-17") | samples.idea("newer", "2026-12-18")
    assert [f["check"] for f in world.findings(folder(world, ideas))] == ["stale-ideas"]


@pytest.mark.parametrize(
    "line",
    [
        *(f"- **Date:** {date}" for date in ("2026-12-16,", "2026-12-16.", "2026-12-16T10:00", "**2026-12-16**")),
        *("- **Date:** 2026/12/16", "- **Date**: 2026-12-16", "**Date:** 2026-12-16", "* **Date:** 2026-12-16"),
        *("- **Date:**  2026-12-16", "- **Date:** 2026-12-16\r", "- **Date:** 2026-12-16 (3rd pass)"),
        "- **Date:** 2026-12-16\n\n## Previous Audits\n- **Date:** (no audits yet)",
    ],
)
def test_the_audit_date_is_read_in_any_spelling(world, line):
    assert checks(world, folder(world, {LOG: f"## Last Audit\n{line}\n"}))["audit-due"]["value"] == 9


@pytest.mark.parametrize("day", ["2062-01-01", "2026-02-30"])
def test_an_impossible_audit_date_is_reported_and_does_not_silence_the_trigger(world, day):
    assert checks(world, folder(world, {LOG: samples.audit_log(day)}, entries=1)).keys() == {"malformed", "audit-due"}


def test_days_are_calendar_days_across_daylight_saving(world):
    world.env["TZ"] = "Australia/Sydney"
    assert checks(world, folder(world, audited="2026-10-01"))["audit-due"]["value"] == 85


def test_a_crlf_backlog_counts(world):
    assert backlog(world, folder(world, {INSIGHTS: samples.backlog(60).replace("\n", "\r\n")})) == 60


@pytest.mark.parametrize("separator", ["--- \n", ""])
def test_a_spoilt_separator_is_counted_and_reported(world, separator):
    found = checks(world, folder(world, {INSIGHTS: samples.backlog(25).replace("---\n", separator)}))
    assert found["audit-backlog"]["value"] == 25
    assert "malformed" in found


def test_headings_in_fences_and_comments_are_not_entries(world):
    text = samples.backlog(2) + "```\n### 2026-12-01 — a — b\n```\n\n<!--\n### 2026-12-01 — a — c\n-->\n"
    assert backlog(world, folder(world, {INSIGHTS: text})) == 2


@pytest.mark.parametrize(
    ("text", "limit"),
    [("5 # low", 5), ("9\naudit_trigger_threshold: 5", 5), ("08", 8), ('"5"', 5), ("5 ", 5), ("0", None)],
)
def test_the_threshold_is_read_as_it_was_meant(world, text, limit):
    project = folder(world, entries=10, settings=f"audit_trigger_threshold: {text}\n")
    assert checks(world, project).get("audit-backlog", {}).get("limit") == limit


@pytest.mark.parametrize("spoil", [lambda t: t.replace("\n", "\r\n"), lambda t: "\ufeff" + t, lambda t: t])
def test_settings_that_aria_cannot_read_are_tolerated_and_reported(world, spoil):
    write(world.home / "notes", samples.aria(25, "2026-12-24"))
    write(world.home, {name: spoil(text) for name, text in samples.aria_settings("~/notes").items()})
    found = world.json("check", "--today", "2026-12-25", cwd=world.project())["findings"]
    assert {finding["check"] for finding in found} == {"audit-backlog", "malformed"}


def test_a_recent_index_is_stale_if_it_disagrees_with_the_notes(world):
    index = "# Knowledge Index\nLast rebuilt: 2026-12-21\n\n## Tag Index\n### a\n- guides/gone.md — Gone\n"
    found = checks(world, folder(world, {"index.md": index, "guides/new.md": samples.aria_note("New", "a")}))
    assert found["stale-index"]["value"] == 2
    assert found["broken-link"]["line"] == 6


def test_a_dash_in_a_file_name_does_not_make_its_index_row_dead(world):
    index = "Last rebuilt: 2026-12-24\n\n## Tag Index\n### a\n- guides/one — two.md — About it\n"
    assert checks(world, folder(world, {"index.md": index, "guides/one — two.md": samples.aria_note("It", "a")})) == {}


def test_old_notes_are_stale_by_either_date_key_and_decisions_never_are(world):
    old = samples.aria_note("Old", day="2026-06-24")
    files = {"guides/a.md": old, "guides/b.md": old.replace("Last updated", "date"), "decisions/001-c.md": old}
    project = folder(world, files | {"guides/d.md": samples.aria_note("Six months", day="2026-06-25")})
    assert [finding["path"] for finding in world.findings(project, "unverified")] == ["guides/a.md", "guides/b.md"]


def test_a_cited_rule_must_exist(world):
    files = {"rules/working-rules.md": "### 1. Test\n", "guides/a.md": samples.aria_note("A", body="Rule 1, Rule 9.")}
    assert ["Rule 9" in f["message"] for f in world.findings(folder(world, files), "broken-link")] == [True]


def test_a_code_map_counts_changes_from_midnight_and_only_in_its_own_folder(world):
    header = "> Last updated: 2026-10-01 | Sections: 3\n"
    project = world.project()
    world.commit(
        project, {"a/CODEMAP.md": header, "b/CODEMAP.md": header, ".worktrees/x/CODEMAP.md": header}, "2026-09-01"
    )
    world.commit(project, {"a/code.py": "1"}, "2026-10-01")
    assert world.check(project)["roots"][0]["counts"] == {"maps": 2}
    assert [(f["path"], f["level"]) for f in world.findings(project)] == [("a/CODEMAP.md", "notice")]


def test_a_code_map_with_no_header_still_gets_a_verdict(world):
    project = world.project()
    world.commit(project, {"CODEMAP.md": "# Map\n"}, "2026-12-01")
    world.commit(project, {f"{number}.py": "" for number in range(21)}, "2026-12-10")
    (finding,) = world.findings(project)
    assert finding["level"] == "info"
    assert "possibly stale" in finding["message"]


def places(document):
    return [(entry.title, entry.shape, entry.parent) for entry in document.entries]


def test_a_backlog_entry_stands_under_its_group_and_not_under_the_title_or_another_entry():
    text = "# Insights\n\n---\n### 2026-12-01 — one\n## Later\n### 2026-12-02 — two\n#### 2026-12-03 — three\n"

    assert places(parse_backlog(INSIGHTS, text)) == [
        ("one", "section", ""),
        ("two", "section", "Later"),
        ("three", "section", "Later"),
    ]


def test_a_cleared_entry_stands_under_its_group_and_not_under_the_title_or_another_entry():
    text = "# Cleared\n## 2026-12-01 — one\n### 2026-12-02 — two\n## Later\n### 2026-12-03 — three\n"

    found = places(parse_archived("archive/backlog-cleared-insights-2026-12-25.md", text))

    assert found[:2] == [("one", "section", ""), ("two", "section", "")]
    assert found[-1] == ("three", "section", "Later")
