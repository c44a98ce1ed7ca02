import pytest

from fusty.evidence.commits import CommitHistories
from fusty.evidence.git import Git, repository_of


@pytest.fixture
def histories(world):
    return CommitHistories(Git(seconds=60), world.folder / "cache")


def paths_by_commit(history):
    return [(commit.id, commit.paths) for commit in history.commits]


def test_commits_come_newest_first_with_the_paths_that_they_touched(world, histories):
    project = world.project()
    first = world.commit(project, {"\x01odd name.md": "x", "docs/a.md": "x"})
    empty = world.commit(project)
    last = world.commit(project, {"docs/a.md": "y"})

    history = histories.of(repository_of(project))

    assert paths_by_commit(history) == [(last, ("docs/a.md",)), (empty, ()), (first, ("\x01odd name.md", "docs/a.md"))]
    assert history.positions_by_path["docs/a.md"] == [0, 2]


def test_a_history_follows_head(world, histories):
    project = world.project()
    first = world.commit(project, {"a.md": "x"})
    histories.of(repository_of(project))
    second = world.commit(project, {"b.md": "x"})

    assert paths_by_commit(histories.of(repository_of(project))) == [(second, ("b.md",)), (first, ("a.md",))]


def test_the_commit_at_which_a_clone_is_cut_is_left_out(world, histories):
    project = world.project()
    commits = [world.commit(project, {name: "x"}) for name in ("a.md", "b.md", "c.md")]
    world.git(world.folder, "clone", "--depth=2", project.as_uri(), "clone")

    assert paths_by_commit(histories.of(repository_of(world.folder / "clone"))) == [(commits[-1], ("c.md",))]


def test_a_folder_stands_for_the_paths_in_it_and_not_for_those_that_begin_alike(world, histories):
    project = world.project()
    world.commit(project, {"doc/a.md": "x", "doc/deep/b.md": "x", "docs/c.md": "x", "doc.md": "x"})

    assert histories.of(repository_of(project)).paths_under("doc") == ["doc/a.md", "doc/deep/b.md"]


def test_renames_are_given_for_each_commit_that_is_asked_about(world, histories):
    project = world.project({"docs/a.md": "one\n", "docs/b.md": "two\n"})
    first = world.commit(project)
    (project / "docs").rename(project / "notes")
    second = world.commit(project)

    renames = histories.renames(histories.of(repository_of(project)), {first, second})

    assert renames == {first: {}, second: {"docs/a.md": "notes/a.md", "docs/b.md": "notes/b.md"}}


@pytest.mark.parametrize(("installed_anew", "expected"), [(False, "first"), (True, "second")])
def test_an_answer_is_kept_on_disk_until_fusty_is_installed_anew(
    world, histories, monkeypatch, installed_anew, expected
):
    project = world.project()
    world.commit(project, {"a.md": "x"})
    history = histories.of(repository_of(project))
    histories.remembered(history, "question", str, lambda: "first")
    histories.save_answers(history)
    histories.release()
    if installed_anew:
        monkeypatch.setattr("fusty.evidence.commits._INSTALLATION", 1)

    assert histories.remembered(histories.of(repository_of(project)), "question", str, lambda: "second") == expected
