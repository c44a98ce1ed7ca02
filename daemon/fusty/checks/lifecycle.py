"""`archive-candidate`, `superseded-design`, `orphan` and `done-but-referenced`: notes that have served their purpose.

Age alone never makes one a candidate.
"""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.checks.remedies import as_argument
from fusty.evidence.ages import HISTORICAL_TYPES, freshness_matters
from fusty.evidence.snapshot import Snapshot
from fusty.formats.editor import SpentEntry
from fusty.formats.shared.notes import CLOSED, DONE
from fusty.model import Document, Entry, Level, SpentRule, Tool
from fusty.settings.schema import Compact, Settings
from fusty.text.dates import months_before
from fusty.text.words import plural, stem_set

_DESIGNS = ("design", "design_doc")
# Such an entry is read because of what it describes, whatever its status and whether or not anything links to it.
_REFERENCE_TYPES = ("component", "standard", "runbook")
_DECISIONS = ("adr", "decision")
_NOT_IN_FORCE = CLOSED | {"proposed", "draft", "candidate"}
_STEMS_IN_ANY_DESIGN = {"design", "adr", "architectur", "decis"}
_WORDS_FOR_ONE_TOPIC = 2
_REFERRERS_NAMED = 3
# In a root of this size, with less than this share of its notes linked to, people do not find notes by links.
_NOTES_TO_SHOW_A_HABIT = 10
_LEAST_SHARE_LINKED = 0.1


class _Reason(Struct, frozen=True):
    """Why a note is spent, as the end of a sentence about it."""

    rule: SpentRule
    text: str
    evidence: str = ""


@check(
    "archive-candidate",
    Level.INFO,
    remedy="Archive it: `fusty compact`.",
    nudge=Sentence("An entry could be archived.", "$size entries could be archived."),
    tags=Tag.PER_ENTRY | Tag.NUDGES_AT_LIMIT | Tag.FINDS_SPENT,
    tools=[Tool.COMPACT],
)
def archive_candidate(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[SpentEntry]]:
    """Find notes that are done, replaced, or of no use to any other."""
    rules = settings.compact
    goes_by_age = snapshot.traits.archives_unlinked and rules.unlinked_months > 0
    unchanged_since = months_before(today, rules.unlinked_months) if goes_by_age else None
    # The limit is the count at which these become worth a nudge, unless the person has set their level.
    limit = None if "archive-candidate" in settings.checks else settings.limits.archive_candidates
    goes_by_links = _links_are_usual(snapshot)
    for document in _typed_notes(snapshot):
        entry = document.entries[0]
        if entry.type in HISTORICAL_TYPES or entry.type in _REFERENCE_TYPES:
            continue
        reason = _why_finished(snapshot, entry, rules)
        if not reason and goes_by_links and _is_left_aside(snapshot, document, settings):
            reason = _why_unlinked_is_spent(snapshot, document, rules, unchanged_since)
        if reason:
            yield Hit(
                path=entry.path,
                line=1,
                message=f'"{entry.title}" {reason.text}.',
                limit=limit,
                evidence=reason.evidence,
                subject=SpentEntry(snapshot.ref(document, entry), reason.text, reason.rule),
            )


def _why_finished(snapshot: Snapshot, entry: Entry, rules: Compact) -> _Reason | None:
    """Return why a design or an item of work is over, if it is."""
    if entry.type in _DESIGNS:
        if rules.replaced_designs and (decision := _replacing_decision(snapshot, entry)):
            return _Reason(SpentRule.REPLACED_DESIGN, f'was replaced by the ADR "{decision.title}"', decision.path)
    elif entry.status in DONE and rules.done_items and not _open_referrers(snapshot, entry):
        return _Reason(SpentRule.DONE, "is done, and no open entry links to it")
    return None


def _links_are_usual(snapshot: Snapshot) -> bool:
    """Whether enough of a root's notes are linked to for the lack of a link to say something."""
    notes = list(_active_notes(snapshot))
    if len(notes) < _NOTES_TO_SHOW_A_HABIT:
        return True
    linked = sum(snapshot.graph.is_linked(note.path) for note in notes)
    return linked >= _LEAST_SHARE_LINKED * len(notes)


def _is_left_aside(snapshot: Snapshot, document: Document, settings: Settings) -> bool:
    """Whether nothing links to a note that neither describes the present nor is still open."""
    entry = document.entries[0]
    is_open = bool(entry.status) and entry.status not in CLOSED
    has_a_rule_of_its_own = entry.status in DONE and entry.type not in _DESIGNS
    if is_open or has_a_rule_of_its_own or entry.type == "collection" or freshness_matters(document, settings):
        return False
    return not snapshot.graph.is_linked(entry.path)


def _why_unlinked_is_spent(
    snapshot: Snapshot, document: Document, rules: Compact, unchanged_since: date | None
) -> _Reason | None:
    entry = document.entries[0]
    if entry.type == "note" and entry.importance is not None and entry.importance <= rules.note_importance:
        return _Reason(SpentRule.MINOR_NOTE, f"is a note of importance {entry.importance:g} that nothing links to")
    if unchanged_since is None:
        return None
    age = snapshot.age_of(document)
    if age.day and age.day < unchanged_since:
        text = f"has no link to it and is unchanged for over {rules.unlinked_months} months"
        return _Reason(SpentRule.UNLINKED, text, age.evidence)
    return None


