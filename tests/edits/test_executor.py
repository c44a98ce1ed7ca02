import os
import shutil
import subprocess
import sys

import pytest

from fusty.edits.draft import Draft
from fusty.edits.executor import Executor
from fusty.errors import FustyError
from fusty.system.files import locked
from fusty.system.locations import Locations
from support import samples
from support.terminal import Terminal
from support.world import append, tree, write

# Dies, or finds the disk full, at the nth system call that changes something.
SABOTAGE = """
import errno, os, sys, fusty.cli
left, how = int(sys.argv.pop(1)), sys.argv.pop(1)
def counted(real):
    def call(*arguments, **named):
        global left
        if (left := left - 1) == 0:
            if how == "kill":
                os._exit(77)
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments, **named)
    return call
for name in ("replace", "rename", "unlink", "fsync", "rmdir" if how == "kill" else "mkdir"):
    setattr(os, name, counted(getattr(os, name)))
fusty.cli.main()
"""
FILES = samples.ctx(4) | {".serena/memories/a.md": "Remember this.\n"}
ARCHIVE = ("archive", ".context/LEARNINGS.md:3", ".serena/memories/a.md", "--yes")


def sabotaged(world, project, step, how, *command):
    done = subprocess.run(
        [sys.executable, "-c", SABOTAGE, str(step), how, *command], cwd=project, env=world.env, capture_output=True
    )
    assert b"Traceback" not in done.stderr, done.stderr
    text = b"".join(data or b"" for data in tree(project).values())
    assert b"Remember this." in text
    assert all(samples.ctx_entry(n).strip().encode() in text for n in range(4))
    return done.returncode


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("command", [ARCHIVE, ("undo", "--yes")], ids=["change", "undo"])
def test_a_fault_at_every_write_step_loses_nothing_and_the_next_command_recovers(world, how, command):
    before = tree(project := world.project(FILES))
    world.run(*ARCHIVE, cwd=project)
    after, faults = tree(project), 0
    for step in range(1, 100):
        if (tree(project) == after) == (command == ARCHIVE):
            world.run(*(("undo", "--yes") if command == ARCHIVE else ARCHIVE), cwd=project)
        status = sabotaged(world, project, step, how, *command)
        world.run("reindex", "--yes", cwd=project)
        assert tree(project) in (before, after)
        faults += status != 0
        if status == 0 and (how == "kill" or step > 25):
            break
    assert faults >= 6


def test_after_a_crash_a_file_that_was_edited_since_is_not_touched(world):
    project, step = world.project(FILES), 0
    while not any(project.glob(".context/archive/*.md")):
        shutil.rmtree(world.state, ignore_errors=True)
        step += 1
        assert sabotaged(world, project, step, "kill", *ARCHIVE) == 77
    append(project / ".context/LEARNINGS.md", samples.ctx_entry(9))
    edited = (project / ".context/LEARNINGS.md").read_bytes()
    assert "interrupted" in world.run("reindex", "--yes", cwd=project).stderr
    assert (project / ".context/LEARNINGS.md").read_bytes() == edited


def test_without_a_terminal_or_yes_nothing_changes_and_a_dry_run_shows_the_diff(world):
    before = tree(project := world.project(FILES))
    assert "--yes" in world.run(*ARCHIVE[:-1], cwd=project, expect=1).stderr
    assert "-## [2026-01-01-000000]" in world.run(*ARCHIVE, "--dry-run", cwd=project).stdout
    assert tree(project) == before


def test_a_file_that_changed_while_the_person_read_the_diff_is_refused(world):
    terminal = Terminal(world, *ARCHIVE[:-1], cwd=(project := world.project(FILES)))
    terminal.prompt()
    append(project / ".context/LEARNINGS.md", "more\n")
    before = tree(project)
    terminal.type("y\n")
    assert "changed since the plan" in terminal.finish(1)
    assert tree(project) == before


def test_a_read_only_file_is_refused(world):
    before = tree(project := world.project(FILES))
    (project / ".context/LEARNINGS.md").chmod(0o444)
    assert "read-only" in world.run(*ARCHIVE, cwd=project, expect=1).stderr
    assert tree(project) == before


def test_a_second_fusty_waits_for_the_first(world):
    project, draft = world.project({"a.md": "a\n"}), Draft("Edit")
    draft.append(project / "a.md", "b")
    with locked(world.state / "changes.lock"), pytest.raises(FustyError, match="another fusty"):
        Executor(Locations(world.env), 0).execute(draft.plan())
    assert (project / "a.md").read_text() == "a\n"


def test_mode_and_symlinks_are_kept_and_a_reader_never_sees_half_a_file(world):
    project = world.project(samples.kb(**{".real/a.md": samples.note("a")}))
    (project / "a.md").symlink_to(".real/a.md")
    (project / ".real/a.md").chmod(0o640)
    with open(project / "a.md") as reader:
        world.run("archive", "a", "--yes", cwd=project)
        assert reader.read() == samples.note("a")
    assert (project / "a.md").is_symlink()
    assert "archived" in (project / "a.md").read_text()
    assert os.stat(project / "a.md").st_mode & 0o777 == 0o640


def test_undo_takes_a_named_change_and_refuses_to_overwrite_later_edits(world):
    project = world.project(samples.kb(samples.note("a"), samples.note("b")))
    first, second = (world.json("archive", name, "--yes", cwd=project)["change"] for name in "ab")
    assert [change["id"] for change in world.json("undo", "--list")["changes"]] == [second, first]
    append(project / "b.md", "Later.\n")
    assert "edited since" in world.run("undo", "--yes", expect=1).stderr
    world.run("undo", first, "--yes")
    assert (project / "a.md").read_text() == samples.note("a")
    assert "Later." in (project / "b.md").read_text()


def test_a_link_cannot_lead_a_change_outside_the_project(world):
    before = tree(outside := write(world.folder / "outside", {"keep": ""}))
    ((project := world.project(FILES)) / ".context/archive").symlink_to(outside)
    assert "outside" in world.run(*ARCHIVE, cwd=project, expect=1).stderr
    assert tree(outside) == before
