"""Which change `undo` takes, and where it finds the files."""

import json

import pytest

from support import samples
from support.world import tree, write

LARGE = {"CLAUDE.md": samples.sections(90)}


def split(world, project):
    return world.json("split", "--yes", cwd=project)["change"]


def undone(world, folder, *change):
    return world.json("undo", *change, "--yes", cwd=folder, expect=0)["change"]


def test_undo_takes_this_projects_change_first_and_then_the_latest_anywhere(world):
    here = world.project(LARGE)
    own = split(world, here)
    other = split(world, world.project(LARGE, "app-two"))

    assert [undone(world, here), undone(world, here)] == [own, other]


def test_a_change_to_a_global_root_belongs_to_every_project(world):
    notes = write(world.home / "notes", samples.kb(samples.note("a")))
    world.settings('[[roots]]\npath = "~/notes"\nformat = "pyrite"\n')
    here = world.project(LARGE)
    split(world, here)
    shared = world.json("archive", "a", "--yes", cwd=notes)["change"]
    split(world, world.project(LARGE, "other"))

    assert undone(world, here) == shared


@pytest.mark.parametrize("by_id", [False, True])
def test_undo_follows_a_renamed_project_even_if_the_old_name_is_taken_again(world, by_id):
    project = world.project(LARGE)
    before = tree(project)
    change = split(world, project)
    renamed = project.rename(world.folder / "renamed")
    split(world, world.project(LARGE))

    assert undone(world, renamed, *([change] if by_id else [])) == change
    assert tree(renamed) == before


def test_a_change_of_the_first_release_follows_a_rename_that_the_daemon_saw(world):
    world.commit(project := world.project(LARGE))
    world.watch(project)
    before = tree(project)
    change = split(world, project)
    record = world.state / f"journal/{change}.done/change.json"
    record.write_text(
        json.dumps({key: value for key, value in json.loads(record.read_text()).items() if key != "projects"})
    )
    renamed = world.watch(project.rename(world.folder / "renamed"))

    undone(world, world.home, change)

    assert tree(renamed) == before


def test_a_project_that_cannot_be_found_is_not_made_anew(world):
    project = world.project(LARGE)
    split(world, project)
    project.rename(world.folder / "renamed")

    assert "inside it" in world.run("undo", "--yes", expect=1).stderr
    assert not project.exists()


def test_the_list_gives_the_project_of_each_change(world):
    project = world.project(LARGE)
    split(world, project)

    assert f"(in {project})" in world.run("undo", "--list", cwd=project).stdout
    assert world.json("undo", "--list")["changes"][0]["projects"] == [str(project)]
