"""A check that goes wrong is reported once, and costs only its own findings."""

import pytest

from support import samples
from support.extended import extend
from support.watched import Watched
from support.world import until

CHECK = """
import os
from fusty.checks.registry import Fix, Hit, Sentence, check
from fusty.model import Level

@check("faulty", Level.NOTICE, remedy="None.", {declared})
def faulty(snapshot, settings, today):
    yield Hit(path="TASKS.md", message="Found.", subject=snapshot)
    {then}
"""
WORDED = 'nudge=Sentence("Faulty found something.")'
FAULTS = {
    "raises": CHECK.format(declared=WORDED, then="1 / 0"),
    "has no wording": CHECK.format(declared="", then=""),
    "picks a wording that it lacks": CHECK.format(
        declared=WORDED, then='yield Hit(path="x", message="", wording_key="?")'
    ),
    "raises when asked for its fixes": CHECK.format(
        declared=f'{WORDED}, fixes=[Fix("f", "f", print, True, lambda *_: 1 / 0)]', then=""
    ),
}
FILES = samples.ctx(31) | {"CLAUDE.md": "# Guide\n"}  # two roots, so that it goes wrong twice


@pytest.fixture(params=FAULTS)
def faulty(world, request):
    extend(world, sources={"faulty": FAULTS[request.param]})


@pytest.mark.parametrize("command", ["check", "why", "status", "fix"])
def test_a_command_says_so_once_and_goes_on(world, faulty, command):
    project = world.watch(FILES)

    done = world.run(command, cwd=project, expect=(0, 1))

    assert done.stderr.count("the check `faulty` failed") == 1
    assert command == "fix" or "LEARNINGS.md has 31 entries" in done.stdout


def test_the_daemon_logs_it_once_and_the_projects_other_nudge_goes_out(world, faulty):
    watched = Watched(world, world.project(FILES)).start()
    watched.queues("LEARNINGS.md has 31 entries")
    watched.add(1)
    watched.queues("LEARNINGS.md has 32 entries")

    assert "Faulty" not in watched.hears()
    assert until(lambda: world.log.count("the check `faulty` failed")) == 1


def test_doctor_names_it(world, faulty):
    world.watch(FILES)

    results = world.json("doctor")["results"]

    assert [result["status"] for result in results if "`faulty`" in result["detail"]] == ["warning"]


def test_an_answer_to_its_finding_outlasts_the_fault(world):
    trigger = world.folder / "break"
    extend(world, sources={"faulty": CHECK.format(declared=WORDED, then=f"assert not os.path.exists('{trigger}')")})
    project = world.watch(samples.ctx())
    world.run("accept", "faulty", cwd=project)

    trigger.touch()
    world.once()
    trigger.unlink()
    world.once()

    assert world.stored("faulty")
    assert world.nudge(project) == ""
