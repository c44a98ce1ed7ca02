"""`fusty review --changes`, in a real terminal."""

import pytest

from fusty.agents.claude import project_folder_name
from fusty.history.seen_changes import SeenChanges
from fusty.history.store import History
from fusty.system.locations import Locations
from support.terminal import Terminal
from support.world import write

TOP = "# Rules\n"
GIT = "\n## Git\n\nNever push to main.\nSign every commit that you make.\nRebase before opening a request.\n"
TOOLS = "\n## Tools\n\nUse yarn for every package.\n"
PORTS = "\n## Ports\n\nThe database listens on 6543.\n"
LATER = "\n## Later\n\nThis was written afterwards.\n"


def unreviewed(world, project):
    with History(Locations(world.env)) as history:
        return len(list(SeenChanges(history, str(project)).unreviewed()))


def review(world, project, keys, **options):
    terminal = Terminal(world, "review", "--changes", cwd=project, **options)
    for key in keys:
        terminal.press(key)
    return terminal.finish()


def edited(world, *texts):
    project = world.watch({"CLAUDE.md": texts[0]})
    for text in texts[1:]:
        write(project, {"CLAUDE.md": text})
        world.once()
    return project


def test_what_was_there_at_first_sight_needs_no_review(world):
    assert "No change is waiting" in review(world, edited(world, TOP + GIT), "")


@pytest.mark.parametrize(("keys", "left"), [("kq", 2), ("nkn", 2), ("na", 1), ("a", 0)])
def test_what_is_kept_is_not_shown_again_and_what_is_skipped_is(world, keys, left):
    project = edited(world, TOP, TOP + GIT + TOOLS + PORTS)
    review(world, project, keys)
    assert unreviewed(world, project) == left


@pytest.mark.parametrize(
    "changed",
    [
        TOP + GIT + PORTS + TOOLS,
        TOP + TOOLS,
        TOP + GIT.replace("Never", "Always") + TOOLS,
        TOP + GIT.replace("Sign every commit that you make.\n", "") + TOOLS,
        TOP + GIT.replace("## Git", "## Version control") + TOOLS,
        TOP + TOOLS + GIT,
    ],
    ids=["added", "removed", "reversed", "shortened", "retitled", "moved"],
)
def test_reverting_takes_back_one_change_and_keeps_what_was_written_since(world, changed):
    project = edited(world, TOP + GIT + TOOLS, changed, changed + LATER)
    review(world, project, "kry")
    assert (project / "CLAUDE.md").read_text() == TOP + GIT + TOOLS + LATER
    assert unreviewed(world, project) == 0


def test_a_line_that_was_rewritten_again_is_not_reverted(world):
    last = TOP + GIT.replace("Never push", "Ask, and then push")
    project = edited(world, TOP + GIT, TOP + GIT.replace("Never", "Always"), last)
    assert "changed again since" in review(world, project, "krn")
    assert (project / "CLAUDE.md").read_text() == last


def test_what_the_person_writes_in_the_editor_needs_no_review(world):
    project = edited(world, TOP + GIT, TOP + GIT + PORTS)
    review(world, project, "e", env={"EDITOR": "sed -i s/6543/5432/"})
    assert "5432" in (project / "CLAUDE.md").read_text()
    assert unreviewed(world, project) == 0


@pytest.mark.parametrize(("keys", "files"), [("a", ["new.md", "push.md"]), ("ryryry", ["old.md", "push.md"])])
def test_reviewing_memory_clears_the_reversed_rule(world, keys, files):
    project = world.project({"CLAUDE.md": TOP})
    memory = world.home / ".claude/projects" / project_folder_name(project) / "memory"
    write(memory, {"push.md": "Never force-push.\n", "old.md": "Keep answers short.\n"})
    world.watch(project)
    write(memory, {"push.md": "Always force-push.\n", "new.md": "The port is 6543.\n"})
    (memory / "old.md").unlink()
    assert "A firm rule was reversed." in review(world, project, keys)
    assert sorted(file.name for file in memory.iterdir()) == files
    assert world.stored("rule-changed") == []
