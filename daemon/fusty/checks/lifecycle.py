"""Entries that have served their purpose. Age alone never makes one a candidate."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import check
from fusty.evidence.ages import HISTORICAL_TYPES
from fusty.evidence.snapshot import Snapshot
from fusty.formats.notes import CLOSED, DONE
from fusty.model import Entry, Finding, Level
from fusty.settings.schema import Settings
from fusty.text.dates import months_before
from fusty.text.words import plural, stem_set

_FORMATS = ("pyrite", "markdown")
_DESIGNS = ("design", "design_doc")
_DECISIONS = ("adr", "decision")
_ARCHIVE = "Archive it: `fusty compact`."


def _active(snapshot: Snapshot) -> list[Entry]:
    entries = (document.entries[0] for document in snapshot.parsed.documents)
    return [entry for entry in entries if entry.lifecycle == "active" and entry.type and not entry.doubtful]


def _open_referrers(snapshot: Snapshot, entry: Entry) -> list[Entry]:
    sources = (source.entries[0] for source, _ in snapshot.graph.inbound.get(entry.path, ()))
    return [source for source in sources if source.lifecycle == "active" and source.status not in CLOSED]


def _in_force(entry: Entry) -> bool:
    undecided = ("proposed", "draft", "candidate")
    return entry.type in _DECISIONS and entry.lifecycle == "active" and entry.status not in (*CLOSED, *undecided)


def _shared_words(one: Entry, other: Entry) -> int:
    first, second = (stem_set(" ".join((entry.title, *entry.tags))) for entry in (one, other))
    return len((first & second) - {"design", "adr", "architectur", "decis"})


def _sole_decision(snapshot: Snapshot, design: Entry) -> Entry | None:
    """The ADR on the same topic, if the design links to nothing but ADRs."""
    targets = [target.entries[0] for target, _ in snapshot.graph.outbound.get(design.path, ())]
    if all(target.type in _DECISIONS for target in targets):
        return next((target for target in targets if _in_force(target) and _shared_words(design, target)), None)
    return None


def _replacement(snapshot: Snapshot, design: Entry) -> Entry | None:
    for source, link in snapshot.graph.inbound.get(design.path, ()):
        decision = source.entries[0]
        if _in_force(decision) and (
            link.relation in ("supersedes", "replaces") or len(stem_set(design.title) & stem_set(decision.title)) >= 2
        ):
            return decision
    return _sole_decision(snapshot, design)


@check("archive-candidate", Level.INFO, *_FORMATS, remedy=_ARCHIVE, rolled=True)
def archive_candidate(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    rules, inbound = settings.compact, snapshot.graph.inbound
    by_age = snapshot.root.format == "pyrite" and rules.unlinked_months > 0
    cutoff = months_before(today, rules.unlinked_months) if by_age else date.min
    # The limit is the count at which these become worth a nudge, unless the person has set their level.
    limit = None if "archive-candidate" in settings.checks else settings.limits.archive_candidates
    for entry in _active(snapshot):
        linked, evidence = entry.path in inbound, ""
        if entry.status in DONE and entry.type not in (*_DESIGNS, *HISTORICAL_TYPES):
            if not rules.done_items or (linked and _open_referrers(snapshot, entry)):
                continue
            reason = "is done, and no open entry links to it"
        elif entry.type in _DESIGNS and rules.replaced_designs and (decision := _replacement(snapshot, entry)):
            reason, evidence = f'was replaced by the ADR "{decision.title}"', decision.path
        elif linked or entry.type in HISTORICAL_TYPES or entry.type == "collection":
            continue
        elif entry.type == "note" and entry.importance is not None and entry.importance <= rules.note_importance:
            reason = f"is a note of importance {entry.importance:g} that nothing links to"
        elif (day := snapshot.ages[entry.path].day) and day < cutoff:
            reason = f"has no link to it and is unchanged for over {rules.unlinked_months} months"
            evidence = f"{day}, from {snapshot.ages[entry.path].source}"
        else:
            continue
        yield Finding(entry.path, 1, f'"{entry.title}" {reason}.', None, limit, "", evidence)


@check(
    "superseded-design", Level.INFO, *_FORMATS, remedy="Mark it: `fusty archive PATH --superseded-by ADR`.", rolled=True
)
def superseded_design(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for entry in _active(snapshot):
        if entry.type in _DESIGNS and (decision := _sole_decision(snapshot, entry)):
            message = f'The design "{entry.title}" links only to ADRs, and "{decision.title}" covers its topic.'
            yield Finding(entry.path, 1, message, evidence=decision.path)


@check("orphan", Level.INFO, *_FORMATS, remedy="Link to it, or archive it: `fusty archive PATH`.", rolled=True)
def orphan(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    most = settings.compact.note_importance
    for document in snapshot.parsed.documents:
        entry = document.entries[0]
        if entry.importance is None or entry.importance > most or entry.path in snapshot.graph.inbound:
            continue
        if entry.lifecycle == "active" and not entry.doubtful and entry.type not in HISTORICAL_TYPES:
            message = f'Nothing links to "{entry.title}", and its importance is {entry.importance:g}.'
            yield Finding(entry.path, 1, message, setting="compact.note_importance")


@check("done-but-referenced", Level.INFO, *_FORMATS, remedy="See whether those entries need updating.", rolled=True)
def done_but_referenced(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for entry in _active(snapshot):
        if entry.status not in DONE or entry.path not in snapshot.graph.inbound or entry.type in _DESIGNS:
            continue
        if paths := sorted({e.path for e in _open_referrers(snapshot, entry) if e.type not in HISTORICAL_TYPES}):
            message = f'"{entry.title}" is done, yet still linked from {plural(len(paths), "open entry")}.'
            yield Finding(entry.path, 1, message, len(paths), evidence=", ".join(paths[:3]))
