"""Gathering each root's size and age, for the report."""

from bisect import bisect_right
from collections import Counter, defaultdict
from datetime import date

from fusty.agents import AGENTS
from fusty.evidence.snapshot import Snapshot
from fusty.report.context import Namer
from fusty.report.growth import series_of
from fusty.report.html import view
from fusty.report.html.charts import Amount, Stack, bar_chart, line_chart
from fusty.report.terminal import counts_text

_AGE_BANDS = (
    view.AgeBand("under a month", "age0"),
    view.AgeBand("1–3 months", "age1"),
    view.AgeBand("3–6 months", "age2"),
    view.AgeBand("6–12 months", "age3"),
    view.AgeBand("over a year", "age4"),
    view.AgeBand("unknown", "age5"),
)
_UNKNOWN_AGE = _AGE_BANDS[-1]
_DAYS_BETWEEN_BANDS = (30, 90, 182, 365)
_MOST_TYPES = 10


def root_part(snapshot: Snapshot, recorded: dict[str, dict[str, int]], today: date, name: Namer) -> view.RootPart:
    """Return a root's charts. `recorded` has the daemon's counts, by day."""
    root = snapshot.root
    place = name(root.location)
    details = [counts_text(snapshot.parsed.counts)]
    if snapshot.parsed.loading.agents:
        is_memory = any(agent.memory and agent.memory.root_variant == root.variant for agent in AGENTS.values())
        title = "Memory" if is_memory else "Instructions"
        if place != ".":
            details.append(place)
    else:
        title = root.location.name if place == "." else place
        details.append(f"{root.format} format")
    return view.RootPart(
        title=title,
        details=details,
        growth=[line_chart(series) for series in series_of(snapshot, recorded, today)],
        ages=_ages_chart(snapshot, today),
    )


def _ages_chart(snapshot: Snapshot, today: date) -> view.AgesChart | None:
    """Return the chart of the commonest types of entry, or None if the root has no active entries."""
    by_type: defaultdict[str, Counter[view.AgeBand]] = defaultdict(Counter)
    retired = 0
    for document in snapshot.parsed.documents:
        for entry in document.entries:
            if entry.lifecycle == "active":
                type_name = entry.type.replace("_", " ") or "note"
                age = snapshot.ages.of_entry(document, entry)
                by_type[type_name][_age_band(age.day, today)] += 1
            else:
                retired += 1
    if not by_type:
        return None
    ranked = sorted(by_type, key=lambda type_name: -by_type[type_name].total())
    commonest = ranked[:_MOST_TYPES]
    bands_in_use = {band for type_name in commonest for band in by_type[type_name]}
    return view.AgesChart(
        bars=bar_chart([_ages_stack(type_name, by_type[type_name]) for type_name in commonest]),
        legend=[band for band in _AGE_BANDS if band in bands_in_use],
        retired=retired,
        of_rarer_types=sum(by_type[type_name].total() for type_name in ranked[_MOST_TYPES:]),
    )


def _age_band(day: date | None, today: date) -> view.AgeBand:
    if day is None:
        return _UNKNOWN_AGE
    return _AGE_BANDS[bisect_right(_DAYS_BETWEEN_BANDS, (today - day).days)]


def _ages_stack(type_name: str, counts: Counter[view.AgeBand]) -> Stack:
    amounts = [Amount(size=counts[band], label=band.label, css_class=band.css_class) for band in _AGE_BANDS]
    return Stack(label=type_name, amounts=amounts, total=f"{counts.total():,}")
