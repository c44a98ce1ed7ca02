"""`stale-index`, `pending-captures` and `missing-structure`: the upkeep of an ARIA folder."""

from datetime import date

from fusty.checks.registry import Hit, Hits, Sentence, Tag, Topic, check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.aria import layout
from fusty.formats.aria.index import TAG_SECTIONS
from fusty.formats.aria.root import AriaRoot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings
from fusty.text.words import plural

_FEW_IMAGES = 5


@check(
    "stale-index",
    Level.INFO,
    remedy="Rebuild it: `fusty reindex`.",
    nudge=Sentence("The knowledge index is out of date."),
    tags=Tag.VALUE_IS_AGE | Tag.AUDIT_STRUCTURE,
    tools=[Tool.REINDEX],
)
def stale_index(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find an index that is missing, wrong or old. A recent date proves nothing, so its rows are compared too."""
    folder = snapshot.parsed
    if not isinstance(folder, AriaRoot):
        return
    if folder.index is None:
        if folder.notes:
            notes = plural(len(folder.notes), "knowledge file")
            yield Hit(path=layout.INDEX, message=f"There is no index of the {notes}.")
        return
    rebuilt = folder.index.rebuilt
    evidence = f"last rebuilt {rebuilt or 'at an unknown date'}"
    missing = _count_unlisted_tags(folder)
    dead = sum(not listed.exists for listed in folder.listed_files)
    days = (today - rebuilt).days if rebuilt else 0
    limit = settings.limits.index_days
    if missing or dead:
        message = f"The index lacks {plural(missing, 'tag-and-file pair')} and has {plural(dead, 'dead row')}."
        yield Hit(path=layout.INDEX, message=message, value=missing + dead, evidence=evidence)
    elif 0 < limit < days and folder.waiting:
        message = f"The index is {days} days old and entries are waiting."
        yield Hit(
            path=layout.INDEX, message=message, value=days, limit=limit, evidence=evidence, setting="limits.index_days"
        )


def _count_unlisted_tags(folder: AriaRoot) -> int:
    """Count the pairs of an active note and one of its tags that the index does not list."""
    under_tags = (listed for listed in folder.listed_files if listed.row.section in TAG_SECTIONS)
    pairs = {(listed.row.heading.lower(), listed.path) for listed in under_tags}
    active = (note.entries[0] for note in folder.notes if note.entries[0].lifecycle == "active")
    return sum((tag.lower(), entry.path) not in pairs for entry in active for tag in entry.tags)


@check(
    "pending-captures",
    Level.INFO,
    remedy="Go through them: `fusty review`.",
    nudge=Sentence("A capture is waiting for review.", "$size captures are waiting for review."),
    topic=Topic.AUDIT,
    tools=[Tool.AUDIT],
)
def pending_captures(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find captured transcripts and clippings that nobody has gone through."""
    if not isinstance(snapshot.parsed, AriaRoot):
        return
    for kind, sizes in snapshot.parsed.captures.items():
        if not sizes:
            continue
        images = sum(path.lower().endswith(layout.IMAGES) for path in sizes)
        yield Hit(
            path=f"intake/{kind}",
            message=f"{plural(len(sizes), 'file')} waiting in intake/{kind} ({sum(sizes.values()) / 1024:,.0f} KiB).",
            value=len(sizes),
            evidence=f"{images} are images, each costly for an agent to read" if images > _FEW_IMAGES else "",
        )


@check(
    "missing-structure",
    Level.INFO,
    remedy="Run ARIA's /setup, which repairs the folder.",
    nudge=Sentence("A part of the knowledge folder needs repair.", "$size parts of the knowledge folder need repair."),
    tags=Tag.PER_ENTRY | Tag.AUDIT_STRUCTURE,
)
def missing_structure(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find the parts that a folder lacks, and ideas that are still kept in the old way."""
    folder = snapshot.parsed
    if not isinstance(folder, AriaRoot):
        return
    for path in folder.absent:
        yield Hit(path=path, message=f"{path} is missing.")
    if folder.has_legacy_ideas:
        yield Hit(
            path=layout.LEGACY_IDEAS,
            message="Ideas are still in the old single file, where the audit does not see them.",
            remedy="Give each its own file: `fusty review`.",
            tools=(Tool.AUDIT,),
        )
