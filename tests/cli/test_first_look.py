"""How `fusty init` ends."""

import pytest

from support.terminal import Terminal
from support.world import tree, write

RULES = "Sign-in is in `src/auth.py`.\n\nThe cart is in `src/cart.py`.\n"


@pytest.fixture
def project(world):
    """A repository whose CLAUDE.md names a file that was renamed, which has a safe fix, and one that was deleted."""
    project = world.project()
    world.commit(project, {"CLAUDE.md": RULES, "src/auth.py": "def sign_in(): ...\n", "src/cart.py": "ITEMS = []\n"})
    world.git(project, "rm", "src/cart.py")
    world.rename(project, {"src/auth.py": "src/login.py"})
    return project


def started(world, project):
    terminal = Terminal(world, "init", cwd=project)
    terminal.press("y\n", after="Go ahead?")
    return terminal


def test_at_a_terminal_it_offers_the_safe_fix_and_then_a_review_and_the_fix_can_be_undone(world, project):
    terminal = started(world, project)
    shown = terminal.press("y\n", after="+Sign-in is in `src/login.py`.")
    assert 'CLAUDE.md:3: It names "src/cart.py"' in shown
    terminal.press("y\n", after="Go through 1 finding")
    terminal.press("q", after="[e] edit")
    assert "From now on" in terminal.finish()
    assert (project / "CLAUDE.md").read_text() == RULES.replace("auth", "login")
    world.run("undo", "--yes", cwd=project)
    assert (project / "CLAUDE.md").read_text() == RULES


def test_with_yes_it_names_the_commands_and_edits_nothing_even_at_a_terminal(world, project):
    before = tree(project)
    screen = Terminal(world, "init", "--yes", cwd=project).finish()
    assert "`fusty fix` would mend 1 finding, and `fusty review` goes through the rest." in screen
    assert tree(project) == before


@pytest.mark.parametrize(("settings", "status"), [("{}", 0), ("not JSON", 1)])
def test_leaving_the_offer_changes_neither_a_file_nor_the_exit_status(world, project, settings, status):
    write(world.home, {".claude/settings.json": settings})
    before = tree(project)
    terminal = started(world, project)
    terminal.press("\x04", after="This would mend 1 finding")
    terminal.finish(status)
    assert tree(project) == before


def test_when_nothing_is_wrong_it_says_what_it_read_and_asks_nothing_more(world):
    screen = started(world, world.project({"AGENTS.md": "Be brief.\n"})).finish()
    assert "It read AGENTS.md.\nNothing needs attention.\n" in screen


def test_a_shallow_clone_does_not_pass_for_a_sound_one(world, project):
    world.git(world.folder, "clone", "--depth=1", f"file://{project}", "clone")
    assert "`git fetch --unshallow`" in world.run("init", "--yes", cwd=world.folder / "clone").stderr
