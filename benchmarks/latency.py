"""From one edit until its nudge is queued, in a root of 10,000 entries."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from fusty.settings.schema import DaemonSettings
from measure import FUSTY, Figure, Sandbox, sandbox, wait_until

ENTRIES = 10_000
EDITS = 50
PATIENCE_SECONDS = 120
SECONDS_BETWEEN_EDITS = 0.3


def wait_for_nudge(box: Sandbox, project: Path, file: Path, text: str) -> float:
    """Add text to a file, and return the ms until a new nudge is queued. If none comes, that is an error."""
    before = box.queued(project)
    start = time.perf_counter()
    with open(file, "a") as stream:
        stream.write(text)
    if not wait_until(lambda: box.queued(project) not in (before, []), PATIENCE_SECONDS):
        raise RuntimeError(f"an edit to {file} did not change the nudge")
    waited = time.perf_counter() - start
    time.sleep(SECONDS_BETWEEN_EDITS)
    return waited * 1000


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        kb = box.large_kb(ENTRIES)
        # A broken link in a rejected record is rightly not reported.
        records = [path for path in sorted(kb.glob("*/adrs/*.md")) if "\nstatus: accepted" in path.read_text()]
        (cold,) = box.race([FUSTY, "check", kb], runs=3, before=box.clear_cache)
        box.run([FUSTY, "add", kb])
        with box.daemon() as daemon:
            box.settled(daemon)
            waits = [wait_for_nudge(box, kb, records[number], f"\n[[nowhere-{number}]]\n") for number in range(EDITS)]
    allowed = DaemonSettings().debounce_seconds * 1000 + cold / 10
    p95 = statistics.quantiles(waits, n=20)[-1]
    yield Figure(f"edit to nudge, {ENTRIES:,} entries, p95", p95, "ms", 1, allowed, "debounce + cold check / 10")
    yield Figure(f"the slowest of those {EDITS} edits", max(waits), "ms")