@check(
    "superseded-design",
    Level.INFO,
    remedy="Mark it: `fusty archive PATH --superseded-by ADR`.",
    nudge=Sentence("A design seems to be superseded.", "$size designs seem to be superseded."),
    tags=Tag.PER_ENTRY,
    tools=[Tool.ARCHIVE],
)
def superseded_design(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find designs that link only to decisions, one of which covers their topic."""
    for document in _typed_notes(snapshot):
        entry = document.entries[0]
        if entry.type in _DESIGNS and (decision := _covering_decision(snapshot, entry)):
            message = f'The design "{entry.title}" links only to ADRs, and "{decision.title}" covers its topic.'
            remedy = f"Mark it: `fusty archive PATH --superseded-by {as_argument(snapshot.root, decision.path)}`."
            yield Hit(path=entry.path, line=1, message=message, evidence=decision.path, remedy=remedy)


@check(
    "orphan",
    Level.INFO,
    remedy="Link to it, or archive it: `fusty archive PATH`.",
    nudge=Sentence("A minor entry has no link to it.", "$size minor entries have no link to them."),
    tags=Tag.PER_ENTRY,
    tools=[Tool.ARCHIVE],
)
def orphan(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find notes of low importance that nothing links to."""
    if not _links_are_usual(snapshot):
        return
    for document in _active_notes(snapshot):
        entry = document.entries[0]
        is_minor = entry.importance is not None and entry.importance <= settings.compact.note_importance
        if is_minor and entry.type not in HISTORICAL_TYPES and not snapshot.graph.is_linked(entry.path):
            message = f'Nothing links to "{entry.title}", and its importance is {entry.importance:g}.'
            yield Hit(path=entry.path, line=1, message=message, setting="compact.note_importance")


@check(
    "done-but-referenced",
    Level.INFO,
    remedy="See whether those entries need updating.",
    nudge=Sentence("Open entries link to a finished item.", "Open entries link to $size finished items."),
    tags=Tag.PER_ENTRY,
    tools=[Tool.ARCHIVE],
)
def done_but_referenced(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find finished items that open entries about the present still link to."""
    for document in _typed_notes(snapshot):
        entry = document.entries[0]
        if entry.status not in DONE or entry.type in _DESIGNS:
            continue
        referrers = _open_referrers(snapshot, entry)
        paths = sorted({referrer.path for referrer in referrers if referrer.type not in HISTORICAL_TYPES})
        if paths:
            message = f'"{entry.title}" is done, yet still linked from {plural(len(paths), "open entry")}.'
            evidence = ", ".join(paths[:_REFERRERS_NAMED])
            yield Hit(path=entry.path, line=1, message=message, value=len(paths), evidence=evidence)


def _active_notes(snapshot: Snapshot) -> Iterator[Document]:
    """Return the notes that are in force and whose fields could all be read, in a format that has a lifecycle."""
    if not snapshot.traits.has_lifecycle:
        return
    for document in snapshot.parsed.documents:
        entry = document.entries[0]
        if entry.lifecycle == "active" and not entry.doubtful:
            yield document


def _typed_notes(snapshot: Snapshot) -> list[Document]:
    return [document for document in _active_notes(snapshot) if document.entries[0].type]


def _open_referrers(snapshot: Snapshot, entry: Entry) -> list[Entry]:
    sources = (edge.source.entries[0] for edge in snapshot.graph.inbound.get(entry.path, ()))
    return [source for source in sources if source.lifecycle == "active" and source.status not in CLOSED]


def _is_decision_in_force(entry: Entry) -> bool:
    return entry.type in _DECISIONS and entry.lifecycle == "active" and entry.status not in _NOT_IN_FORCE


def _replacing_decision(snapshot: Snapshot, design: Entry) -> Entry | None:
    """Return a decision that says it replaces a design, or that links to it or covers it and has its topic."""
    for edge in snapshot.graph.inbound.get(design.path, ()):
        decision = edge.source.entries[0]
        if not _is_decision_in_force(decision):
            continue
        shared = stem_set(design.title) & stem_set(decision.title)
        if edge.link.relation in ("supersedes", "replaces") or len(shared) >= _WORDS_FOR_ONE_TOPIC:
            return decision
    return _covering_decision(snapshot, design)


def _covering_decision(snapshot: Snapshot, design: Entry) -> Entry | None:
    """Return the decision on a design's topic, if the design links to nothing but decisions."""
    targets = [edge.target.entries[0] for edge in snapshot.graph.outbound.get(design.path, ())]
    if any(target.type not in _DECISIONS for target in targets):
        return None
    on_topic = (target for target in targets if _topic_stems(design) & _topic_stems(target))
    return next(filter(_is_decision_in_force, on_topic), None)


def _topic_stems(entry: Entry) -> frozenset[str]:
    return stem_set(" ".join((entry.title, *entry.tags))) - _STEMS_IN_ANY_DESIGN
