"""An ARIA folder that is audited from one of its projects."""

import json

from support import samples
from support.world import write

TODAY = ("--today", "2026-12-25")


class Audit:
    def __init__(self, world):
        self.world, self.project = world, world.project({"CLAUDE.md": "x\n", "docs/ROADMAP.md": "# Roadmap\n"}, "demo")
        files = (
            samples.aria(3, "2026-09-10")
            | samples.idea("warm cache job")
            | samples.idea("warm cache metrics", "2026-12-24")
        )
        self.folder = world.project(
            files | {"guides/notes.md": samples.aria_note("Notes", "note, style")}, "Elsewhere/knowledge"
        )
        settings = "projects_enabled: true\nprojects_list: demo:../demo,p:p,q:q\nticketing_plugins: demo:ticket\n"
        write(world.home, samples.aria_settings(self.folder, settings))

    def sheet(self, *options):
        sheet = self.world.json("audit", *TODAY, *options, cwd=self.project)
        self.plan = sheet["plan"]
        return {section["key"]: section["items"] for section in sheet["sections"]}

    def apply(self, *items, expect=0, **more):
        plan = json.dumps({"items": items, **more})
        return self.world.run("apply", "-", "--yes", *TODAY, cwd=self.project, input=plan, expect=expect).stderr

    def read(self, pattern):
        (path,) = self.folder.glob(pattern)
        return path.read_text()
