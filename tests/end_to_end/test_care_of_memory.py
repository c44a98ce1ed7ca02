"""A full memory folder under the real daemon, from the nudge through `review` to quiet, and back again."""

from pathlib import Path

import pytest

from support import memories
from support.terminal import Terminal
from support.watched import Watched
from support.world import tree, until, write

GUIDE = "# Shop\n\nAn online shop.\n\n## Rules\n\n- Run the linter first.\n\n## Layout\n\nOne package a domain.\n"
TOLD_THREE_TIMES = {"no_db_mocks", "tests_real_database", "stop_mocking"}
DUPLICATES = {"concurrent_index", "orders_index_lock", "webhook_retries", "duplicate_webhooks"}
DUPLICATES |= {"staging_reset", "staging_wiped"}
EXPIRED = {"merge_freeze", "rate_card"}
FINISHED = {"wallet_rollout", "express_button", "meilisearch_move"}
UNINDEXED = "node_manager"


@pytest.fixture
def project(world):
    """A shop whose agent has saved 150 memories, with an index that is near the 200 lines that it reads."""
    project = world.project({"CLAUDE.md": GUIDE})
    folder = memories.folder_of(world, project)
    index = ["# Memory"]
    for line in Path(__file__).with_name("shop_memory.txt").read_text().splitlines():
        if line.startswith("#"):
            index += ["", line]
            continue
        kind, name, text = line.split(" | ")
        memories.save(folder, name, f"{text}.", kind=kind, written="2026-02-20", indexed=False)
        if name != UNINDEXED:
            index.append(f"- [{name.replace('_', ' ').capitalize()}]({name}.md) — {text}")
    write(folder, {"MEMORY.md": "\n".join(index) + "\n"})
    return project


def names_in(folder):
    return {file.stem for file in folder.glob("*.md")} - {"MEMORY"}


def test_a_full_index_is_offered_rules_merging_and_archiving_before_moving(world, project):
    (finding,) = world.findings(project, "near-limit")
    assert finding["remedy"].startswith("Merge and archive memories first")
    offers = "[i] make rules (1 lesson)  [c] consolidate (4 groups)  [x] archive some (5)  [p] split"
    Terminal(world, "review", cwd=project).press("q", after=offers)


def test_review_leaves_it_quiet_and_one_undo_takes_it_all_back(world, project):
    folder = memories.folder_of(world, project)
    before = tree(project), tree(folder.parent)
    saved = names_in(folder)
    assert len(saved) == 150
    watched = Watched(world, project).start()
    watched.queues("MEMORY.md is near the point")
    assert "fusty review" in watched.hears()

    keys = ("yes", "approve", "make", "consolidate", "add it", "archive", "go through them")
    assert "Nothing needs attention" in Terminal(world, "review", cwd=project).answer_all(keys)

    until(lambda: not world.queued(project))
    watched.agrees()
    assert world.stored() == []
    rule = "- Do not mock the database in tests; use the real test database.\n"
    assert (project / "CLAUDE.md").read_text() == GUIDE.replace("first.\n", f"first.\n{rule}")
    left = names_in(folder)
    gone = saved - left
    assert gone - FINISHED == TOLD_THREE_TIMES | DUPLICATES | EXPIRED
    assert len(left - saved) == 3
    index = (folder / "MEMORY.md").read_text()
    assert all(f"({name}.md)" in index for name in left)

    world.run("undo", "--yes", cwd=project)

    assert (tree(project), tree(folder.parent)) == before
    watched.agrees()


def test_undo_stops_at_an_edit_that_lies_between_the_changes_of_a_review(world, project):
    index = memories.folder_of(world, project) / "MEMORY.md"
    terminal = Terminal(world, "review", cwd=project)
    for key in "iay":
        terminal.press(key)
    assert "[x] archive all" in terminal.prompt()
    terminal.type("n")
    terminal.prompt()
    edited = index.read_text().replace("# Memory", "# What I know")
    index.write_text(edited)
    terminal.type("f")
    terminal.press("y")
    terminal.answer_all(("finish",))
    assert UNINDEXED in index.read_text()

    world.run("undo", "--yes", cwd=project)

    assert index.read_text() == edited
    assert "Do not mock" in (project / "CLAUDE.md").read_text()
