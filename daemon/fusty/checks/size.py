"""Files that have grown past what an agent uses well."""

from collections.abc import Iterator
from datetime import date

from fusty.checks.registry import check
from fusty.evidence.snapshot import Snapshot
from fusty.formats.ctx import CtxRoot
from fusty.formats.log import LogRoot
from fusty.model import Finding, Level, short_id
from fusty.settings.schema import Settings

# Every check that says a file is too big, here and in `agents`.
SIZE_CHECKS = (
    "too-many-entries",
    "too-many-lines",
    "too-many-sections",
    "file-too-large",
    "heavy-context",
    "truncated",
    "near-limit",
)


def _over(path: str, value: int, unit: str, settings: Settings, setting: str, level: Level) -> Iterator[Finding]:
    limit: int = getattr(settings.limits, setting)
    # The playbook's own rule is "100 or more"; every other limit is the most that is fine.
    if 0 < limit <= value - (setting != "lessons"):
        shown = limit - (setting == "lessons")
        message = f"{path} has {value} {unit} (recommended: ≤{shown})."
        phrase = "playbook-size" if setting == "lessons" else ""
        yield Finding(path, None, message, value, limit, setting=f"limits.{setting}", level=level, wording_key=phrase)


@check("too-many-entries", None, "ctx", "log", "playbook", remedy="Merge, split or archive entries: `fusty review`.")
def too_many_entries(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed, file = snapshot.parsed, snapshot.root.file
    if isinstance(parsed, CtxRoot):
        for path, kind in (("DECISIONS.md", "decisions"), ("LEARNINGS.md", "learnings")):
            yield from _over(path, parsed.counts[kind], "entries", settings, kind, Level.NOTICE)
    elif isinstance(parsed, LogRoot):
        kind = "decisions" if "decision" in file.lower() else "learnings"
        level = Level.NOTICE if parsed.mentioned else Level.INFO
        yield from _over(file, parsed.counts["entries"], "entries", settings, kind, level)
    else:
        yield from _over(file, parsed.counts["entries"], "entries", settings, "lessons", Level.NOTICE)


@check("too-many-lines", None, "ctx", "agent", remedy="Move sections to side files: `fusty split`.")
def too_many_lines(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed = snapshot.parsed
    if isinstance(parsed, CtxRoot):
        lines = parsed.counts["convention_lines"]
        yield from _over("CONVENTIONS.md", lines, "lines", settings, "convention_lines", Level.NOTICE)
        return
    for document in parsed.documents:
        if document.role == "instructions":
            yield from _over(document.path, document.lines, "lines", settings, "instruction_lines", Level.INFO)


@check("too-many-sections", Level.NOTICE, "ctx", remedy="Fold sections into themes: `fusty split`.")
def too_many_sections(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed = snapshot.read_as(CtxRoot)
    if parsed.themed and (document := parsed.files.get("CONVENTIONS.md")):
        yield from _over(
            document.path, len(document.entries), "sections", settings, "convention_sections", Level.NOTICE
        )


@check("file-too-large", Level.NOTICE, "ctx", remedy="Move entries to more theme files: `fusty split`.")
def file_too_large(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed = snapshot.read_as(CtxRoot)
    for path, document in parsed.files.items():
        if parsed.themed and path not in ("TASKS.md", "CONSTITUTION.md"):
            yield from _over(path, document.size, "bytes", settings, "file_bytes", Level.NOTICE)


@check("finished-tasks", Level.INFO, "ctx", remedy="Archive them: `fusty compact`.")
def finished_tasks(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    if tasks := snapshot.read_as(CtxRoot).files.get("TASKS.md"):
        yield from _over(tasks.path, len(tasks.finished), "finished tasks", settings, "finished_tasks", Level.INFO)


@check("overlapping-entries", Level.INFO, "ctx", "log", remedy="Merge them: `fusty consolidate`.", rolled=True)
def overlapping_entries(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    for path, groups in snapshot.groups.items():
        for group in groups:
            lines = ", ".join(str(entry.line) for entry in group.entries)
            yield Finding(
                path,
                group.entries[0].line,
                f'{len(group.entries)} entries seem to share a topic: "{group.title}".',
                value=len(group.entries),
                key=short_id(*sorted(entry.key for entry in group.entries)),
                evidence=f"lines {lines}; similarity {group.score:.2f}",
            )
