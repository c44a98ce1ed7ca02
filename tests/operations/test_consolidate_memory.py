import json

import pytest

from support import samples
from support.world import tree, write

ALIKE = {
    "no_mocks": "Do not mock the database in tests; use the real test database.",
    "real_db": "Tests must use the real database, never a mock.",
    "mocks_again": "Stop mocking the database in integration tests.",
}
FOLDER = ".claude/agent-memory/tester"


def memory(name, text, body=""):
    return f"---\nname: {name}\ndescription: {text}\ntype: feedback\n---\n{text}\n{body}"


def memories(told):
    files = {f"{name}.md": memory(name, text) for name, text in told.items()}
    return files | {"MEMORY.md": "".join(f"- [{name}]({name}.md) — {text}\n" for name, text in told.items())}


@pytest.fixture
def project(world):
    return world.project({"CLAUDE.md": "# App\n"})


@pytest.fixture
def folder(world, project):
    notes = {f"note_{n}": samples.prose(n) for n in range(12)}
    name = "".join(character if character.isalnum() else "-" for character in str(project))
    told = {"first": samples.prose("first")} | ALIKE | notes
    return write(world.home / ".claude/projects" / name / "memory", memories(told))


def apply(world, project, *items, expect=0):
    plan = json.dumps({"version": 1, "items": [{"action": "consolidate", **item} for item in items]})
    return world.run("apply", "-", "--yes", cwd=project, input=plan, expect=expect)


def merge_mocks(world, project):
    apply(world, project, {"entries": list(ALIKE), "title": "Real database in tests", "text": "Never mock it."})


def test_memories_that_say_the_same_are_found_and_proposed(world, project, folder):
    (group,) = world.json("consolidate", "--dry-run", cwd=project)["groups"]
    assert {entry["path"] for entry in group["entries"]} == {f"{name}.md" for name in ALIKE}
    assert len(world.findings(project, "overlapping-entries")) == 1
    world.run("consolidate", "--group", group["id"], "--yes", cwd=project)
    (new,) = (path for path in folder.glob("*.md") if path.name != "MEMORY.md" and "mock" in path.read_text())
    assert all(text in new.read_text() for text in ALIKE.values())
    assert not world.findings(project)


def test_one_memory_and_one_index_line_take_the_place_of_the_originals(world, project, folder):
    merge_mocks(world, project)
    assert (folder / "real_database_in_tests.md").read_text() == (
        "---\nname: real_database_in_tests\ndescription: Never mock it.\ntype: feedback\n---\n\nNever mock it.\n"
    )
    index = (folder / "MEMORY.md").read_text().splitlines()
    assert index[1] == "- [Real database in tests](real_database_in_tests.md) — Never mock it."
    assert len(index) == 14
    assert not any((folder / f"{name}.md").exists() for name in ALIKE)


def test_an_original_is_restored_with_its_index_line(world, project, folder):
    merge_mocks(world, project)
    world.run("restore", "real_db", "--yes", cwd=project)
    assert (folder / "real_db.md").read_text() == memory("real_db", ALIKE["real_db"])
    assert f"- [real_db](real_db.md) — {ALIKE['real_db']}\n" in (folder / "MEMORY.md").read_text()


def test_undo_takes_a_merge_of_memories_back(world, project, folder):
    before = tree(folder.parent)
    merge_mocks(world, project)
    world.run("undo", "--yes", cwd=project)
    assert tree(folder.parent) == before


def test_links_of_every_kind_lead_to_the_merged_memory(world, project, folder):
    links = "[a]({0}.md#why), [[{1}]], [[{2}|b]], `{0}.md`, src/no_mocks.md and [[note_2]]\n\n[c]: {1}.md\n"
    links += "\n```\n[an example](no_mocks.md) [[no_mocks]]\n```\n"
    write(folder, {"note_1.md": memory("note_1", "Other.", links.format(*ALIKE))})
    merge_mocks(world, project)
    assert (folder / "note_1.md").read_text().endswith(links.format(*["real_database_in_tests"] * 3))


def test_two_merges_of_one_plan_keep_the_links_between_them(world, project, folder):
    write(folder, {"note_1.md": memory("note_1", "One.", "See [[no_mocks]] too.\n\nRelated: [[note_2]]\n")})
    write(folder, {"real_db.md": memory("real_db", "Real.", "See [notes](note_2.md) too.\n")})
    notes = {"entries": ["note_1", "note_2"], "title": "Notes", "text": "See [[no_mocks]].\n\nRelated: [[note_2]]"}
    apply(world, project, {"entries": list(ALIKE), "title": "Mocks"}, notes)
    assert "See [notes](notes.md) too." in (folder / "mocks.md").read_text()
    assert (folder / "notes.md").read_text().endswith("\nSee [[mocks]].\n")


def test_an_index_line_with_other_links_is_mended_in_place(world):
    files = memories(ALIKE | {"tabs": "Indent with tabs."})
    files["MEMORY.md"] = "- [Mocks](no_mocks.md) · [Tabs](tabs.md)\n"
    project = world.project({f"{FOLDER}/{name}": text for name, text in files.items()})
    merge_mocks(world, project)
    assert (project / FOLDER / "MEMORY.md").read_text() == "- [Mocks](real_database_in_tests.md) · [Tabs](tabs.md)\n"


def test_a_store_that_its_agent_rewrites_is_never_merged(world, project):
    store = write(world.home / ".codex/memories", memories(ALIKE))
    before = tree(store)
    assert world.json("consolidate", store, "--dry-run")["groups"] == []
    apply(world, project, {"entries": [str(store / f"{name}.md") for name in ALIKE], "title": "Mocks"}, expect=2)
    assert tree(store) == before


def test_a_memory_in_another_encoding_is_not_garbled(world, project, folder):
    (folder / "real_db.md").write_bytes(memory("real_db", "Für Tests: echte Datenbank.").encode("cp1252"))
    assert "UTF-8" in apply(world, project, {"entries": list(ALIKE), "title": "Mocks"}, expect=2).stderr


def test_the_links_of_an_original_work_in_the_archive_and_again_once_restored(world, project, folder):
    original = memory("real_db", "Real.", "See [notes](note_2.md).\n")
    write(folder, {"real_db.md": original})
    merge_mocks(world, project)
    assert "[notes](../memory/note_2.md)" in (folder.parent / "memory-archive/real_db.md").read_text()
    world.run("restore", "real_db", "--yes", cwd=project)
    assert (folder / "real_db.md").read_text() == original


def test_no_memory_is_made_that_is_over_the_limit_for_a_file(world, project, folder):
    world.settings("[limits]\nfile_bytes = 300\n")
    assert world.json("consolidate", "--dry-run", cwd=project)["groups"] == []
    assert "file_bytes" in apply(world, project, {"entries": list(ALIKE), "title": "Mocks"}, expect=2).stderr


@pytest.mark.parametrize("order", [1, -1], ids=["merged first", "archived first"])
def test_a_merged_memory_keeps_its_link_to_one_that_the_same_plan_archives(world, project, folder, order):
    write(folder, {"real_db.md": memory("real_db", ALIKE["real_db"], "See [the first](first.md#top).\n")})
    items = [{"entries": list(ALIKE), "title": "Mocks"}, {"action": "archive", "id": "first.md"}]

    apply(world, project, *items[::order])

    assert "[the first](../memory-archive/first.md#top)" in (folder / "mocks.md").read_text()
