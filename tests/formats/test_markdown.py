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
    assert [finding["path"] for finding in world.findings(project)] == ["techContext.md"]


def test_a_declared_root_honours_its_patterns(world):
    declared = '[[roots]]\npath = "wiki"\nformat = "markdown"\ninclude = ["*.md"]\nexclude = ["drafts"]\n'
    project = world.project({".fusty.toml": declared, "wiki/a.md": note("a"), "wiki/drafts/b.md": "[x](gone.md)"})
    result = world.check(project)
    assert (result["roots"][0]["counts"], result["findings"]) == ({"entries": 1}, [])
