"""`too-many-entries`, `too-many-lines`, `too-many-sections`, `file-too-large` and `finished-tasks`."""

from datetime import date

from msgspec.structs import replace

from fusty.checks.registry import Hit, Hits, Sentence, Tag, Topic, check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.parsed_root import Unit
from fusty.model import Level, Tool
from fusty.settings.schema import Settings

_SHORTEN = "Shorten it, or have your agent divide it into several memories."

# Each of these compares one unit. What is measured, and against which limit, is the format's to say.


def _over_limit(snapshot: Snapshot, settings: Settings, unit: Unit) -> Hits:
    """Return a hit for each file that is over its limit in this unit."""
    for measure in snapshot.parsed.measures(settings.limits):
        limit = measure.limit.value
        most = limit - 1 if measure.limit_is_too_many else limit
        if measure.unit is unit and limit > 0 and measure.value > most:
            yield Hit(
                path=measure.path,
                message=f"{measure.path} has {measure.value} {unit} (recommended: ≤{most}).",
                value=measure.value,
                limit=limit,
                setting=measure.limit.setting,
                level=Level.INFO if measure.minor else None,
                wording_key="playbook-size" if measure.limit_is_too_many else "",
            )


@check(
    "too-many-entries",
    Level.NOTICE,
    remedy="Merge, split or archive entries: `fusty review`.",
    nudge=Sentence("$file has $value entries (recommended: ≤$limit).", fixed=True),
    other_nudges={"playbook-size": Sentence("$file has $value lessons (compact from $limit).")},
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    tools=[Tool.CONSOLIDATE, Tool.SPLIT, Tool.COMPACT],
)
def too_many_entries(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files with more decisions, learnings or lessons than an agent uses well."""
    return _over_limit(snapshot, settings, Unit.ENTRIES)


@check(
    "too-many-lines",
    Level.NOTICE,
    remedy="Move sections to side files: `fusty split PATH`.",
    nudge=Sentence("$file has $value lines (recommended: ≤$limit).", fixed=True),
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    tools=[Tool.SPLIT],
)
def too_many_lines(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find conventions and instruction files that are too long to be followed well."""
    return _over_limit(snapshot, settings, Unit.LINES)


@check(
    "too-many-sections",
    Level.NOTICE,
    remedy="Fold sections into themes: `fusty split PATH`.",
    nudge=Sentence("$file has $value sections (recommended: ≤$limit)."),
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    tools=[Tool.SPLIT],
)
def too_many_sections(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files with too many sections that are not yet folded into themes."""
    return _over_limit(snapshot, settings, Unit.SECTIONS)


@check(
    "file-too-large",
    Level.NOTICE,
    remedy="Move entries to more side files: `fusty split PATH`.",
    nudge=Sentence("$file has $value bytes (recommended: ≤$limit)."),
    other_nudges={"memory-too-large": Sentence("A memory has $value bytes (recommended: ≤$limit).")},
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    tools=[Tool.CONSOLIDATE, Tool.SPLIT],
)
def file_too_large(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files with too many bytes."""
    single_entries = {doc.path for doc in snapshot.parsed.documents if doc.entries and doc.entries[0].is_file}
    for hit in _over_limit(snapshot, settings, Unit.BYTES):
        yield replace(hit, remedy=_SHORTEN, wording_key="memory-too-large") if hit.path in single_entries else hit


@check(
    "finished-tasks",
    Level.INFO,
    remedy="Archive them: `fusty compact`.",
    nudge=Sentence("$file has $value finished tasks (recommended: ≤$limit)."),
    topic=Topic.GROWTH,
    tools=[Tool.COMPACT],
)
def finished_tasks(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find task lists with too many tasks that are ready to archive."""
    return _over_limit(snapshot, settings, Unit.FINISHED_TASKS)
