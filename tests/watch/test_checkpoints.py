"""A restart scans just the projects whose stored findings may no longer hold."""

import shutil
from pathlib import Path

import pytest

from support.extended import extend
from support.terminal import Terminal
from support.world import append, until

RULES = "".join(f"- Rule {number} says to run step {number} before each release.\n" for number in range(30))
GUIDE = f"# Guide\n\n{RULES}\nSign-in is in `src/auth.py`.\n\nRead [the style guide](style.md).\n"
# Notes, for each project, when a file is parsed, when its scan is followed, and when the scan is offered for saving.
SPY = """
import os
from fusty.reading.reader import Reader
from fusty.watch.checkpoints import Checkpoints
from fusty.watch.watcher import Watcher

def spy(kind, method, path_of):
    original = getattr(kind, method)

    def noting(*arguments):
        result = original(*arguments)
        with open(os.path.expanduser("~/seen"), "a") as file:
            file.write(f"{method} {os.path.basename(path_of(*arguments))}\\n")
        return result

    setattr(kind, method, noting)

spy(Reader, "_parse", lambda reader, *_: reader.root.project)
spy(Watcher, "follow_scan", lambda _, key, watched: key)
spy(Checkpoints, "save", lambda _, result, watched: result.scan.scope.path)
"""


class Restartable:
    """A project and its daemon."""

    def __init__(self, world):
        self.world = extend(world, sources={"spy": SPY})
        world.settings("daemon.tick_seconds = 0.3\n")
        self.app = world.add(world.project({"CLAUDE.md": GUIDE, "src/auth.py": "def sign_in(): ...\n"}))
        world.commit(self.app)
        self._seen = world.home / "seen"

    def run_first(self, **options):
        daemon = self._start("save app", **options)
        daemon.terminate()
        daemon.wait()
        return self

    def restart(self, **options):
        """Start again, and return whether a file of the project was parsed before it was watched."""
        self._start("follow_scan app", **options)
        return "_parse app" in self._seen.read_text()

    def _start(self, awaited, **options):
        self._seen.write_text("")
        daemon = self.world.daemon(**options)
        until(lambda: awaited in self._seen.read_text(), awaited)
        return daemon


@pytest.fixture
def stopped(world):
    return Restartable(world).run_first()


def test_an_unchanged_project_is_not_parsed_and_keeps_its_nudge(world, stopped):
    shutil.rmtree(world.state / "queue")
    assert not stopped.restart()
    until(lambda: "CLAUDE.md" in world.queued(stopped.app), "the nudge")


def test_a_project_that_was_not_parsed_is_watched_and_its_wipe_can_be_undone(world, stopped):
    assert not stopped.restart()
    (stopped.app / "CLAUDE.md").write_text("")
    until(lambda: world.stored("knowledge-lost"), "the alarm")
    world.run("restore", "--lost", "--yes", cwd=stopped.app)
    assert (stopped.app / "CLAUDE.md").read_text() == GUIDE


def test_a_rename_in_a_project_that_was_not_parsed_is_noticed(world, stopped):
    assert not stopped.restart()
    world.git(stopped.app, "mv", "src/auth.py", "src/login.py")
    until(lambda: world.stored("dead-path"), "the finding")


def test_adding_a_project_outdates_no_other(world, stopped):
    world.add(world.project({"CLAUDE.md": RULES}, name="other"))
    assert not stopped.restart()


def test_a_command_that_finds_the_same_outdates_nothing(world, stopped):
    world.run("snooze", "broken-link", cwd=stopped.app)
    assert not stopped.restart()


def test_findings_that_a_command_stored_in_the_meantime_are_replaced(world, stopped):
    settings = world.settings_file.read_text()
    switch_a_check_off(world, stopped.app)
    world.run("why", cwd=stopped.app)
    world.settings_file.write_text(settings)
    assert stopped.restart()
    until(lambda: world.stored("broken-link"), "the finding")


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"damage" * 100)], ids=["gone", "corrupt"])
def test_a_history_that_is_lost_under_the_daemon_is_filled_again_before_a_wipe(world, stopped, lose):
    assert not stopped.restart()
    lose(world.state / "backups.db")
    until(lambda: "save app" in (world.home / "seen").read_text(), "the new backup")
    (stopped.app / "CLAUDE.md").write_text("")
    until(lambda: world.stored("knowledge-lost"), "the alarm")
    world.run("restore", "--lost", "--yes", cwd=stopped.app)
    assert (stopped.app / "CLAUDE.md").read_text() == GUIDE


@pytest.mark.parametrize("folder", ["summary", "queue/projects"])
def test_summaries_and_slots_that_are_deleted_under_the_daemon_come_back(world, stopped, folder):
    assert not stopped.restart()
    (world.state / folder).rename(world.folder / "deleted")
    until(lambda: world.queued(stopped.app), "the nudge")
    until(lambda: world.run("status", "--short", cwd=stopped.app).stdout, "the summary")


def switch_a_check_off(world, app):
    settings = world.settings_file.read_text()
    world.settings_file.write_text(settings.replace(f'{app}"]\n', f'{app}"]\nchecks.broken-link = "off"\n'))


def damage_checkpoints(world, app):
    for path in world.home.glob(".cache/fusty/checkpoints/*"):
        path.write_bytes(path.read_bytes()[:100])


def delete(*names):
    return lambda world, app: [path.unlink() for name in names for path in world.state.glob(f"{name}*")]


CHANGES = {
    "an edit": lambda world, app: append(app / "CLAUDE.md", "- One more rule.\n"),
    "a new file": lambda world, app: (app / "AGENTS.md").write_text("Be brief.\n"),
    "a claimed path": lambda world, app: (app / "src/auth.py").unlink(),
    "a link's target": lambda world, app: (app / "style.md").write_text("Be brief.\n"),
    "a commit": lambda world, app: world.commit(app, {"src/c.py": "c\n"}),
    "its settings": switch_a_check_off,
    "a later scan": lambda world, app: world.once("2031-01-01"),
    "a lost history": delete("backups.db"),
    "a lost state": delete("state.db"),
    "a damaged checkpoint": damage_checkpoints,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_project_is_scanned_after(world, stopped, change):
    CHANGES[change](world, stopped.app)
    assert stopped.restart()


def test_a_project_is_scanned_on_another_day(world):
    stopped = Restartable(world).run_first(env={"TZ": "<-12>12"})
    assert stopped.restart(env={"TZ": "<+14>-14"})


def test_a_project_is_scanned_when_an_agent_s_folder_is_elsewhere(world, stopped):
    assert stopped.restart(env={"CLAUDE_CONFIG_DIR": str(world.folder / "elsewhere")})


def test_a_scan_without_git_is_made_again(world):
    stopped = Restartable(world).run_first(env={"PATH": str(world.folder / "empty")})
    assert stopped.restart()


def test_purge_leaves_no_checkpoint_since_one_holds_the_paths_that_a_text_names(world, stopped):
    append(stopped.app / "CLAUDE.md", "The key is in [a file](hunter2hunter2.txt).\n")
    stopped.run_first()
    checkpoints = world.home / ".cache/fusty/checkpoints"
    assert any(b"hunter2hunter2" in path.read_bytes() for path in checkpoints.iterdir())
    terminal = Terminal(world, "purge", "--text", "hunter2hunter2", cwd=stopped.app)
    terminal.press("y\n", after="for good")
    terminal.finish()
    assert not any(b"hunter2hunter2" in path.read_bytes() for path in checkpoints.iterdir())
