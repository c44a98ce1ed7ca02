"""A project under the real daemon, and what must hold after any fault."""

import pytest

from support import needs, samples
from support.world import append, until

TICKS = "daemon.tick_seconds = 0.3\n"
NO_WATCHES = "daemon.max_watches = 0\n"

# A test with one of these marks takes `budget`, a line of settings, and runs for a project in use and a dormant one.
_IN_USE = pytest.param("", id="in use")
_DORMANT = pytest.param(NO_WATCHES, id="dormant")
also_dormant = pytest.mark.parametrize("budget", [_IN_USE, _DORMANT])
also_dormant_if_long = (
    also_dormant if needs.ORIGINAL_ENVIRONMENT.get("FUSTY_LONG") else pytest.mark.parametrize("budget", [_IN_USE])
)


class Watched:
    def __init__(self, world, project, settings=TICKS, budget=""):
        if budget and "tick_seconds" not in settings:
            settings += TICKS  # nothing else looks at a dormant project
        world.settings(settings + budget)
        self.world = world
        self.project = world.add(project)
        self.learnings = project / ".context/LEARNINGS.md"
        self._added = 1000

    def start(self, **options):
        self.daemon = self.world.daemon(**options)
        until(lambda: any(self.world.seen_inside(self.world.state).glob("summary/*")), "the first scan")
        return self

    def add(self, count):
        append(self.learnings, "".join(samples.ctx_entry(self._added + number) for number in range(count)))
        self._added += count

    def queues(self, text):
        until(lambda: text in self.world.queued(self.project), f"a nudge with {text!r}")

    def hears(self):
        """The next nudge. A prompt that comes while the daemon replaces one gets nothing, so this prompts again."""
        return until(lambda: self.world.nudge(self.project), "a nudge to be printed")

    def agrees(self):
        """The daemon's findings become those of a fresh check, which also means that no loss alarm stands."""

        def key(findings):
            return sorted((finding["id"], finding["message"]) for finding in findings)

        world = self.world
        until(lambda: key(world.stored()) == key(world.json("check", self.project)["findings"]), "the daemon to agree")

    def recovers(self):
        """It still sees an edit, says so exactly once, and agrees with a fresh check."""
        (root,) = (root for root in self.world.check(self.project)["roots"] if root["format"] == "ctx")
        count = max(root["counts"]["learnings"] + 1, 31)
        self.add(count - root["counts"]["learnings"])
        self.queues(f"LEARNINGS.md has {count} entries")
        self.agrees()
        said = self.hears()
        assert "lost" not in said.lower()
        assert f"has {count} entries" in said
        self.add(1)
        self.agrees()
        assert not self.world.hook(self.project)
