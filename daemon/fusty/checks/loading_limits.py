"""`heavy-context`, `truncated` and `near-limit`: how much agents load at every start, and where they stop."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from posixpath import basename

from msgspec.structs import replace

from fusty.agents import AGENTS
from fusty.agents.base import MEMORY_INDEX
from fusty.agents.context import NEAR_LIMIT, Cut
from fusty.agents.loading import FileCut, Load
from fusty.checks.registry import Fix, Hit, Hits, Sentence, T, Tag, Topic, check
from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Tool
from fusty.settings.schema import Settings
from fusty.text.source import Source

_REMEDY = "Move parts to side files: `fusty split PATH`."
_FULL_INDEX = "Merge and archive memories first (`fusty review`), then move parts to side files (`fusty split PATH`)."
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


def _can_raise(snapshot: Snapshot, cut: Cut) -> bool:
    """Whether a setting gives the limit, in a file that parses. A limit of 0 switches the files off on purpose."""
    contexts = (snapshot.parsed.loading.context(agent) for agent in snapshot.agents)
    broken = {bad.path for context in contexts for bad in context.bad_settings}
    return cut.setting is not None and cut.setting.file not in broken and cut.limit > 0


def _raise_limit(draft: Draft, snapshot: Snapshot, cut: Cut) -> None:
    """Set the limit to the first power of two that the file is not near."""
    assert cut.setting is not None
    path = cut.setting.file
    boundary = snapshot.root.boundary
    if boundary and path.is_relative_to(boundary):  # a repository's link must not lead the edit outside
        draft.within(snapshot.root, str(path))
    if not draft.exists(path):
        draft.create(path, b"")
    limit = 2 ** int(cut.size / NEAR_LIMIT).bit_length()
    draft.rewrite(path, partial(_with_at_least, cut.setting.key, limit))


def _with_at_least(key: str, limit: int, source: Source) -> Source:
    """Return TOML whose top level gives a key at least this value, with its comments and layout as they were."""
    import tomlkit

    document = tomlkit.parse(source.text_to_rewrite)
    present = document.get(key)
    if present is None:  # the first line is above every table, and parts no comment from what it is about
        return source.insert(1, f"{key} = {limit}\n")
    document[key] = max(limit, present) if isinstance(present, int) else limit
    return source.splice(1, len(source.lines), tomlkit.dumps(document))


@check(
    "truncated",
    Level.WARNING,
    remedy=_REMEDY,
    nudge=Sentence("$file is cut off: $agent stops reading it at line $line ($value $unit, limit $limit)."),
    topic=Topic.GROWTH,
    tags=Tag.FILE_SIZE,
    # It edits the agent's own settings, and makes every start dearer.
    fixes=[Fix("raise", "raise the limit", _raise_limit, safe=False, applies=_can_raise)],
    tools=[Tool.SPLIT],
)
def truncated(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[Cut]]:
    """Find files of which an agent in use does not load the end."""
    for found in _cuts(snapshot):
        cut = found.cut
        if not cut.first_lost_line:
            continue
        message = (
            f"{AGENTS[found.agent].title} does not load {found.path} from line {cut.first_lost_line} on "
            f"({cut.size:,} {cut.unit}; its limit is {cut.limit:,})."
        )
        hit = Hit(
            path=found.path,
            line=cut.first_lost_line,
            message=message,
            value=cut.size,
            limit=cut.limit,
            key=found.agent,
            agent=AGENTS[found.agent].title,
            unit=cut.unit,
            evidence="; ".join(filter(None, (_lost_sections(snapshot, found), cut.why))),
            subject=cut,
        )
        yield _with_care_of_memory(hit)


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
            hit: Hit[None] = Hit(
                path=found.path,
                message=message,
                value=cut.size,
                limit=cut.limit,
                key=found.agent,
                agent=agent,
                unit=cut.unit,
                evidence=cut.why,
            )
            yield _with_care_of_memory(hit)


def _with_care_of_memory(hit: Hit[T]) -> Hit[T]:
    """Offer merging and archiving first if the file is a memory index, since moving only puts its lines further off."""
    if basename(hit.path) != MEMORY_INDEX:
        return hit
    return replace(hit, remedy=_FULL_INDEX, tools=(Tool.PROMOTE, Tool.CONSOLIDATE, Tool.PRUNE))


def _cuts(snapshot: Snapshot) -> list[FileCut]:
    return [found for agent in snapshot.agents for found in snapshot.parsed.loading.cuts(agent)]
