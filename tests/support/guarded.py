"""A watched project whose history is kept in this process, with a clock that the test moves."""

import contextlib
import time

from fusty.agents.claude import project_folder_name
from fusty.history.store import History
from fusty.operations.changing import Changer
from fusty.operations.restore_lost import draft_putting_back
from fusty.operations.session import Session
from support.clocked import Clocked
from support.world import write


class Guarded(Clocked):
    def __init__(self, world, files=(), name="app"):
        super().__init__(world, world.add(world.project({"main.py": "", **dict(files)}, name)))
        self.memory = world.home / ".claude/projects" / project_folder_name(self.project) / "memory"
        self.now = time.time()

    def put(self, files, folder=None):
        """Write files, or with None delete them."""
        folder = folder or self.project
        write(folder, {name: text for name, text in files.items() if text is not None})
        for name in (name for name, text in files.items() if text is None):
            (folder / name).unlink()
        return self

    def text(self, name):
        return (self.project / name).read_text()

    def git(self, *arguments):
        return self.world.git(self.project, *arguments)

    def commit(self, files=()):
        self.put(dict(files))
        self.world.commit(self.project)
        return self

    def alarms(self):
        """The alarms that stand once the daemon has looked as often as it wants to."""
        for _ in range(10):
            self.now += 1
            result = self.refresher.refresh(self.scope, even_if_empty=True)
            if not result.tracked.unsure:
                return [finding for finding in result.scan.findings if finding.check == "knowledge-lost"]
        raise AssertionError("the daemon never made up its mind")

    def watch(self):
        assert self.alarms() == []
        return self

    def restore(self, *ids):
        """Do what `fusty restore --lost --yes` does."""
        session = Session(self.locations, on_warning=print, progress=lambda *_: contextlib.nullcontext(lambda: None))
        session.refresher = self.refresher
        changer = Changer(session)
        plan = draft_putting_back(changer, [self.scope], ids).plan()
        if plan.writes:
            self.now += 1
            changer.execute(plan)
        return self

    def accept(self, alarm):
        with History(self.locations) as history:
            history.accept(alarm.id)

    def versions(self):
        """Every version in the history, with its bytes."""
        with History(self.locations) as history:
            return [(version, history.bytes_of(version)) for version in history.versions_since(0)]
