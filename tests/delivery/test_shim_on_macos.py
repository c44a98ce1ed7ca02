"""The shim as macOS runs it: under bash in POSIX mode, with no GNU programs, no `timeout` and no `setsid`.

FUSTY_OLD_BASH names the bash to use in place of this machine's. A Mac's is 3.2.
"""

import json
import os
import shutil
import subprocess
import time

import pytest

from support import needs, samples
from support.world import until

PROGRAMS = ("cat", "cp", "date", "dd", "env", "grep", "mv", "rm", "sleep", "touch")


@pytest.fixture
def mac(world):
    """Return a function that installs one of the scripts so that it has only a Mac's shell and programs."""
    needs.programs("bash", "busybox")
    programs = world.project(name="bin")
    for name in PROGRAMS:
        (programs / name).symlink_to(shutil.which("busybox"))
    # Under this name, bash goes into POSIX mode.
    (programs / "sh").symlink_to(needs.ORIGINAL_ENVIRONMENT.get("FUSTY_OLD_BASH") or shutil.which("bash"))

    def install(name, start=""):
        text = (needs.REPOSITORY / "nudges" / name).read_text().replace("@START@", start)
        text = text.replace("#!/bin/sh", f"#!{programs}/sh").replace("/usr/bin:/bin${PATH:+:$PATH}", str(programs))
        (world.state / name).write_text(text)
        (world.state / name).chmod(0o700)

    return install


@pytest.fixture
def project(world, mac):
    project = world.watch(samples.ctx(31), "it's a [café] *")
    mac("hook.sh")
    return project


def test_it_holds_back_for_what_it_reads_and_then_speaks_once(world, project):
    assert world.hook(project, input='{"source":"compact"}') == ""
    assert world.hook(project, input='{"prompt": "tidy up"}') == ""
    assert world.hook(project, "qwen", input='{"prompt":""}') == ""
    (project / "src").mkdir()
    assert "31 entries" in world.nudge(project / "src", input=json.dumps({"prompt": "é" * 2**19}, ensure_ascii=False))
    assert world.hook(project) == ""


def test_a_pipe_that_stays_open_and_empty_does_not_hold_it(world, project):
    command = (world.state / "hook.sh", "claude", "prompt")
    hook = world.spawn(*command, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert hook.wait(timeout=30) == 0
    assert "31 entries" in json.loads(hook.stdout.read())["systemMessage"]


def test_expiry_and_the_heartbeat_need_no_finer_clock_than_seconds(world, mac, project):
    woken = world.folder / "woken"
    mac("wake.sh", f"/bin/sh -c 'echo >>{woken}'")
    (nudge,) = world.state.glob("queue/projects/**/.fusty-slot/[!.]*")
    heartbeat = world.state / "heartbeat"
    heartbeat.touch()
    now = int(time.time())
    os.utime(nudge, (now, now - 1))
    os.utime(heartbeat, (now, now + 120))
    assert world.hook(project, event="start") == ""
    os.utime(nudge, (now, now + 120))
    os.utime(heartbeat, (now, now - 1))
    assert not woken.exists()
    assert "31 entries" in world.nudge(project, event="start")
    until(woken.exists, "the daemon to be woken")


def test_a_daemon_that_keeps_failing_is_reported_once_a_day(world, mac, project):
    (world.state / "down.nudge").write_text('"down"\n"down"\n')
    mac("wake.sh", "/bin/false")
    heard = []
    for _ in range(3):
        subprocess.run([world.state / "wake.sh"], env=world.env)
        heard.append(world.nudge(world.home))
    assert heard == ["", "down", ""]
