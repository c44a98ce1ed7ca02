"""What `uninstall` and `purge` leave behind."""

import pytest

from support.world import tree, write


@pytest.mark.parametrize("theirs", [{}, {".agents/notes.md": "mine\n"}, {".agents/skills/mine/SKILL.md": "mine\n"}])
def test_the_shared_folder_of_skills_goes_unless_it_holds_something_else(world, theirs):
    def shared():
        return {path: data for path, data in tree(world.home).items() if path.startswith(".agents")}

    write(world.home, theirs)
    before = shared()
    world.run("hook", "install", "codex")
    assert shared() != before
    world.run("uninstall", "--yes")
    assert shared() == before


def test_purge_names_a_kept_version_that_holds_the_text(world):
    project = world.project({"CLAUDE.md": "Use tabs.\n", "fusty-kept-01": "Use hunter2.\n", "fusty-kept-02": "Tabs.\n"})
    said = world.run("purge", "--dry-run", "--text", "hunter2", cwd=project).stderr
    assert "It is also in fusty-kept-01" in said
    assert "fusty-kept-02" not in said
