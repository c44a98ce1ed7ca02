"""`consolidate --dry-run`: how well it matches real consolidations, and how it scales."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from fusty.evidence.similarity import Tuning, overlapping
from fusty.formats.ctx.parsing import parse_entries
from measure import FUSTY, Figure, corpus, sandbox

TUNINGS = [
    Tuning(title_weight=weight, same_day_bonus=bonus, least_similarity_in_a_group=cut)
    for weight, bonus, cut in product((1, 2, 3), (0, 0.03, 0.06), (0.1, 0.11, 0.12, 0.13, 0.14, 0.16, 0.18))
]
Pair = tuple[str, int, int]  # a case's name, and the first lines of two of its entries


@dataclass(frozen=True)
class Score:
    """The pairs of entries that were offered in one group, against those that were really merged."""

    offered: set[Pair]
    real: set[Pair]

    @property
    def precision(self) -> float:
        return len(self.offered & self.real) / max(len(self.offered), 1)

    @property
    def recall(self) -> float:
        return len(self.offered & self.real) / len(self.real)

    def f(self, beta: float) -> float:
        """Return the F-score, in which recall counts `beta` times as much as precision."""
        return (1 + beta**2) * len(self.offered & self.real) / (beta**2 * len(self.real) + len(self.offered))


def pairs(case: Path, groups: Iterable[Iterable[int]]) -> set[Pair]:
    return {(case.name, one, other) for lines in groups for one, other in combinations(sorted(lines), 2)}


def date_of(case_name: str) -> str:
    return case_name.partition("-")[2]


def on_dates(found: set[Pair], dates: set[str]) -> set[Pair]:
    return {pair for pair in found if date_of(pair[0]) in dates}


def offered_with(tuning: Tuning, cases: list[Path]) -> set[Pair]:
    offered = set()
    for case in cases:
        (file,) = case.glob(".context/*.md")
        text = file.read_text()
        groups = overlapping(parse_entries(file.name, text).entries, text.split("\n"), tuning)
        offered |= pairs(case, ([entry.line for entry in group.entries] for group in groups))
    return offered


def held_out(offers: dict[Tuning, set[Pair]], real: set[Pair], beta: float) -> Score:
    """Score each date's files with the tuning that has the best F-score, for this beta, on the other dates."""
    dates = {date_of(case_name) for case_name, _, _ in real}
    offered = set()
    for date in dates:
        others = dates - {date}
        scores = {tuning: Score(on_dates(offers[tuning], others), on_dates(real, others)).f(beta) for tuning in offers}
        best = max(scores, key=scores.__getitem__)
        offered |= on_dates(offers[best], {date})
    return Score(offered, real)


def score_figures(name: str, score: Score, target: float | None = None) -> Iterator[Figure]:
    yield Figure(f"{name}, pairwise F1", score.f(1), "", target, at_least=True)
    yield Figure(f"{name}, precision", score.precision, "")
    yield Figure(f"{name}, recall", score.recall, "")


def accuracy() -> Iterator[Figure]:
    """Yield the scores on dates that the tuning has not seen, and then those of the command as it ships."""
    cases = sorted((corpus() / "groups").iterdir())
    real = {pair for case in cases for pair in pairs(case, json.loads((case / "groups.json").read_text()).values())}
    offers = {tuning: offered_with(tuning, cases) for tuning in TUNINGS}
    yield from score_figures("held out, tuned for F1", held_out(offers, real, beta=1), target=0.35)
    yield from score_figures("held out, tuned for precision", held_out(offers, real, beta=0.5))

    shipped = set()
    with sandbox() as box:
        for case in cases:
            (file,) = box.copy(f"groups/{case.name}", case.name).glob(".context/*.md")
            groups = json.loads(box.run([FUSTY, "consolidate", file, "--dry-run", "--format", "json"]))["groups"]
            shipped |= pairs(case, ([entry["line"] for entry in group["entries"]] for group in groups))
    # Its settings were chosen on these very files, so it has no target.
    yield from score_figures("consolidate as shipped", Score(shipped, real))


def figures() -> Iterator[Figure]:
    yield from accuracy()
    with sandbox() as box:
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
