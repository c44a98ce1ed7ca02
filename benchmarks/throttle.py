"""How often fusty speaks over one real project's 89 working days, through the real pipeline and shim."""

import csv
from collections.abc import Iterator
from datetime import datetime

from fusty.model import Scope
from fusty.operations.refresh import Refresher
from fusty.projects.known_names import known_names
from fusty.settings.loading import parse_config
from fusty.system.locations import Locations
from fusty.watch.housekeeping import install_shim
from measure import Figure, corpus, sandbox


def nudges(settings: str) -> int:
    with sandbox() as box, open(corpus() / "ctx/timeline.csv") as timeline:
        project, locations, now, heard = box.copy("ctx/fresh", "app"), Locations(box.env), 0.0, 0
        # The timeline has only counts, so the made-up entries must not be missed when they go.
        refresher = Refresher(
            locations,
            parse_config(f"backups.enabled = false\n{settings}".encode(), locations, known_names()),
            lambda: now,
        )
        install_shim(locations)
        for day in csv.DictReader(timeline):
            now = datetime.fromisoformat(f"{day['date']}T12:00").timestamp()
            for name, column in (
                ("DECISIONS", "decisions"),
                ("LEARNINGS", "learnings"),
                ("CONVENTIONS", "convention_lines"),
            ):
                line = "rule\n" if name == "CONVENTIONS" else "## [2026-01-01] Entry\n"
                (project / f".context/{name}.md").write_text(line * int(day[column]))
            refresher.refresh(Scope(project, "added"))
            heard += bool(box.run([locations.shim, "plain", "prompt"], project))
        return heard


def figures() -> Iterator[Figure]:
    yield Figure("nudges in 89 working days", nudges(""), "", 25)
    yield Figure("the same with repeat_days = [1]", nudges("repeat_days = [1]"), "")
