"""The first release is installed, used, and upgraded in place. Its daemon is running all the while."""

import json
import signal
import subprocess
import sys

import pytest

from support import needs, packages, samples
from support.world import append, tree, until, write

pytestmark = pytest.mark.timeout(900)
RELEASE = "f77ce98"
WORDING = """
[titles]
growth = "Time to weed"

[advice]
later = "Busy? `fusty snooze`"
"""
LEARNINGS = ".context/LEARNINGS.md"


def released_source(world):
    """The release's files, from this repository's history."""
    command = ["git", "-c", "safe.directory=*", "archive", RELEASE]
    archive = subprocess.run(command, cwd=needs.REPOSITORY, capture_output=True)
    needs.require(archive.returncode == 0, f"needs the commit {RELEASE}: run `git fetch --unshallow`")
    source = world.project(name="released")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=source, check=True)
    return source


def install(world, source):
    """Install as the manual says, over whatever is there."""
    command = [packages.UV, "tool", "install", "-q", "--reinstall-package=fusty", "--python", sys.executable, source]
    subprocess.run(command, env=world.env | packages.NETWORK, check=True)
    world.program = str(world.home / ".local/bin/fusty")


def registered_hook(world):
    """The command that Claude Code runs before a prompt."""
    settings = json.loads((world.home / ".claude/settings.json").read_text())
    ((hook,),) = (group["hooks"] for group in settings["hooks"]["UserPromptSubmit"])
    return hook["command"]


def prompt(world, command, project):
    """What a hook command prints at a prompt in the project."""
    options = {"cwd": project, "env": world.env, "input": '{"prompt": "hello"}', "text": True}
    return subprocess.check_output(command, shell=True, **options)


def finding(world, project, check):
    """The project's one finding of a check, and when it will speak next."""
    (found,) = (found for found in world.json("why", cwd=project)["findings"] if found["check"] == check)
    return found


def test_what_the_first_release_was_used_for_still_works_after_an_upgrade(world):
    install(world, released_source(world))
    world.settings("daemon.tick_seconds = 0.5\n")
    write(world.settings_file.parent, {"wording.toml": WORDING})
    (world.home / ".claude").mkdir()
    snoozed, accepted, nudged = (world.project(samples.ctx(40), name) for name in ("snoozed", "accepted", "nudged"))
    wiped = world.project({"CLAUDE.md": samples.sections(6, lines=4)}, "wiped")
    changed = world.project(samples.ctx(5), "changed")
    projects = [snoozed, accepted, nudged, wiped, changed]
    before_wipe, before_change = tree(wiped), tree(changed)

    for project in projects[1:]:
        world.run("add", project)
    world.once()
    daemon = world.daemon()
    world.run("init", "--yes", cwd=snoozed)
    until(lambda: world.queued(snoozed), "a nudge to snooze")
    world.run("snooze", cwd=snoozed)
    world.run("accept", cwd=accepted)
    world.run("archive", f"{LEARNINGS}:3", "--yes", cwd=changed)
    assert tree(changed) != before_change
    (wiped / "CLAUDE.md").write_text("")
    until(lambda: world.queued(wiped), "the alarm")
    until(lambda: world.queued(nudged), "a nudge to leave queued")
    loss = finding(world, wiped, "knowledge-lost")
    answers = {project: finding(world, project, "too-many-entries") for project in (snoozed, accepted)}
    hook = registered_hook(world)
    agent_settings = (world.home / ".claude/settings.json").read_bytes()
    shim = (needs.REPOSITORY / "nudges/hook.sh").read_bytes()
    assert (world.state / "hook.sh").read_bytes() != shim

    # An installer's swap falls between two of the usual ticks, but might not between two of this test's.
    daemon.send_signal(signal.SIGSTOP)
    install(world, packages.checkout(world.folder / "today"))
    daemon.send_signal(signal.SIGCONT)

    # No command is run until the same process has installed today's shim.
    until(lambda: (world.state / "hook.sh").read_bytes() == shim or daemon.poll() is not None, "the new daemon")
    assert daemon.poll() is None, world.log
    status = world.json("status")
    assert status["daemon"]["running"]
    assert {str(project) for project in projects} <= {project["path"] for project in status["projects"]}

    said = until(lambda: prompt(world, hook, nudged), "the queued nudge")
    assert "LEARNINGS.md has 40 entries" in said
    assert "Time to weed" in said
    assert not prompt(world, hook, nudged)

    for project, before in answers.items():
        now = finding(world, project, "too-many-entries")
        assert (now["id"], now["next"]) == (before["id"], before["next"])
        assert not prompt(world, hook, project)
    assert "snoozed" in answers[snoozed]["next"]
    assert "accepted" in answers[accepted]["next"]

    assert finding(world, wiped, "knowledge-lost")["id"] == loss["id"]
    assert "fusty restore --lost" in until(lambda: prompt(world, hook, wiped), "the alarm")
    (change,) = world.json("undo", "--list", cwd=changed)["changes"]
    world.run("restore", "--lost", "--yes", cwd=wiped)
    assert tree(wiped) == before_wipe
    until(lambda: not world.stored("knowledge-lost"), "the alarm to end")
    world.run("undo", change["id"], "--yes", cwd=changed)
    assert tree(changed) == before_change

    # The new daemon sees an edit, and words its own nudge as the user asked.
    append(changed / LEARNINGS, "".join(samples.ctx_entry(number) for number in range(5, 31)))
    until(lambda: "has 31 entries" in world.queued(changed), "a new nudge")
    said = until(lambda: prompt(world, hook, changed), "the new nudge")
    assert "Time to weed" in said
    assert "Busy? `fusty snooze`" in said
    for project in (nudged, snoozed, accepted):
        assert not prompt(world, hook, project)

    assert (world.home / ".claude/settings.json").read_bytes() == agent_settings
    # Today's release knows the old entry as its own, and writes the same command where there is none.
    world.run("hook", "uninstall", "claude", "--yes")
    assert not any("hook.sh" in path.read_text() for path in world.home.glob(".claude/settings.json"))
    world.run("hook", "install", "claude")
    assert registered_hook(world) == hook
