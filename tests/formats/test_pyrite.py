import os
from datetime import UTC, datetime

import pytest

from support.samples import kb, note


def found(world, files, name=None, **options):
    return [(f["check"], f["path"]) for f in world.findings(world.project(files), name, **options)]


def entries(world, files, name="app"):
    return world.check(world.project(files, name))["roots"][0]["counts"]["entries"]


def test_of_two_files_with_one_id_the_later_path_is_reported(world):
    assert found(world, kb(note("a"), **{"b.md": note("a")})) == [("duplicate-id", "b.md")]


def test_a_glued_closing_fence_is_counted_and_reported_once(world):
    files = kb(note("good"), **{"bad.md": "---\nid: bad\ntype: note\nkey: partial---\nBody\n"})
    assert entries(world, files) == 2
    assert [(f["check"], f["line"]) for f in world.findings(world.project())] == [("malformed", 4)]


@pytest.mark.parametrize(
    "text",
    [
        '---\nid: a\ntitle: "one --- two"\ntype: component\nlast_verified: 2026-01-01\n---\n',
        "\ufeff---\nid: a\ntype: component\nlast_verified: 2026-01-01\n--- \n",
        "\n\n---\r\nID: a\r\nType: Component\r\nLast_Verified: '2026-01-01'\r\n---\r\n",
        "---\nid: a\ntype: component\nlast_verified: 2026/01/01\ntags: [x, x]\nmetadata: {seen: 2026-01-01}\n---\n",
        "---\nid: a\ntype: component\nlast_verified: 1 January 2026\ntitle: 2026-03-01\n---\n",
        "---\nid: a\ntype: component\nupdated_at: 2026-01-01T10:00:00Z\nstatus: no\n---\n",
    ],
)
def test_front_matter_as_people_save_it_gives_the_same_finding(world, text):
    (finding,) = world.findings(world.project(kb(note("b", body="[[a]]"), **{"a.md": text})))
    assert (finding["check"], finding["value"]) == ("unverified", 358)


@pytest.mark.parametrize("text", ["\ufeff---\n{}\n---\n", "---\r\n{}\r\n---\r\n"])
def test_an_archived_entry_is_skipped_however_it_was_saved(world, text):
    fields = "type: component\nlast_verified: 2020-01-01\nlifecycle: archived"
    assert found(world, kb(**{"a.md": text.format(fields) + "[[gone]]"})) == []


@pytest.mark.parametrize(
    "body", ["`[[x]]`", "```\n[[x]]\n```", "- a\n\n  ```\n  [[x]]\n  ```", "<!-- [[x]] -->", "[[a/b]]", "[[other:x]]"]
)
def test_what_only_looks_like_a_link_is_ignored(world, body):
    assert found(world, kb(note("a", body=body))) == []


@pytest.mark.parametrize(
    "link", ["[[b]]", "[[b|label]]", "[[b#Part]]", "![[b]]", "[[kb:b]]", "[x](b.md)", "| [[b\\|x]] |"]
)
def test_every_kind_of_link_keeps_a_finished_item(world, link):
    assert found(world, kb(note("a", body=link), note("b", "backlog_item", status="done"))) == [
        ("done-but-referenced", "b.md")
    ]


def test_a_missing_type_is_reported_and_only_the_templates_folder_is_skipped(world):
    files = kb(note("my-template"), **{"a.md": "---\nid: a\n---\n", "_templates/t.md": note("t"), "README.md": "x"})
    assert entries(world, files, ".hidden/kb") == 2
    assert found(world, files) == [("malformed", "a.md")]


def test_a_file_written_this_instant_east_of_utc_is_fresh(world):
    world.env["TZ"] = "Pacific/Kiritimati"
    project = world.project(kb(note("a", "component"), settings="freshness_days: 1\n"))
    moment = datetime(2026, 12, 23, 23, 59, 59, 999000, UTC).timestamp()
    os.utime(project / "a.md", (moment, moment))
    assert world.findings(project) == []


def test_one_tag_written_as_a_string_is_one_tag(world):
    project = world.project(kb(note("a", tags="Foo")))
    assert world.json("search", "foo", project)["results"][0]["tags"] == ["foo"]


def test_prose_between_two_rules_is_not_front_matter(world):
    (finding,) = world.findings(world.project(kb(**{"a.md": "Intro\n\n---\ntype: component\n---\n"})))
    assert "no front matter" in finding["message"]


@pytest.mark.parametrize(
    "field", ["title: Cache: eviction", "last_verified: 2026-02-30", "priority: medium", "importance: low"]
)
def test_one_broken_file_is_one_finding_and_the_rest_is_checked(world, field):
    files = kb(note("b", body="[[gone]]"), **{"a.md": f"---\nid: a\ntype: task\nstatus: done\n{field}\n---\n"})
    findings = world.findings(world.project(files))
    assert {(f["check"], f["path"]) for f in findings} == {("malformed", "a.md"), ("broken-link", "b.md")}
    assert next(f["line"] for f in findings if f["path"] == "a.md") == 5


def test_an_ambiguous_date_says_so(world):
    assert "ambiguous" in world.findings(world.project(kb(note("a", last_verified="03/04/2026"))))[0]["message"]


def test_values_stay_text(world):
    files = kb(note("0010", title="use PR #12 flow"), note("b", body="[[0010]]", superseded_by="[[0010]]"))
    assert found(world, files) == []
    assert world.json("search", "flow", world.project())["results"][0]["title"] == "use PR #12 flow"


def test_the_top_level_status_wins_over_the_one_in_metadata(world):
    assert found(world, kb(note("a", "backlog_item", status="in_progress", metadata="{status: done}"))) == []


def test_freshness_follows_the_type_and_kb_yaml(world):
    old = {"last_verified": "2026-11-01"}
    settings = (
        "types:\n  runbook: {freshness_matters: true, freshness_days: 30}\n  standard: {freshness_matters: false}\n"
    )
    notes = (note("a", "runbook", **old), note("b", "component", **old), note("c", "standard", updated="2026-08-01"))
    assert found(world, kb(*notes, note("d", "adr", last_verified="2020-01-01"), settings=settings)) == [
        ("unverified", "a.md")
    ]


def test_age_alone_makes_no_candidate(world):
    old = {"updated_at": "2020-01-01"}
    files = kb(note("linked", **old), note("alone", body="[[linked]]", **old), note("ruling", "adr", **old))
    assert found(world, files, "archive-candidate") == [("archive-candidate", "alone.md")]


def test_an_archived_entrys_replacement_must_exist(world):
    assert found(world, kb(note("a", lifecycle="superseded", superseded_by="gone"))) == [("broken-link", "a.md")]


@pytest.mark.parametrize(
    ("settings", "text", "roots"),
    [
        ("name: search\ndatabase: dbname=app\n", "# Notes\n", 0),
        ("name: search\ndatabase: dbname=app\n", note("a"), 1),
        ("kb_type: software\nowner: ann\n", "# Notes\n", 1),
    ],
)
def test_a_kb_yaml_with_strange_keys_needs_another_sign_of_pyrite(world, settings, text, roots):
    assert len(world.check(world.project({"kb.yaml": settings, "a.md": text}))["roots"]) == roots
