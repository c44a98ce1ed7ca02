"""The daemon's pipeline in this process, with a clock that the test moves. The shim is the real one."""

from datetime import UTC, datetime

from fusty.model import Scope
from fusty.operations import answers
from fusty.operations.project_status import current_statuses, lines_named
from fusty.operations.refresh import Refresher
from fusty.projects.known_names import known_names
from fusty.settings.loading import load_config
from fusty.store.state import Answer, State
from fusty.system.locations import Locations
from fusty.watch import housekeeping
from support import samples
from support.world import write


class Clocked:
    def __init__(self, world, project, discovered=False):
        self.world = world
        self.project = project
        self.locations = Locations(world.env)
        self.scope = Scope(project, "discovered" if discovered else "added")
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
        housekeeping.install_shim(self.locations)
        self.restart()

    def restart(self):
        self.refresher = Refresher(self.locations, load_config(self.locations, known_names()), lambda: self.now)

    def round(self):
        self.scan = self.refresher.refresh(self.scope).scan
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
        self.refresher.publish([])
        return said

    def days_heard(self, days):
        heard = []
        for day in range(days):
            if self.hear():
                heard.append(day)
            self.wait(1)
        return heard

    def finding(self, path):
        return next(finding for finding in self.scan.findings if finding.path == path)

    def throttle(self):
        with State(self.locations) as state:
            return state.throttle(str(self.project))

    def answer(self, until):
        statuses = current_statuses(self.refresher, [self.scope])
        answers.record(self.refresher, lines_named(statuses, "too-many-entries"), until=until)

    def pause(self, paused):
        answers.set_pause(self.refresher, Answer("snooze", self.now) if paused else None)

    def housekeep(self):
        housekeeping.housekeep(self.refresher)
