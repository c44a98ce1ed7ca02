"""From one edit until its nudge is queued, in a root of 10,000 entries."""

import statistics
import time
from collections.abc import Iterator

from fusty.settings.schema import DaemonSettings
from measure import FUSTY, Figure, sandbox, wait_until


def figures() -> Iterator[Figure]:
    with sandbox() as box:
        kb, waits = box.large_kb(10_000), []
        (cold,) = box.race([FUSTY, "check", kb], runs=3, before=box.clear_cache)
        box.run([FUSTY, "add", kb])
        with box.daemon() as daemon:
            box.settled(daemon)
            for number, note in enumerate(sorted(kb.glob("0/adrs/*.md")) + sorted(kb.glob("1/adrs/*.md"))):
                before = box.queued(kb)
                with open(note, "a") as file:
                    file.write(f"\n[[nowhere-{number}]]\n")
                start = time.perf_counter()
                if wait_until(lambda before=before: box.queued(kb) not in (before, []), 3):
                    waits.append((time.perf_counter() - start) * 1000)
                time.sleep(0.3)
        if len(waits) < 40:  # a link in a superseded record is rightly not reported
            raise RuntimeError(f"only {len(waits)} edits changed the nudge")
        allowed = DaemonSettings().debounce_seconds * 1000 + cold / 10
        p95 = statistics.quantiles(waits, n=20)[-1]
        yield Figure("edit to nudge, 10,000 entries, p95", p95, "ms", 1, allowed, "debounce + cold check / 10")
