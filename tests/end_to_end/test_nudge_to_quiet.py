"""A real project under the real daemon, reviewed until nothing is left to say."""

import pytest

from support.terminal import Terminal
from support.watched import Watched
from support.world import until

# The labels to press, by preference.
BIG_STEPS = ("yes", "approve", "move all", "all of them", "consolidate", "split", "compact", "run the audit")
DESTINATIONS = ("promote", "note", "tracker")
REPAIRS = ("restore", "move", "use the", "unlink", "verify", "renew", "rebuild", "migrate")
AUDIT_ANSWERS = ("reject", "make it", "tag it", "link")
LAST_RESORTS = ("finish", "not now", "accept")

# For each case, the checks whose findings may have to be accepted because they take a person's own edit.
MAY_REMAIN = {
    "ctx/overgrown": {"too-many-entries"},
    "aria/populated": set(),
    "pyrite/project-kb": {"duplicate-id", "malformed", "broken-link"},
}


@pytest.mark.parametrize("case", MAY_REMAIN)
def test_from_the_nudge_to_a_quiet_project(world, case):
    watched = Watched(world, world.copy(case)).start()
    watched.queues("fusty review")

    terminal = Terminal(world, "review", cwd=watched.project)
    terminal.answer_all((*BIG_STEPS, *DESTINATIONS, *REPAIRS, *AUDIT_ANSWERS, *LAST_RESORTS))

    until(lambda: not world.queued(watched.project))
    watched.agrees()
    left = {finding["check"] for finding in world.stored() if finding["level"] != "info"}
    assert left <= MAY_REMAIN[case]
