"""The memory that agents keep outside a project: for that project, or for all."""

import json

import pytest

from support.samples import prose
from support.world import until, write

HIDDEN = "Be kind.\U000e0041\U000e0042\U000e0043\n"
NOTES = "# Memory\n\n" + "".join(f"- quokka {prose(number, 12)}\n" for number in range(12))
CODEX_INDEX = ".codex/memories/MEMORY.md"


def alarms(world):
    world.once()
    return world.stored("knowledge-lost")


@pytest.mark.parametrize(
    "index", [".gemini/tmp/app/memory/MEMORY.md", ".qwen/memories/MEMORY.md", ".claude/agent-memory/reviewer/MEMORY.md"]
)
def test_a_store_is_searched_and_its_wipe_raises_the_alarm(world, index):
    project = world.project({"AGENTS.md": "Be brief.\n"})
    write(world.home, {index: NOTES, ".gemini/projects.json": json.dumps({"projects": {str(project): "app"}})})
    world.watch(project)
    assert world.json("search", "quokka", cwd=project)["results"]
    write(world.home, {index: ""})
    until(lambda: alarms(world), "the alarm")


def test_the_store_that_codex_rewrites_is_in_the_history_and_its_pruning_is_no_alarm(world):
    write(world.home, {CODEX_INDEX: NOTES, ".qwen/memories/MEMORY.md": prose("other", 100)})
    project = world.watch({"AGENTS.md": "Be brief.\n"})
    write(world.home, {CODEX_INDEX: "", ".qwen/memories/MEMORY.md": ""})
    until(lambda: alarms(world), "the alarm for the other store")
    assert len(alarms(world)) == 1
    assert "quokka" in world.run("log", world.home / CODEX_INDEX, cwd=project).stdout


def test_the_store_that_codex_rewrites_is_checked_but_never_edited(world):
    write(world.home, {CODEX_INDEX: NOTES, ".codex/memories/notes.md": HIDDEN})
    store = world.home / ".codex/memories"
    (finding,) = world.findings(store)
    assert (finding["check"], finding["level"], finding["fixes"]) == ("hidden-text", "info", [])
    for command in (("archive", "--yes"), ("verify", "--yes"), ("purge", "--dry-run")):
        refusal = world.run(*command, store / "notes.md", expect=(1, 2))
        assert "Codex rewrites these files itself" in refusal.stderr
    assert (store / "notes.md").read_text() == HIDDEN


@pytest.mark.parametrize("place", [".codex/memories", ".codex"])
def test_the_store_that_codex_rewrites_is_not_edited_as_a_root_of_another_format(world, place):
    write(world.home, {".codex/memories/notes.md": HIDDEN})
    project = world.project({"AGENTS.md": "Be brief.\n"})
    world.run("add", world.home / place, "--as", "markdown", cwd=project)
    notes = world.home / ".codex/memories/notes.md"
    world.run("fix", "--yes", cwd=world.home / place, expect=(0, 1))
    refusal = world.run("archive", "--yes", notes, cwd=project, expect=1)
    assert "Codex rewrites these files itself" in refusal.stderr
    assert notes.read_text() == HIDDEN


def test_the_store_that_codex_rewrites_is_not_split_when_it_is_named_with_a_format(world):
    themes = (
        f"## {name}\n" + "".join(f"- {prose((name, n), 8)}\n" for n in range(6)) for name in ("Billing", "Search")
    )
    text = "# Memory\n\n" + "\n".join(themes)
    write(world.home, {CODEX_INDEX: text})
    refusal = world.run("split", "--as", "agent", "--yes", world.home / CODEX_INDEX, expect=1)
    assert "Codex rewrites these files itself" in refusal.stderr
    assert (world.home / CODEX_INDEX).read_text() == text


def test_the_store_that_codex_rewrites_stays_its_own_when_another_agent_imports_it(world):
    summary = ".codex/memories/memory_summary.md"
    other = ".qwen/memories/MEMORY.md"
    write(world.home, {".claude/CLAUDE.md": f"@~/{summary}\n", summary: HIDDEN + NOTES, other: prose("other", 100)})
    project = world.watch({"AGENTS.md": "Be brief.\n"})
    assert {finding["level"] for finding in world.stored("hidden-text")} == {"info"}
    world.run("fix", "--yes", cwd=project)
    assert (world.home / summary).read_text() == HIDDEN + NOTES
    write(world.home, {summary: "", other: ""})
    until(lambda: alarms(world), "the alarm for the other store")
    assert len(alarms(world)) == 1


def test_an_audit_asks_nobody_to_edit_the_store_that_codex_rewrites(world):
    write(world.home, {CODEX_INDEX: "- [Gone](gone.md)\n", ".codex/memories/notes.md": "Use tabs.\n"})
    project = world.project({"AGENTS.md": "Be brief.\n"})
    items = {section["key"]: section["items"] for section in world.json("audit", cwd=project)["sections"]}
    assert items["memory"] == []
    (broken,) = items["integrity"]
    assert "Do not edit it" in broken["summary"]
