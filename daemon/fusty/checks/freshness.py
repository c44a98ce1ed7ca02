"""`unverified`, `age-unknown`, `code-drift` and `stale-status`: knowledge that time may have made untrue."""

from datetime import date

from msgspec.structs import replace

from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.evidence.ages import is_plain_memory
from fusty.evidence.snapshot import Snapshot
from fusty.formats.parsed_root import Limit
from fusty.model import Document, Level, Tool
from fusty.settings.schema import Settings
from fusty.text.words import plural


@check(
    "unverified",
    Level.NOTICE,
    remedy="Check that it still holds, then `fusty verify PATH`.",
    nudge=Sentence("An entry is overdue for verifying.", "$size entries are overdue for verifying."),
    tags=Tag.PER_ENTRY | Tag.VALUE_IS_AGE | Tag.AUDIT_STALE,
    tools=[Tool.VERIFY, Tool.ARCHIVE],
)
def unverified(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find entries about the present that nobody has changed or verified within their window."""
    if not snapshot.traits.tracks_freshness:
        return
    usual_window = snapshot.parsed.freshness_window(settings.limits, today)
    for document in snapshot.present_documents:
        age = snapshot.age_of(document)
        if not document.entries or document.entries[0].doubtful or not age.day:
            continue
        entry = document.entries[0]
        window = _window_of_type(entry.type, settings) or usual_window
        days = (today - age.day).days
        if 0 < window.value < days:
            kind = entry.type.replace("_", " ") or "entry"
            hit: Hit[None] = Hit(
                path=document.path,
                line=1,
                message=f'The {kind} "{entry.title}" has not been verified for {days} days.',
                value=days,
                limit=window.value,
                evidence=age.evidence,
                setting=window.setting,
            )
            yield _judged_by_its_code(hit, snapshot, document) if is_plain_memory(document, settings) else hit


def _judged_by_its_code(hit: Hit[None], snapshot: Snapshot, memory: Document) -> Hit[None]:
    """Return an old memory's hit with the changes to the code that it names, or as `info`: age alone proves nothing."""
    changes = snapshot.changes_since(memory, snapshot.age_of(memory))
    if not changes.touch_code:
        return replace(hit, level=Level.INFO)
    return replace(hit, evidence=f"{hit.evidence}; since then, {changes.summary}")


def _window_of_type(entry_type: str, settings: Settings) -> Limit | None:
    facts = settings.types.get(entry_type)
    if facts and facts.freshness_days:
        return Limit(facts.freshness_days, f"types.{entry_type}.freshness_days")
    return None


@check(
    "age-unknown",
    Level.INFO,
    remedy="Fetch the history (`git fetch --unshallow`), or use `fusty verify`.",
    nudge=Sentence("The age of an entry cannot be known.", "The age of $size entries cannot be known."),
    tags=Tag.MOVES_WITH_HISTORY,
)
def age_unknown(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find roots with entries whose freshness cannot be judged, because git cannot say when they changed."""
    if not snapshot.traits.tracks_freshness:
        return
    ages = map(snapshot.age_of, snapshot.present_documents)
    unknown = [age for age in ages if not age.day]
    if unknown:
        message = f"The age of {plural(len(unknown), 'entry')} cannot be known."
        yield Hit(path=".", message=message, value=len(unknown), evidence=unknown[0].source)


@check(
    "code-drift",
    Level.INFO,
    remedy="Compare it with the code.",
    nudge=Sentence("The code behind an entry has changed a lot.", "The code behind $size entries has changed a lot."),
    tags=Tag.PER_ENTRY | Tag.MOVES_WITH_HISTORY,
    tools=[Tool.VERIFY, Tool.ARCHIVE],
)
def code_drift(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files that have stood still while many commits touched the paths that they name."""
    limit = settings.limits.drift_commits
    if not snapshot.traits.describes_code or limit <= 0:
        return
    for document in snapshot.present_documents:
        if not document.mentions:
            continue
        last_change = snapshot.ages.changed(document)
        if not last_change.position:  # it is being edited, or nothing was committed after it
            continue
        changes = snapshot.changes_since(document, last_change)
        if changes.commits >= limit:
            yield Hit(
                path=document.path,
                line=1,
                message=f"{changes.summary} since it last changed.",
                value=changes.commits,
                limit=limit,
                setting="limits.drift_commits",
            )


@check(
    "stale-status",
    Level.INFO,
    remedy="See whether it still holds.",
    nudge=Sentence(
        "An old note still says that something is pending.", "$size old notes still say that something is pending."
    ),
    tags=Tag.PER_ENTRY | Tag.VALUE_IS_AGE | Tag.AUDIT_STALE,
    tools=[Tool.ARCHIVE],
)
def stale_status(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find lines that call something pending, in files that have not changed for a long time."""
    limit = settings.limits.status_days
    for document in snapshot.parsed.live_documents():
        if not any(wording.is_status for wording in document.status_lines):
            continue
        age = snapshot.age_of(document)
        days = (today - age.day).days if age.day else 0
        if not 0 < limit < days:
            continue
        for wording in document.status_lines:
            entry = document.former_entry_at(wording.line) or document.entry_at(wording.line)
            if entry and entry.lifecycle == "active":
                yield Hit(
                    path=document.path,
                    line=wording.line,
                    message=f"This called something pending or in progress at least {days} days ago.",
                    value=days,
                    limit=limit,
                    key=entry.key,
                    evidence=age.evidence,
                    setting="limits.status_days",
                    is_placeholder=not wording.is_status,
                )
