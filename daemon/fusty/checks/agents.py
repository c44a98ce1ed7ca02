"""What agents load at every start, and what they silently do not."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.agent import AgentRoot
from fusty.formats.agent.loading import Cut, Load
from fusty.formats.agent.parsing import Instructions
from fusty.model import Finding, Level
from fusty.settings.schema import Settings
from fusty.text.words import plural

AGENT_NAMES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini",
    "cursor": "Cursor",
    "copilot": "Copilot",
    "kiro": "Kiro",
    "cline": "Cline",
}
_SPLIT = "Move parts to side files: `fusty split`."
_NEAR = 0.9


def uses(parsed: AgentRoot, settings: Settings, agent: str) -> bool:
    """With no sign of any agent, as in CI, the repository's own files are all there is to go on."""
    known = settings.agents or parsed.installed
    return not known or agent in known


def loads_in_use(parsed: AgentRoot, settings: Settings) -> list[Load]:
    return [load for load in parsed.loads if uses(parsed, settings, load.agent)]


def _cuts(snapshot: Snapshot, settings: Settings) -> list[Cut]:
    parsed = snapshot.read_as(AgentRoot)
    return [cut for cut in parsed.cuts if uses(parsed, settings, cut.agent)]


@check("heavy-context", Level.NOTICE, "agent", remedy=_SPLIT)
def heavy_context(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    limit, reported = settings.limits.context_characters, []
    for load in loads_in_use(snapshot.read_as(AgentRoot), settings):
        own = load.total - load.elsewhere
        # What is too heavy before this project adds anything is reported once, where it is.
        if 0 < limit < load.total and (load.elsewhere <= limit or own > limit) and load.files not in reported:
            reported.append(load.files)
            largest = sorted(load.files, key=load.files.__getitem__, reverse=True)
            parts = [f"{path} {load.files[path]:,}" for path in largest[:4]]
            yield Finding(
                largest[0],
                None,
                f"{AGENT_NAMES[load.agent]} loads {load.total:,} characters at every start (recommended: ≤{limit:,}).",
                load.total,
                limit,
                key=load.agent,
                evidence=", ".join(parts + ([f"outside this root {load.elsewhere:,}"] if load.elsewhere else [])),
                setting="limits.context_characters",
            )


@check("truncated", Level.WARNING, "agent", remedy=_SPLIT)
def truncated(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    documents = {document.path: document for document in snapshot.parsed.documents}
    for cut in _cuts(snapshot, settings):
        if cut.line:
            lost = [f'"{entry.title}"' for entry in documents[cut.path].entries if entry.end >= cut.line]
            names = ", ".join(lost[:5]) + (f" and {len(lost) - 5} more" if len(lost) > 5 else "")
            message = (
                f"{AGENT_NAMES[cut.agent]} does not load {cut.path} from line {cut.line} on "
                f"({cut.size:,} {cut.unit}; its limit is {cut.limit:,})."
            )
            evidence = "; ".join(filter(None, (names and f"lost: {names}", cut.why)))
            yield Finding(cut.path, cut.line, message, cut.size, cut.limit, cut.agent, evidence)


@check("near-limit", Level.NOTICE, "agent", remedy=_SPLIT)
def near_limit(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for cut in _cuts(snapshot, settings):
        if not cut.line and cut.size >= _NEAR * cut.limit:
            agent = AGENT_NAMES[cut.agent]
            message = f"{cut.path} is at {cut.size:,} of the {cut.limit:,} {cut.unit} that {agent} loads."
            yield Finding(cut.path, None, message, cut.size, cut.limit, cut.agent, cut.why)


@check("stranded-memory", Level.NOTICE, "agent", remedy="Move it to the project's new place: `fusty review`.")
def stranded_memory(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    if snapshot.former_project and (files := snapshot.parsed.counts["files"]):
        message = f"Claude Code no longer loads {plural(files, 'memory file')} from before this project moved."
        yield Finding(".", None, message, files, evidence=f"it was at {snapshot.former_project}")


@check("duplicate-instruction", Level.INFO, "agent", remedy="Keep one of the two.", rolled=True)
def duplicate_instruction(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    """Only within what one agent loads: the same rule in CLAUDE.md and GEMINI.md is said once to each."""
    parsed, reported = snapshot.read_as(AgentRoot), set()
    documents = {document.path: document for document in parsed.documents if isinstance(document, Instructions)}
    for load in loads_in_use(parsed, settings):
        first: dict[int, tuple[str, int]] = {}
        for path in load.files:
            for statement, line in documents[path].statements:
                earlier = first.setdefault(statement, (path, line))
                if earlier != (path, line) and (path, line) not in reported:
                    reported.add((path, line))
                    yield Finding(path, line, f"This repeats {earlier[0]}:{earlier[1]}.", key=str(statement))


@check("shadowed-instructions", Level.INFO, "agent", remedy="Add the line `@AGENTS.md` to CLAUDE.md.")
def shadowed_instructions(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed = snapshot.read_as(AgentRoot)
    if parsed.shadowed and uses(parsed, settings, "claude"):
        hidden, by = parsed.shadowed
        yield Finding(hidden, None, f"Claude Code ignores {hidden}, because {by} exists and does not import it.")
