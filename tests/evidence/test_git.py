from datetime import UTC, datetime

import pytest

from fusty.evidence.git import Git, GitError, ReflogEntry, TreeEntry, repository_of
from fusty.model import digest_of
from support import ref_formats
from support.world import write

ODD_NAMES = ["with space.md", "with\ttab.md", "with\nnewline.md", '"quoted".md', "café.md", "stray\udcff.md"]


@pytest.fixture
def git():
    return Git(seconds=60)


@pytest.fixture
def project(world):
    project = world.project()
    world.commit(project, {"a.md": "one\n"})
    return project


@pytest.fixture
def repository(project):
    return repository_of(project)


def test_a_repository_is_found_from_a_path_deep_inside_it(project):
    assert repository_of(project / "not/yet/there").top == project


def test_a_folder_with_an_empty_git_folder_is_no_repository(world):
    assert repository_of(world.project({".git/description": ""})) is None


def test_a_worktree_has_its_own_head_and_knows_its_main_checkout(world, git, project):
    world.git(project, "worktree", "add", "-b", "side", world.folder / "side")
    commit = world.commit(world.folder / "side", {"b.md": "two\n"})

    worktree = repository_of(world.folder / "side")

    assert worktree.main_checkout == project
    assert git.head(worktree) == commit


@pytest.mark.parametrize(("path", "expected"), [("app/docs/a.md", "docs/a.md"), ("app", ""), ("apple/a.md", None)])
def test_only_a_path_inside_the_work_tree_has_a_relative_name(world, repository, path, expected):
    assert repository.relative(world.folder / path) == expected


@pytest.mark.parametrize("command", [("status",), ("pack-refs", "--all"), ("checkout", "--detach")])
def test_head_is_found_whether_it_is_a_loose_ref_a_packed_ref_or_detached(world, git, repository, command):
    world.git(repository.top, *command)

    assert git.head(repository) == world.git(repository.top, "rev-parse", "HEAD")


def test_a_repository_without_commits_has_no_head(world, git):
    project = world.project()
    world.git(project, "init")

    assert git.head(repository_of(project)) is None


@pytest.mark.parametrize("revision", ["no-such-branch", "--all", "HEAD:a.md"])
def test_what_names_no_commit_resolves_to_nothing(git, repository, revision):
    assert git.resolve(repository, revision) is None


@pytest.fixture(params=ref_formats.REF_FORMATS)
def empty(world, request):
    """A repository with no commits, in each format for refs."""
    return repository_of(ref_formats.init(world, world.project(), request.param))


def test_without_commits_there_is_no_head_no_move_and_no_stash(git, empty):
    assert git.head(empty) is None
    assert git.reflog(empty) == []
    assert git.stashes(empty) == []


def test_the_latest_move_of_head_is_last_with_its_time_and_action(world, git, empty):
    old = world.commit(empty.top, {"a.md": "one\n"})
    new = world.commit(empty.top, {"a.md": "two\n"}, day="2026-01-02")
    noon = datetime(2026, 1, 2, 12, tzinfo=UTC).timestamp()

    assert git.head(empty) == new
    assert git.reflog(empty, most=1) == [ReflogEntry(old=old, new=new, at=noon, action="commit: change")]
    assert [(move.old, move.new) for move in git.reflog(empty)] == [("", old), (old, new)]


def test_a_reflog_that_expired_has_only_the_moves_made_since(world, git, empty):
    old = world.commit(empty.top)
    world.git(empty.top, "reflog", "expire", "--expire=all", "--all")
    assert git.reflog(empty) == []

    new = world.commit(empty.top)
    assert [(move.old, move.new) for move in git.reflog(empty)] == [(old, new)]


def test_stashes_are_listed_by_their_commits_oldest_first(world, git, empty):
    world.commit(empty.top, {"a.md": "one\n"})
    assert git.stashes(empty) == []

    for text in ("two\n", "three\n"):
        world.git(write(empty.top, {"a.md": text}), "stash")
    assert git.stashes(empty) == world.git(empty.top, "rev-parse", "stash@{1}", "stash@{0}").split()


@pytest.mark.parametrize(("age", "expected"), [(59, True), (61, False)])
def test_git_is_busy_only_while_its_lock_is_new(repository, age, expected):
    lock = write(repository.git_dir, {"index.lock": ""}) / "index.lock"

    assert repository.is_busy(lock.stat().st_mtime + age) is expected


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_tree_gives_a_path_exactly_as_it_is_named(world, git, repository, name):
    commit = world.commit(repository.top, {f"docs/{name}": "text\n"})

    assert git.tree(repository, commit)[f"docs/{name}"] == TreeEntry(mode="100644", object_id=digest_of(b"text\n"))


def test_contents_are_exact_even_when_they_are_empty_repeated_or_look_like_a_header(world, git, repository):
    files = {"empty": b"", "header": b"0" * 40 + b" blob 3\nabc", "bytes": b"\0\xff\r\n\n", "same": b"\0\xff\r\n\n"}
    world.commit(repository.top, files)
    expected = {f"HEAD:{name}": content for name, content in files.items()}

    assert git.contents(repository, expected, most=100) == expected


@pytest.mark.parametrize("unwanted", ["HEAD:missing", "HEAD:docs", "HEAD:docs/large", "HEAD", "HEAD:two\nlines"])
def test_contents_leave_out_whatever_is_not_a_small_blob(world, git, repository, unwanted):
    world.commit(repository.top, {"docs/large": "12345", "two\nlines": "x"})

    assert git.contents(repository, [unwanted, "HEAD:a.md"], most=4) == {"HEAD:a.md": b"one\n"}


def test_ignored_paths_come_back_as_they_were_given_even_if_tracked(git, repository):
    write(repository.top, {".gitignore": "*.md\n"})

    assert git.ignored(repository, ["kept.txt", "a.md", *ODD_NAMES]) == {"a.md", *ODD_NAMES}


@pytest.mark.parametrize(("email", "expected"), [("TEST@example.com", True), ("est@example.com", False), ("", False)])
def test_a_clone_has_the_persons_own_commit_only_if_an_author_has_their_address(world, git, project, email, expected):
    clone = world.folder / "clone"
    world.git(world.folder, "clone", "--config", f"user.email={email}", project, clone)

    assert git.has_own_commit(repository_of(clone)) is expected


def test_a_failure_carries_what_git_said(git, repository):
    with pytest.raises(GitError, match="no-such-commit"):
        git.tree(repository, "no-such-commit")


def test_a_missing_git_is_an_error_that_callers_can_go_on_from(world, git, repository, monkeypatch):
    monkeypatch.setenv("PATH", str(world.home))

    with pytest.raises(GitError, match="git could not be run"):
        git.resolve(repository, "HEAD")


def test_git_variables_of_the_caller_do_not_reach_git(world, git, repository, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", str(world.folder / "another-index"))

    assert git.fields(repository, "ls-files", "-z") == ["a.md"]
