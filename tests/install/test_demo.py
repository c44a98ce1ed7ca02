import signal
import subprocess
from pathlib import Path

import pytest

from fusty.system.instance import daemon_pid
from fusty.system.locations import Locations
from support.world import tree, until

THEIRS = {"CLAUDE.md": "Read [this](gone.md).", ".gitignore": "CLAUDE.md\n", "src/login.py": "mine = 1\n"}


@pytest.fixture
def scratch(world):
    """The folder in which the demo makes its home."""
    world.env["TMPDIR"] = str(world.project(name="scratch"))
    return Path(world.env["TMPDIR"])


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return not state or state.startswith("Z")


def test_the_demo_tells_its_story_on_a_copy_of_a_folder_and_leaves_nothing(world, scratch):
    before = tree(project := world.project(THEIRS))
    printed = world.run("demo", project).stdout
    assert "what is wrong already" in printed
    assert "fusty: CLAUDE.md:4 names src/auth.py, now src/login.py" in printed
    assert "+All sign-in goes through `src/login.py`." in printed
    assert "Knowledge Lost" in printed
    assert "all 4 files return" in printed
    assert tree(project) == before
    assert tree(world.home) == tree(scratch) == {}


@pytest.mark.parametrize("ending", ["terminated", "pipe closed"])
def test_a_demo_that_is_cut_short_stops_its_daemon(world, scratch, ending):
    demo = world.spawn(world.program, "demo", cwd=world.home, stdout=subprocess.PIPE)
    demo.stdout.readline()
    (home,) = scratch.iterdir()
    pid = daemon_pid(Locations({"HOME": str(home)}))
    assert not has_ended(pid)
    if ending == "terminated":
        demo.send_signal(signal.SIGTERM)
    else:
        demo.stdout.close()
    assert demo.wait() == 1
    until(lambda: has_ended(pid), "the demo's daemon to end")
    assert tree(scratch) == {}


def test_without_git_the_demo_says_so(world):
    assert "needs git" in world.run("demo", env={"PATH": str(world.home)}, expect=1).stderr
