"""`heavy-context`, `truncated` and `near-limit`: how much agents load at every start, and where they stop."""

from datetime import date

from fusty.agents import AGENTS
from fusty.agents.context import NEAR_LIMIT
from fusty.agents.loading import FileCut, Load
from fusty.checks.registry import Hit, Hits, Sentence, Tag, Topic, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings

_REMEDY = "Move parts to side files: `fusty split`."
_FILES_NAMED = 4
_TITLES_NAMED = 5


@check(
    "heavy-context",
    Level.NOTICE,
    remedy=_REMEDY,
    nudge=Sentence("$agent loads $value $unit at every start (recommended: ≤$limit). $file is the largest here."),
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE | Tag.VALUE_SPANS_FILES,
    tools=[Tool.SPLIT],
)
def heavy_context(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find agents that load too much at every start. Two that load the same files make one finding."""
    limit = settings.limits.context_characters
    reported = []
    for load in snapshot.loads:
        if not _is_too_heavy_here(load, limit) or load.files.keys() in reported:
            continue
        reported.append(load.files.keys())
        largest_first = sorted(load.files, key=load.files.__getitem__, reverse=True)
        sizes = [f"{path} {load.files[path]:,}" for path in largest_first[:_FILES_NAMED]]
        if load.elsewhere:
            sizes.append(f"outside this root {load.elsewhere:,}")
        agent = AGENTS[load.agent].title
        yield Hit(
            path=largest_first[0],
            message=f"{agent} loads {load.total:,} characters at every start (recommended: ≤{limit:,}).",
            value=load.total,
            limit=limit,
            key=_key_of(load, snapshot),
            agent=agent,
            unit="characters",
            evidence=", ".join(sizes),
            setting="limits.context_characters",
        )


def _key_of(load: Load, snapshot: Snapshot) -> str:
    """Return the agent by which a load is known. Where those in use are only guessed, its id must not rest on that."""
    loading = snapshot.parsed.loading
    if snapshot.settings.values.agents or loading.installed:
        return load.agent
    others = (loading.load(agent) for agent in loading.agents)
    return next(other.agent for other in others if other and other.files.keys() == load.files.keys())


def _is_too_heavy_here(load: Load, limit: int) -> bool:
    """Whether a load is over the limit through this root. What is too heavy without it is reported where it is."""
    own = load.total - load.elsewhere
    return 0 < limit < load.total and (load.elsewhere <= limit or own > limit)


@check(
    "truncated",
    Level.WARNING,
    remedy=_REMEDY,
    nudge=Sentence("$file is cut off: $agent stops reading it at line $line ($value $unit, limit $limit)."),
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    tools=[Tool.SPLIT],
)
def truncated(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files of which an agent in use does not load the end."""
    for found in _cuts(snapshot):
        cut = found.cut
        if not cut.first_lost_line:
            continue
        message = (
            f"{AGENTS[found.agent].title} does not load {found.path} from line {cut.first_lost_line} on "
            f"({cut.size:,} {cut.unit}; its limit is {cut.limit:,})."
        )
        yield Hit(
            path=found.path,
            line=cut.first_lost_line,
            message=message,
            value=cut.size,
            limit=cut.limit,
            key=found.agent,
            agent=AGENTS[found.agent].title,
            unit=cut.unit,
            evidence="; ".join(filter(None, (_lost_sections(snapshot, found), cut.why))),
        )


def _lost_sections(snapshot: Snapshot, found: FileCut) -> str:
    """Name the sections that a cut takes away in whole or in part."""
    document = next(document for document in snapshot.parsed.documents if document.path == found.path)
    titles = [f'"{entry.title}"' for entry in document.entries if entry.end >= found.cut.first_lost_line]
    if not titles:
        return ""
    named = ", ".join(titles[:_TITLES_NAMED])
    others = len(titles) - _TITLES_NAMED
    return f"lost: {named} and {others} more" if others > 0 else f"lost: {named}"


@check(
    "near-limit",
    Level.NOTICE,
    remedy=_REMEDY,
    nudge=Sentence("$file is near the point where $agent stops reading it ($value of $limit $unit)."),
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    tools=[Tool.SPLIT],
)
def near_limit(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files that still load whole, but only just."""
    for found in _cuts(snapshot):
        cut = found.cut
        if not cut.first_lost_line and cut.size >= NEAR_LIMIT * cut.limit > 0:
            agent = AGENTS[found.agent].title
            message = f"{found.path} is at {cut.size:,} of the {cut.limit:,} {cut.unit} that {agent} loads."
            yield Hit(
                path=found.path,
                message=message,
                value=cut.size,
                limit=cut.limit,
                key=found.agent,
                agent=agent,
                unit=cut.unit,
                evidence=cut.why,
            )


def _cuts(snapshot: Snapshot) -> list[FileCut]:
    return [found for agent in snapshot.agents for found in snapshot.parsed.loading.cuts(agent)]
