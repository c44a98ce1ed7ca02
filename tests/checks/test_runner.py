"""What is done to every check's hits alike: ids, levels and ignores."""

import pytest
from msgspec.structs import replace

from fusty.checks.registry import CHECKS, Hit
from fusty.checks.runner import run_check, run_checks
from fusty.model import Level
from support.samples import kb, note
from support.scanned import TODAY, fields, scan, snapshots

LINK = "[a](a.md)\n"


def findings(world, files, check="broken-link"):
    return [finding for finding in scan(world, files).findings if finding.check == check]


def completed(world, *given):
    """Return the findings that the runner makes of these hits."""
    check = replace(CHECKS["orphan"], rule=lambda *_: given)
    (snapshot,) = snapshots(world, {"CLAUDE.md": ""})
    return [held.finding for held in run_check(check, snapshot, TODAY)]


def test_an_id_is_the_one_that_the_first_release_gave(world):
    """People keep ids in their ignore rules, and their answers are stored by id."""
    assert fields(findings(world, {"CLAUDE.md": LINK}), "id") == ["2206e2b5"]


def test_an_id_is_the_same_in_another_clone_and_on_another_line(world):
    (here,) = findings(world, {"CLAUDE.md": LINK})
    (there,) = findings(world, world.project({"CLAUDE.md": f"# Guide\n\n{LINK}"}, "clone"))
    assert there.id == here.id


def test_hits_that_differ_in_file_or_key_or_not_at_all_get_different_ids(world):
    hit = Hit(path="a.md", message="Found.", key="one")
    found = completed(world, hit, hit, replace(hit, key="two"), replace(hit, path="b.md"))
    assert len(set(fields(found, "id"))) == 4


def test_a_hit_has_its_checks_level_and_remedy_unless_it_brings_its_own(world):
    plain = Hit(path="a.md", message="Found.")
    found = completed(world, plain, replace(plain, level=Level.URGENT, remedy="Run."))
    assert fields(found, "level", "remedy") == [
        (Level.INFO, "Link to it, or archive it: `fusty archive a.md`."),
        (Level.URGENT, "Run."),
    ]


@pytest.mark.parametrize(
    ("chosen", "by_the_person", "by_the_repository"),
    [("off", [], []), ("info", [Level.INFO], [Level.INFO]), ("urgent", [Level.URGENT], [Level.NOTICE])],
)
def test_the_person_may_set_any_level_and_a_repository_only_a_lower_one(
    world, chosen, by_the_person, by_the_repository
):
    setting = f'checks.broken-link = "{chosen}"'
    assert fields(findings(world, {"CLAUDE.md": LINK, ".fusty.toml": setting}), "level") == by_the_repository
    world.settings(setting)
    assert fields(findings(world, {".fusty.toml": ""}), "level") == by_the_person


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ('check = "broken-link"', []),
        ('check = "dead-path"', ["CLAUDE.md", "guide.md"]),
        ('path = "kb/*.md"', ["CLAUDE.md"]),
        ('check = "broken-link"\npath = "CLAUDE.md"', ["guide.md"]),
        ('check = "dead-path"\npath = "CLAUDE.md"', ["CLAUDE.md", "guide.md"]),
        ('id = "2206e2b5"', ["guide.md"]),
        ('reason = "It names nothing."', ["CLAUDE.md", "guide.md"]),
    ],
)
def test_an_ignore_rule_covers_what_fits_all_of_its_parts(world, rule, left):
    files = {"CLAUDE.md": LINK, "kb/kb.yaml": "name: kb\n", "kb/guide.md": note("guide", body="[[gone]]")}
    found = findings(world, files | {".fusty.toml": f"[[ignore]]\n{rule}\n"})
    assert sorted(fields(found, "path")) == left


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        ("ignore broken-link", [3, 7]),
        ("ignore", [3, 7]),
        ("ignore dead-path broken-link", [3, 7]),
        ("ignore dead-path", [3, 4, 5, 6, 7]),
        ("ignore-file broken-link", []),
        ("ignore-file", []),
        ("ignore-file dead-path", [3, 4, 5, 6, 7]),
    ],
)
def test_a_comment_covers_its_line_and_the_two_below_or_else_the_file(world, comment, left):
    lines = [f"- [page]({number}.md)" for number in range(1, 6)]
    lines[1] += f" <!-- fusty: {comment} -->"
    guide = "# Guide\n\n" + "\n".join(lines)
    assert fields(findings(world, {"CLAUDE.md": guide}), "line") == left


@pytest.mark.parametrize(("comment", "count"), [("ignore too-many-lines", 0), ("ignore", 1)])
def test_a_finding_about_a_whole_file_is_ignored_only_by_a_comment_that_names_its_check(world, comment, count):
    guide = "- rule\n" * 201 + f"<!-- fusty: {comment} -->\n"
    assert len(findings(world, {"CLAUDE.md": guide}, "too-many-lines")) == count


def test_a_comment_anywhere_in_an_entry_covers_a_finding_about_that_entry(world):
    ignored = note("ignored", importance=1, body="Text.\n\n<!-- fusty: ignore orphan -->")
    assert fields(findings(world, kb(ignored, note("other", importance=1)), "orphan"), "path") == ["other.md"]


def test_a_check_that_raises_costs_only_its_own_findings(world, monkeypatch):
    def faulty(*_):
        yield Hit(path="CLAUDE.md", message="Found.")
        raise ValueError("no good")

    roots = snapshots(world, {"CLAUDE.md": LINK})
    monkeypatch.setitem(CHECKS, "truncated", replace(CHECKS["truncated"], rule=faulty))
    results = run_checks(roots, TODAY)
    assert fields(results.findings, "check") == ["broken-link"]
    assert list(results.failures) == ["truncated"]
    assert "ValueError: no good" in results.failures["truncated"]
