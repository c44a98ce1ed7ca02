"""`consolidate --dry-run`: how well it matches real consolidations, and how it scales."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from measure import FUSTY, Figure, corpus, sandbox


def pairs(case: str, groups: Iterable[Iterable[int]]) -> set[tuple[str, int, int]]:
    return {(case, one, other) for lines in groups for one, other in combinations(sorted(lines), 2)}


def figures() -> Iterator[Figure]:
    real, proposed = set(), set()
    with sandbox() as box:
        for case in sorted((corpus() / "groups").iterdir()):
            (file,) = box.copy(f"groups/{case.name}", case.name).glob(".context/*.md")
            groups = json.loads(box.run([FUSTY, "consolidate", file, "--dry-run", "--format", "json"]))["groups"]
            proposed |= pairs(case.name, ([entry["line"] for entry in group["entries"]] for group in groups))
            real |= pairs(case.name, json.loads((case / "groups.json").read_text()).values())
        f1 = 2 * len(real & proposed) / (len(real) + len(proposed))
        yield Figure("consolidate, pairwise F1", f1, "", 0.39, at_least=True)

        # Each made-up entry joins the halves of two real ones, so that the larger file is not just copies.
        text = (corpus() / "ctx/before-consolidation/.context/LEARNINGS.md").read_text()
        entries, chance = re.split(r"\n## \[[^\]]*\] ", text)[1:], random.Random(0)
        halves = [re.sub("```|<!--", "", entry).partition("\n\n**Lesson") for entry in entries]
        for count in (150, 1500):
            made = (
                f"## [2026-01-01-{n:06}] {chance.choice(halves)[0]}\n\n**Lesson{chance.choice(halves)[2]}\n"
                for n in range(count)
            )
            (box.folder / f"{count}.md").write_text("\n".join(made))
        small, large = box.race(
            *([FUSTY, "consolidate", box.folder / f"{n}.md", "--dry-run"] for n in (150, 1500)), runs=3
        )
        yield Figure("consolidate, 1,500 entries", large, "ms", 15, small, "150 entries")
