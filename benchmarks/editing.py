"""What 1,000 small edits to a real file of 100 KB add to the history, and whether the last cost more than the first."""

import random
import re
import statistics
import time
from collections.abc import Iterator
from itertools import cycle

from fusty.history.store import History
from fusty.model import Scope
from fusty.operations.refresh import Refresher
from fusty.projects.known_names import known_names
from fusty.settings.loading import parse_config
from fusty.system.locations import Locations
from measure import Figure, Sandbox, corpus, sandbox

LOG = "groups/learnings-2026-07-16/.context/LEARNINGS.md"
EDITS = 1000
TIMED_EDITS = 100
SECONDS_BETWEEN_EDITS = 30
WORDS_REWORDED = 3
WORDS_ADDED = 15
PROSE = re.compile(r"[\w*].{40}")
# Comparing the entries with one another would be most of the time, and hide a slowing of the history.
SETTINGS = b'checks.overlapping-entries = "off"'
MOST_MEGABYTES = 10
MOST_SLOWING = 1.5


class EditedLog:
    """A watched log of lessons, whose every edit the real refresher reads as a version of its own."""

    def __init__(self, box: Sandbox) -> None:
        self._locations = Locations(box.env)
        self._file = box.folder / "app/LEARNINGS.md"
        self._file.parent.mkdir()
        self._file.write_bytes((corpus() / LOG).read_bytes())
        self._scope = Scope(self._file.parent, "added")
        self._random = random.Random(1)
        self._words = [word for word in self._file.read_text().split() if word.isalpha()]
        self._kinds = cycle(("reword", "delete", "add"))
        self._now = time.time()
        config = parse_config(SETTINGS, self._locations, known_names())
        self._refresher = Refresher(self._locations, config, lambda: self._now)
        self._refresher.refresh(self._scope)

    def edit(self) -> float:
        """Reword, delete or add one line, anywhere. Return the processor time of the refresh, in ms."""
        lines = self._file.read_text().split("\n")
        place = self._random.choice([index for index, line in enumerate(lines) if PROSE.match(line)])
        match next(self._kinds):
            case "reword":
                lines[place] = f"{lines[place].rpartition(' ')[0]} {self._new_words(WORDS_REWORDED)}"
            case "delete":
                del lines[place]
            case "add":
                lines.insert(place, self._new_words(WORDS_ADDED))
        self._file.write_text("\n".join(lines))
        self._now += SECONDS_BETWEEN_EDITS
        start = time.process_time()
        self._refresher.refresh(self._scope)
        return (time.process_time() - start) * 1000

    def _new_words(self, count: int) -> str:
        return " ".join(self._random.sample(self._words, count))

    def history_megabytes(self) -> float:
        """Return the size of the history on disk, with any journal."""
        database = History.path(self._locations)
        return sum(file.stat().st_size for file in database.parent.glob(f"{database.name}*")) / 1e6

    def versions_kept(self) -> int:
        """Return how many different versions the history can give back."""
        with History(self._locations) as history:
            return len({history.bytes_of(version) for version in history.versions_since(0)} - {None})


def figures() -> Iterator[Figure]:
    """The last edits take turns with the first edits of a second history, so that load hits both alike."""
    with sandbox() as box, sandbox() as other_box:
        log = EditedLog(box)
        size_before = log.history_megabytes()
        for _ in range(EDITS - TIMED_EDITS):
            log.edit()
        fresh_log = EditedLog(other_box)
        first = []
        last = []
        for _ in range(TIMED_EDITS):
            first.append(fresh_log.edit())
            last.append(log.edit())
        if log.versions_kept() != EDITS + 1:
            raise RuntimeError(f"the history has {log.versions_kept()} versions after {EDITS} edits")
        yield Figure(
            "1,000 edits to 100 KB: history added", log.history_megabytes() - size_before, "MB", MOST_MEGABYTES
        )
        baseline = statistics.median(first)
        yield Figure(
            "each of the last 100 edits", statistics.median(last), "ms", MOST_SLOWING, baseline, "the first 100"
        )
