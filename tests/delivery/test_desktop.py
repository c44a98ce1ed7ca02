"""A real bus and a real notification server."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import needs, samples
from support.world import until, write


class Desktop:
    def __init__(self, world, **env):
        needs.programs("dunst", "dunstctl", "Xvfb", "dbus-daemon")
        command = ("bash", needs.REPOSITORY / "tests/rigs/desktop.sh", "sh", "-c", "env; echo; read -r _")
        self.rig = subprocess.Popen(
            command, env=world.env | env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.env = dict(line.strip().split("=", 1) for line in iter(self.rig.stdout.readline, "\n"))
        self.bus = {"DBUS_SESSION_BUS_ADDRESS": self.env["DBUS_SESSION_BUS_ADDRESS"]}

    def control(self, *arguments):
        return subprocess.run(["dunstctl", *arguments], env=self.env, capture_output=True, text=True).stdout

    def shown(self):
        until(lambda: self.control("count", "displayed").strip() == "1", "a notification")

    def read(self):
        self.shown()
        self.control("close")
        newest = until(lambda: json.loads(self.control("history"))["data"][0])[0]
        return newest["summary"]["data"], newest["body"]["data"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.rig.communicate("\n")


@pytest.fixture
def desktop(world):
    with Desktop(world) as desktop:
        yield desktop


def test_the_notification_shows_and_its_button_snoozes(world, desktop):
    project = world.add(world.project(samples.ctx(31)))
    world.daemon(desktop.bus)
    desktop.shown()
    assert world.queued(project)
    Path(desktop.env["RIG"], "choose").write_text("Snooze\n")
    until(lambda: desktop.control("context") or not world.queued(project), "the snooze")
    assert "snoozed" in world.run("why", cwd=project).stdout


def test_several_projects_make_one_digest_in_which_names_stay_text(world, desktop):
    for name in ("<b>one", "t&lt;o"):
        world.add(world.project(samples.ctx(31), name))
    world.once(env=desktop.bus)
    title, body = desktop.read()
    assert title == "fusty: 2 projects need attention"
    assert "&lt;b&gt;one: LEARNINGS.md has 31 entries" in body
    assert "t&amp;lt;o: LEARNINGS.md" in body
    assert "server answers" in world.run("doctor", env=desktop.bus, expect=1).stdout


def test_a_frozen_server_stalls_nothing_and_is_used_again_once_it_thaws(world, desktop):
    world.settings("daemon.tick_seconds = 0.2\n")
    project = world.add(world.project(samples.ctx(31)))
    os.kill(server := int(desktop.env["RIG_DUNST_PID"]), signal.SIGSTOP)
    assert "no notification server answers" in world.run("doctor", env=desktop.bus, expect=1).stdout
    world.daemon(desktop.bus)
    for count in (32, 33, 34):
        write(project, samples.ctx(count))
        until(lambda count=count: f"{count} entries" in world.queued(project))
    os.kill(server, signal.SIGCONT)
    until(lambda: desktop.control("count", "displayed").strip() not in ("", "0"))


def test_a_bus_with_no_server_leaks_nothing(world, monkeypatch):
    import asyncio

    from fusty.system.notifier import Notifier

    async def descriptors_after(tries):
        notifier = Notifier()
        assert not any([await notifier.answers() for _ in range(tries)])
        await asyncio.sleep(0)
        return len(os.listdir("/proc/self/fd"))

    with Desktop(world, RIG_NO_DUNST="1") as desktop:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", desktop.bus["DBUS_SESSION_BUS_ADDRESS"])
        assert asyncio.run(descriptors_after(2)) + 2 >= asyncio.run(descriptors_after(30))
        project = world.add(world.project(samples.ctx(31)))
        world.once(env=desktop.bus)
        assert world.hook(project)
