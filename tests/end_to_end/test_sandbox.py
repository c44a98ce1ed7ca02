"""fusty inside an agent's sandbox: on a real read-only mount, with or without a writable project."""

import os
import subprocess

import pytest

from support.world import tree, until, write

NEEDS_APPROVAL = "needs approval to run outside"
DECISIONS = "# Decisions\n\n## Pin the parser\nReview by: 2020-01-31\n\nIt breaks.\n\n## Use tabs\n\nThey are short.\n"
FILES = {"CLAUDE.md": "# App\n\nSee [the guide](guide.md).\n", "DECISIONS.md": DECISIONS}
ARCHIVE = ("archive", "DECISIONS.md:3")


def bar_writing(world, *folders):
    for folder in folders:
        world.mount("--bind", folder, folder)
        world.mount("-o", "remount,ro,bind", folder)


def spare(world, project):
    world.mount("--bind", project, project)
    world.mount("-o", "remount,rw,bind", project)


@pytest.mark.parametrize("state", ["none", "stored", "daemon"])
def test_looking_works_where_nothing_can_be_written(world, state):
    project = world.project(FILES)
    world.commit(project, {"AGENTS.md": "# Old\n\nGone soon.\n"})
    world.git(project, "rm", "-q", "AGENTS.md")
    world.commit(project)
    if state != "none":
        world.add(project)
        world.once()
    if state == "daemon":
        world.daemon()
        until(lambda: world.json("status")["daemon"]["running"])
    bar_writing(world, world.home, project)

    def look(*arguments, expect=0):
        return world.run(*arguments, cwd=project, env={"TMPDIR": str(world.home)}, expect=expect).stdout

    assert "guide.md" in look("why")
    assert "guide.md" in look("check", expect=(0, 1))
    assert "Pin the parser" in look("search", "parser")
    assert "It breaks." in look("show", "DECISIONS.md:3")
    assert "CLAUDE.md" in look("context", "claude")
    assert "guide.md" in look("audit")
    assert "guide.md" in look("report", "-o", "-")
    assert "Pin the parser" in look(*ARCHIVE, "--dry-run")
    assert "daemon" in look("doctor", expect=(0, 1))
    assert '"version"' in look("status", "--format", "json")
    assert '"changes"' in look("log", "--format", "json")
    assert '"version"' in look("consolidate", "--format", "json")
    assert '"changes"' in look("undo", "--list", "--format", "json")


def test_looking_sees_earlier_answers_and_later_edits(world):
    project = world.watch(FILES)
    world.run("snooze", "broken-link", cwd=project)
    world.run("search", "parser", cwd=project)
    bar_writing(world, world.home)
    write(project, {"DECISIONS.md": DECISIONS + "\n## Keep the zebra\n\nIt is fast.\n"})

    assert "snoozed" in world.run("why", "broken-link", cwd=project).stdout
    assert "Keep the zebra" in world.run("search", "zebra", cwd=project).stdout
    assert "Keep the zebra" in world.run("log", cwd=project).stdout


def test_a_comparison_with_a_commit_uses_the_temporary_folder(world, tmp_path_factory):
    project = world.project(FILES)
    world.commit(project)
    scratch = tmp_path_factory.mktemp("scratch")
    bar_writing(world, world.home)

    world.run("check", "--since", "HEAD", cwd=project, env={"TMPDIR": str(scratch)})

    assert not list(scratch.iterdir())


def test_a_change_asks_for_approval_and_leaves_a_writable_project_alone(world):
    project = world.watch(FILES)
    before = tree(project)
    bar_writing(world, world.home)
    spare(world, project)

    for command in (
        (*ARCHIVE, "--yes"),
        ARCHIVE,
        ("snooze", "broken-link"),
        ("pause",),
        ("init", "--yes"),
        ("config", "set", "--project", "snooze_days", "3"),
    ):
        assert NEEDS_APPROVAL in world.run(*command, cwd=project, expect=2).stderr

    assert tree(project) == before


def test_a_state_folder_without_write_permission_counts_as_a_sandbox(world):
    project = world.watch(FILES)
    world.state.chmod(0o500)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        command = [*unprivileged, world.program, *arguments]
        return subprocess.run(command, cwd=project, env=world.env, capture_output=True, text=True)

    why, snooze = run("why"), run("snooze", "broken-link")
    world.state.chmod(0o700)

    assert "guide.md" in why.stdout
    assert NEEDS_APPROVAL in snooze.stderr
