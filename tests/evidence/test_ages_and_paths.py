import shutil

import pytest

from support.samples import kb, note
from support.world import write

FILES = kb(note("a", "component"), note("b", body="[[a]]"))


def ages(world, project):
    return [(f["check"], f["value"]) for f in world.findings(project) if f["check"] in ("unverified", "age-unknown")]


@pytest.fixture
def project(world):
    world.commit(project := world.project(), FILES, "2026-01-01")
    world.commit(project, {"other.txt": ""}, "2026-12-01")
    return project


def test_a_clone_and_a_worktree_keep_the_age_of_the_last_commit(world, project):
    world.git(world.folder, "clone", "-q", project, "clone")
    world.git(project, "worktree", "add", "-q", "../tree")
    assert ages(world, world.folder / "clone") == ages(world, world.folder / "tree") == [("unverified", 358)]


def test_a_shallow_clone_says_that_the_age_is_unknown(world, project):
    world.git(world.folder, "clone", "-q", "--depth=1", f"file://{project}", "clone")
    assert ages(world, world.folder / "clone") == [("age-unknown", 1)]


def test_a_submodule_has_its_own_history(world, project):
    world.commit(outer := world.project(name="outer"))
    world.git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "-q", project, "kb")
    world.commit(outer)
    assert ages(world, outer) == [("unverified", 358)]


def test_ages_follow_head_and_a_modified_file_is_fresh(world, project):
    assert ages(world, project) == [("unverified", 358)]
    write(project, {"a.md": note("a", "component", body="edited")})
    assert ages(world, project) == []
    world.commit(project, day="2026-06-01")
    assert ages(world, project) == [("unverified", 207)]


def test_no_commits_and_no_git_at_all_are_not_errors(world, project):
    world.git(empty := world.project(FILES, "empty"), "init", "-q")
    assert world.json("check", empty)["findings"] == []
    world.env["PATH"] = str(world.folder)
    assert ages(world, project) == [("age-unknown", 1)]


def test_git_is_called_a_few_times_however_many_files_there_are_and_then_hardly_at_all(world):
    world.commit(project := world.project(), kb(*(note(f"n{n}", "component") for n in range(200))), "2026-01-01")
    write(world.folder, {"bin/git": f'#!/bin/sh\necho >>"{world.folder}/calls"\nexec {shutil.which("git")} "$@"\n'})
    (world.folder / "bin/git").chmod(0o755)
    world.env["PATH"] = f"{world.folder}/bin:{world.env['PATH']}"
    assert len(world.findings(project, "unverified")) == 200
    cold = len((world.folder / "calls").read_text())
    world.check(project)
    assert cold <= 6
    assert len((world.folder / "calls").read_text()) - cold < cold


def test_a_path_is_dead_only_if_git_saw_it_go(world):
    files = ("src/gone.py", "src/old.py", "src/moved.py", "src/past.py", "dist/app.js", "projects/a.txt")
    world.commit(project := world.project(), {name: f"{name}\n" * 9 for name in files})
    world.git(project, "mv", "src/old.py", "src/new.py")
    world.git(project, "mv", "src/moved.py", "moved.py")
    world.git(project, "rm", "-q", "src/gone.py", *files[3:])
    text = (
        "Use `src/gone.py`.\nUse `src/old.py`.\nUse `src/moved.py`.\nThis was in `src/past.py`.\n"
        "Push `origin/main` as `application/json` from `dist/app.js`.\nKeep notes in `projects/`.\n"
    )
    commit = world.commit(project, {"CLAUDE.md": text, ".gitignore": "dist/\n"})
    assert [finding["message"] for finding in world.findings(project)] == [
        f'It names "src/gone.py", which was deleted in commit {commit[:7]}.',
        f'It names "src/old.py", which was renamed to "src/new.py" in commit {commit[:7]}.',
        f'It names "src/moved.py", which was renamed to "moved.py" in commit {commit[:7]}.',
    ]


@pytest.mark.parametrize(
    ("text", "dead"),
    [
        ("> Done. `tools/ship.sh`, the tags and\n> the tree are **retired/removed**.\n", False),
        ("Last spring we deleted both the tags and\n`tools/ship.sh` for good.\n", False),
        ("Es gibt kein `tools/ship.sh` mehr.\n", False),
        ("`tools/ship.sh` は削除しました。\n", False),
        ("To release, run `tools/ship.sh` from\nthe top. The tags were removed.\n", True),
        ("The tags were removed.\n`tools/ship.sh` makes a release.\n", True),
        ("- run `tools/ship.sh`\n- the tags were removed\n", True),
    ],
)
def test_a_sentence_that_says_a_path_has_gone_is_read_across_lines_and_languages(world, text, dead):
    world.commit(project := world.project(), {"tools/ship.sh": "true\n"})
    world.git(project, "rm", "-q", "tools/ship.sh")
    world.commit(project, {"CLAUDE.md": text})
    assert [finding["check"] for finding in world.findings(project)] == ["dead-path"] * dead
