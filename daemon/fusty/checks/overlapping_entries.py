"""`overlapping-entries`: entries of one file, or memories of one folder, that seem to be about the same thing."""

from datetime import date

from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool, short_id
from fusty.settings.schema import Settings


@check(
    "overlapping-entries",
    Level.INFO,
    remedy="Merge them: `fusty consolidate`.",
    nudge=Sentence("One group of entries overlaps.", "$size groups of entries overlap."),
    tags=Tag.PER_ENTRY,
    tools=[Tool.CONSOLIDATE],
)
def overlapping_entries(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find groups of entries that could be merged into one."""
    for skipped in snapshot.ungrouped():
        yield Hit(path=skipped.path, message=skipped.cause, remedy=skipped.remedy, key="too large")
    for group in snapshot.groups_of_files:
        paths = [entry.path for entry in group.entries]
        yield Hit(
            path=paths[0],
            line=1,
            message=f'{len(paths)} memories say much the same: "{group.title}".',
            value=len(paths),
            key=short_id(*sorted(paths)),
            evidence=f"{', '.join(paths)}; similarity {group.score:.2f}",
        )
    if not snapshot.traits.merges_entries:
        return
    for document in snapshot.parsed.documents:
        for group in snapshot.groups_in(document):
            lines = ", ".join(str(entry.line) for entry in group.entries)
            yield Hit(
                path=document.path,
                line=group.entries[0].line,
                message=f'{len(group.entries)} entries seem to share a topic: "{group.title}".',
                value=len(group.entries),
                key=short_id(*sorted(entry.key for entry in group.entries)),
                evidence=f"lines {lines}; similarity {group.score:.2f}",
            )
