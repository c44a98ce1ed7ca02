"""One project's work is stuck, in a git that waits to be let go, and the others are served all the same."""

import shutil

import pytest

from fusty.watch.task_queue import MOST_RUNNING_FOR_BACKGROUND
from support import samples
from support.watched import NO_WATCHES, Watched
from support.world import append, until, write

SETTINGS = "daemon.tick_seconds = 0.3\ndaemon.git_seconds = 600\n"
WITH_A_CLAIM = {"CLAUDE.md": "Start at `src/main.py`.\n", "src/main.py": ""}


class StuckGit:
    """The real git, which first waits if its arguments match a pattern."""

    def __init__(self, world):
        self._folder = world.folder / "stuck-git"
        self._pattern = self._folder / "pattern"
        script = f"""#!/bin/sh
            case "$*" in $(cat {self._pattern} 2>/dev/null))
                touch {self._folder}/$$.waiting
                while [ -e {self._pattern} ]; do sleep 0.1; done
                rm {self._folder}/$$.waiting
            esac
            exec {shutil.which("git")} "$@"
        """
        write(self._folder, {"git": script})
        (self._folder / "git").chmod(0o755)
        self.env = {"PATH": f"{self._folder}:{world.env['PATH']}"}

    def hold(self, pattern):
        self._pattern.write_text(pattern)

    def release(self):
        self._pattern.unlink(missing_ok=True)

    @property
    def waiting(self):
        return len(list(self._folder.glob("*.waiting")))


@pytest.fixture
def git(world):
    git = StuckGit(world)
    yield git
    git.release()


@pytest.fixture
def small(world):
    return Watched(world, world.project(samples.ctx(5), "small"), SETTINGS)


def committed(world, name):
    project = world.project(samples.ctx(10) | WITH_A_CLAIM, name)
    world.commit(project)
    return world.add(project)


def start_beside(world, small, git):
    """Start the daemon on the small project and another, and return the other once it has had its first scan."""
    busy = committed(world, "busy")
    small.start(env=git.env)
    until(lambda: len(list((world.state / "summary").iterdir())) >= 2, "both first scans")
    return busy


def wipe(world, project):
    world.commit(project, {".context/LEARNINGS.md": "# Learnings\n"})


@pytest.mark.parametrize("command", ["rev-list --date-order", "log --walk-reflogs"], ids=["scan", "history"])
def test_a_stuck_project_holds_up_no_nudge_and_no_command_and_then_has_its_alarm(world, small, git, command):
    busy = start_beside(world, small, git)
    git.hold(f"*/busy {command}*")
    wipe(world, busy)
    until(lambda: git.waiting, "the daemon to be stuck")

    small.add(26)
    small.queues("has 31 entries")
    world.run("status", cwd=small.project)
    world.run("status", cwd=busy)
    world.run("snooze", cwd=small.project)
    world.run("fix", "--yes", cwd=small.project)
    assert not world.queued(small.project)
    assert git.waiting

    git.release()
    until(lambda: "has lost 10 entries" in world.queued(busy), "the alarm")


def test_a_project_in_which_an_agent_starts_goes_ahead_of_those_that_wait_for_a_first_scan(world, git):
    world.settings(SETTINGS)
    for number in range(MOST_RUNNING_FOR_BACKGROUND + 1):
        committed(world, f"busy{number}")
    visited = world.add(world.project(samples.ctx(31), "visited"))
    git.hold("*/busy? *")
    world.daemon(env=git.env)
    until(lambda: git.waiting == MOST_RUNNING_FOR_BACKGROUND, "the first scans to be stuck")
    assert not world.queued(visited)
    world.hook(visited, event="start")
    until(lambda: "has 31 entries" in world.queued(visited), "the nudge")
    assert git.waiting == MOST_RUNNING_FOR_BACKGROUND


def test_a_change_in_a_dormant_project_goes_ahead_of_those_that_wait_for_a_first_scan(world, git):
    dormant = Watched(world, world.project(samples.ctx(5), "dormant"), SETTINGS, budget=NO_WATCHES).start(env=git.env)
    git.hold("*/busy? *")
    for number in range(MOST_RUNNING_FOR_BACKGROUND):
        committed(world, f"busy{number}")
    until(lambda: git.waiting == MOST_RUNNING_FOR_BACKGROUND, "the first scans to be stuck")
    dormant.add(26)
    dormant.queues("has 31 entries")


def test_text_that_went_is_sought_in_dormant_projects_without_waiting_for_a_tick(world):
    source = Watched(world, world.project(samples.ctx(31), "source"), "daemon.tick_seconds = 600\n" + NO_WATCHES)
    target = world.add(world.project(samples.ctx(0), "target"))
    source.start()
    until(lambda: len(list((world.state / "summary").iterdir())) >= 2, "both first scans")
    write(target, samples.ctx(31))
    write(source.project, samples.ctx(0))
    world.hook(source.project, event="start")
    until(lambda: "has 31 entries" in world.queued(target), "the dormant project to be scanned")
    until(lambda: not world.queued(source.project), "the first project to be quiet")


def test_a_discovered_project_outlives_a_change_of_settings_during_its_first_scan(world, small, git):
    found = world.project(samples.ctx(31) | WITH_A_CLAIM, "found")
    world.commit(found)
    small.start(env=git.env)
    git.hold("*/found rev-list --date-order*")
    world.hook(found, event="start")
    until(lambda: git.waiting, "its first scan")
    later = world.add(world.project(samples.ctx(31), "later"))
    until(lambda: world.queued(later), "the settings to be read")
    git.release()
    until(lambda: str(found) in [project["path"] for project in world.json("status")["projects"]], "it to be stored")


def test_a_project_that_is_removed_during_its_refresh_is_not_stored_again(world, small, git):
    busy = start_beside(world, small, git)
    git.hold("*/busy log --walk-reflogs*")
    wipe(world, busy)
    until(lambda: git.waiting, "the daemon to be stuck")
    append(world.settings_file, "watch = false\n")
    until(lambda: len(list((world.state / "summary").iterdir())) == 1, "it to be forgotten")
    git.release()
    small.daemon.terminate()  # which waits for the refresh
    until(lambda: small.daemon.poll() is not None, "the daemon to stop")
    assert len(list((world.state / "summary").iterdir())) == 1
