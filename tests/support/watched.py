"""A project under the real daemon, and what must hold after any fault."""

from support import samples
from support.world import append, until


class Watched:
    def __init__(self, world, project, settings="daemon.tick_seconds = 0.3\n"):
        world.settings(settings)
        self.world = world
        self.project = world.add(project)
        self.learnings = project / ".context/LEARNINGS.md"
        self._added = 1000

    def start(self, **options):
        self.daemon = self.world.daemon(**options)
        until(lambda: (self.world.seen_inside(self.world.state / "summary")).exists(), "the first scan")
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
