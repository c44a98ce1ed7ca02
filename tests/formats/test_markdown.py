import json
import os

import pytest

from support.samples import note


@pytest.mark.parametrize(
    "text",
    [
        "# 1. Old\n\n## Status\n\nAccepted\n\nSuperceded by [2. New]({})\n",
        "---\nstatus: superseded by [ADR-0002]({})\n---\n# Old\n",
        "# Old\n\n- Status: superseded by [new]({})\n",
    ],
    ids=["adr-tools", "MADR", "Log4brains"],
)
def test_an_adr_is_superseded_as_each_tool_writes_it(world, text):
    files = {"docs/adr/0002-new.md": "# New\n", "docs/adr/template.md": "[x](nowhere.md)"}
    project = world.project(files | {"docs/adr/0001-old.md": text.format("0002-new.md") + "\n[stale](gone.md)\n"})
    result = world.check(project)
    assert (result["roots"][0]["counts"], result["findings"]) == ({"entries": 2}, [])
    (finding,) = world.findings(world.project({"docs/adr/0001-old.md": text.format("0003-gone.md")}))
    assert finding["check"] == "broken-link"


def test_a_vault_resolves_links_by_name_alias_and_attachment(world):
    files = {".obsidian/app.json": "{}", "deep/Target.md": "---\naliases: other\n---\n", "pics/a.png": b"\x89"}
    project = world.project(files | {"a.md": "[[target]] [[Other]] ![[a.png]] [[Nowhere]]\n"})
    assert ["Nowhere" in finding["message"] for finding in world.findings(project)] == [True]


def test_top_level_memories_go_stale_and_journals_do_not(world):
    names = ("techContext.md", "2026-01-05-notes.md", "CHAT_2025_08.md", "phase2-completion-summary.md", "old/a.md")
    project = world.project({f"memory-bank/{name}": "# Notes\n" for name in names})
    for name in names:
        os.utime(project / "memory-bank" / name, (1.7e9, 1.7e9))
    assert [finding["path"] for finding in world.findings(project, "unverified")] == ["techContext.md"]


def test_a_declared_root_honours_its_patterns(world):
    declared = '[[roots]]\npath = "wiki"\nformat = "markdown"\ninclude = ["*.md"]\nexclude = ["drafts"]\n'
    project = world.project({".fusty.toml": declared, "wiki/a.md": note("a"), "wiki/drafts/b.md": "[x](gone.md)"})
    result = world.check(project)
    assert (result["roots"][0]["counts"], result["findings"]) == ({"entries": 1}, [])


VAULT = {".obsidian/app.json": "{}"}
MINOR = "---\nimportance: 1\n---\nText.\n"


def reported(world, files):
    return sorted((finding["check"], finding["path"]) for finding in world.findings(world.project(VAULT | files)))


@pytest.mark.parametrize(
    ("source", "link", "meant"),
    [
        ("Home.md", "[[b/Plan]]", "b/Plan.md"),
        ("Home.md", "[[deep/plan]]", "c/deep/Plan.md"),
        ("Home.md", "[the plan](deep/Plan.md)", "c/deep/Plan.md"),
        ("b/Home.md", "[[Plan]]", "b/Plan.md"),
        ("c/Home.md", "[[Plan]]", "c/deep/Plan.md"),
        ("a/Home.md", "[[../b/Plan]]", "b/Plan.md"),
        ("Home.md", "One.[^1]\n\n[^1]: [[b/Plan]]", "b/Plan.md"),
        ("Board.canvas", '{"nodes": [{"type": "file", "file": "b/Plan.md"}]}', "b/Plan.md"),
        ("Board.canvas", '{"nodes": [{"type": "text", "text": "See [[b/Plan]]"}]}', "b/Plan.md"),
        ("Board.canvas", '{"nodes": [', None),
    ],
)
def test_a_link_in_a_vault_leads_to_the_namesake_that_obsidian_opens(world, source, link, meant):
    plans = ["a/Plan.md", "b/Plan.md", "c/deep/Plan.md"]
    orphans = [("orphan", path) for path in plans if path != meant]
    assert reported(world, dict.fromkeys(plans, MINOR) | {source: link}) == orphans


def test_the_broken_links_of_a_canvas_are_reported_at_their_cards_with_no_fix(world):
    cards = [
        {"type": "file", "file": "pics/\u00e9.png"},
        {"type": "file", "file": "Gone.md"},
        {"type": "link", "url": "https://example.org"},
        {"type": "text", "text": "# Plan\n\n[[Home]] and [[Lost]], but not `[[code]]`"},
    ]
    board = '{"nodes": [\n' + ",\n".join(json.dumps(card, ensure_ascii=False) for card in cards) + "\n]}"
    project = world.project(VAULT | {"Home.md": "Text.\n", "pics/\u00e9.png": b"\x89", "Board.canvas": board})
    assert [(found["path"], found["line"], found["message"], found["fixes"]) for found in world.findings(project)] == [
        ("Board.canvas", 3, 'It links to "Gone.md", which does not exist.', []),
        ("Board.canvas", 5, 'It links to "Lost", which does not exist.', []),
    ]


def test_a_canvas_link_that_was_already_broken_is_not_new_since_a_commit(world):
    project = world.project()
    board = '{"nodes": [{"file": "Gone.md"}, {"file": "Plan.md"}]}'
    world.commit(project, VAULT | {"Home.md": "Text.\n", "Plan.md": "Text.\n", "Board.canvas": board})
    (project / "Plan.md").unlink()
    (finding,) = world.findings(project, "broken-link", "--since", "HEAD")
    assert "Plan.md" in finding["message"]


def test_a_link_through_the_wrong_folder_is_broken(world):
    assert reported(world, {"a/Plan.md": "Text.\n", "Home.md": "[[b/Plan]]\n"}) == [("broken-link", "Home.md")]


@pytest.mark.parametrize("link", ["[[Caf\u00e9]]", "[it](Caf%C3%A9.md)"])
def test_a_link_finds_a_name_whose_accents_are_encoded_otherwise(world, link):
    assert reported(world, {"Cafe\u0301.md": MINOR, "Home.md": link}) == []


def test_formulas_and_footnotes_are_no_links_and_prices_hide_none(world):
    text = "$A=[[1,2]]$ one[^1]\n\n$$\n[[3]]\n$$\n\nFrom $5 [[Gone]] to $6.\n\n[^1]: Wikipedia.de\n"
    (finding,) = world.findings(world.project(VAULT | {"Home.md": text}))
    assert "Gone" in finding["message"]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (["28/10/2026"], [("unverified", "note.md", 325)]),
        (["10/28/2026"], [("unverified", "note.md", 298)]),
        (["28/10/2026", "10/28/2026"], [("malformed", "note.md", None)]),
        (["04/04/2026"], [("malformed", "note.md", None)]),
    ],
)
def test_the_order_of_day_and_month_is_taken_from_the_other_notes(world, others, expected):
    files = {f"{number}.md": f"---\ncreated: {day}\n---\n" for number, day in enumerate(others)}
    project = world.project(VAULT | files | {"note.md": "---\nlast_verified: 03/02/2026\n---\n"})
    assert [(found["check"], found["path"], found["value"]) for found in world.findings(project)] == expected
