"""The daemon's pipeline in this process, with a clock that the test moves. The shim is the real one."""

from datetime import UTC, datetime

from fusty.model import Scope
from fusty.operations import standing
from fusty.operations.refresh import Rounds
from fusty.settings.layers import load_config
from fusty.store.state import Answer, State
from fusty.system.locations import Places
from fusty.watch import housekeeping
from support import samples
from support.world import write


class Clocked:
    def __init__(self, world, project, discovered=False):
        self.world, self.project, self.places = world, project, Places(world.env)
        self.scope = Scope(project, "discovered" if discovered else "added")
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
        housekeeping.install_shim(self.places)
        self.restart()

    def restart(self):
        self.rounds = Rounds(self.places, load_config(self.places), lambda: self.now)

    def round(self):
        self.scan = self.rounds.refresh(self.scope).scan
        return self.scan.findings

    def wait(self, days):
        self.now += days * 86400
        return self

    def learnings(self, count):
        write(self.project, {".context/LEARNINGS.md": samples.ctx_file(count)})
        return self

    def hear(self):
        self.round()
        said = self.world.nudge(self.project)
        self.rounds.publish([])
        return said

    def days_heard(self, days):
        heard = []
        for day in range(days):
            heard += [day] * bool(self.hear())
            self.wait(1)
        return heard

    def finding(self, path):
        return next(finding for finding in self.scan.findings if finding.path == path)

    def family(self):
        with State(self.places) as state:
            return state.family(str(self.project))

    def answer(self, until):
        (item,) = standing.of(self.rounds, [self.scope])
        standing.answer(self.rounds, [(item, line) for line in item.named("too-many-entries")], until)

    def pause(self, paused):
        standing.set_pause(self.rounds, Answer("snooze", self.now) if paused else None)

    def housekeep(self):
        housekeeping.housekeep(self.rounds)
