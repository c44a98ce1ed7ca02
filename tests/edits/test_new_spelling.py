"""Renaming a file in case alone, where creating the new name and deleting the old would be the same file twice."""

import os

from fusty.edits.draft import Plan, Write
from fusty.edits.executor import Executor
from fusty.system.locations import Locations


def test_the_file_is_renamed_in_place_and_undo_renames_it_back(world):
    project = world.project({"claude.md": "Use tabs.\n"})
    path = project / "claude.md"
    inode = path.stat().st_ino
    executor = Executor(Locations(world.env), now=0)

    change = executor.execute(Plan("Rename", [Write(path, b"Use tabs.\n", b"Use tabs.\n", new_spelling="CLAUDE.md")]))

    assert "claude.md" not in os.listdir(project)
    assert (project / "CLAUDE.md").stat().st_ino == inode
    executor.undo(change)
    assert "claude.md" in os.listdir(project)
    assert "CLAUDE.md" not in os.listdir(project)
