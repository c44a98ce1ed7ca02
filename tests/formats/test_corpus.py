import csv
import json
from collections import Counter

from support import needs


def test_every_case_gives_its_expected_counts(world):
    expected = json.loads((needs.corpus() / "expected.json").read_text())
    found = {}
    for case in expected:
        (root,) = world.check(world.copy(case, case.replace("/", "-")))["roots"]
        found[case] = (root["format"], root["counts"])
    assert found == {case: (facts["format"], facts["counts"]) for case, facts in expected.items()}


def test_entries_inside_the_template_comment_are_reported(world):
    assert len(world.findings(world.copy("ctx/entries-in-comment"), "hidden-entries")) == 7


def test_fresh_and_healthy_projects_do_not_nudge_and_a_folded_one_is_not_too_big(world):
    for case, expected in (("fresh", set()), ("healthy", set()), ("themes", {"broken-link"})):
        assert {f["check"] for f in world.findings(world.copy(f"ctx/{case}", case)) if f["level"] != "info"} == expected


def test_the_project_kb_has_its_duplicates_and_its_finished_items(world):
    findings = world.findings(world.copy("pyrite/project-kb"))
    assert Counter(finding["check"] for finding in findings)["duplicate-id"] == 4
    finished = [f for f in findings if f["check"] == "archive-candidate" and "is done" in f["message"]]
    assert len(finished) >= 226


def test_a_clone_of_the_project_kb_has_stale_components_and_no_stale_adr(world):
    source = world.copy("pyrite/project-kb", "source")
    world.git(source, "init", "-q")
    by_day = {}
    with open(needs.corpus() / "pyrite/project-kb.last-commit.tsv") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            by_day.setdefault(row["date"], []).append(row["path"])
    for day, paths in sorted(by_day.items()):
        world.git(source, "add", "--", *paths)
        world.git(source, "commit", "-qm", day, day=day)
    world.commit(source)
    world.git(world.folder, "clone", "-q", source, "clone")
    stale = [finding["message"].split(' "')[0] for finding in world.findings(world.folder / "clone", "unverified")]
    assert Counter(stale)["The component"] > 50
    assert "The adr" not in stale


def test_six_hundred_files_fit_on_a_screen_and_all_lists_them(world):
    project = world.copy("pyrite/project-kb")
    assert len(world.run("check", project, expect=1).stdout.splitlines()) <= 40
    assert len(world.run("check", project, "--all", expect=1).stdout.splitlines()) > 300
