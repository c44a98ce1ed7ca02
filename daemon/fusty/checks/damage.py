"""`malformed` and `unreadable`: files that were read only by being forgiving, or could not be read at all."""

from collections.abc import Iterable
from datetime import date

from fusty.checks.registry import Hit, Hits, Sentence, Tag, check
from fusty.evidence.snapshot import Snapshot
from fusty.model import Level, Problem, ProblemKind
from fusty.settings.schema import Settings


@check(
    "malformed",
    Level.NOTICE,
    remedy="Correct it.",
    nudge=Sentence("Something in a knowledge file is malformed.", "$size things in knowledge files are malformed."),
    other_nudges={
        "settings": Sentence("A settings file has a mistake, so the last good settings are in use.", advice="settings")
    },
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
)
def malformed(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find faults that fusty could read past, but that the format's own tool may not."""
    problems = list(snapshot.parsed.problems)
    for document in snapshot.parsed.documents:
        # A broken entry is one finding, however much of it the first fault spoils.
        problems += document.problems[:1] if len(document.entries) == 1 else document.problems
    problems += snapshot.parsed.problems_on(today)
    for problem in _distinct(problems, ProblemKind.MALFORMED):
        yield Hit(
            path=problem.path,
            line=problem.line,
            message=f"{_name_of(problem)}: {problem.cause}.",
            key=problem.cause,
            remedy=problem.remedy,
            wording_key="settings" if problem.path.endswith(".toml") else "",
        )


@check(
    "unreadable",
    Level.WARNING,
    remedy="Make it readable.",
    nudge=Sentence("A knowledge file or folder cannot be read.", "$size knowledge files or folders cannot be read."),
    other_nudges={
        "missing": Sentence("A knowledge file or folder is missing.", "$size knowledge files or folders are missing.")
    },
    tags=Tag.PER_ENTRY | Tag.HIDES_FINDINGS | Tag.AUDIT_INTEGRITY,
)
def unreadable(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find files and folders that cannot be read. One that is missing may be back soon, so it waits to nudge."""
    for problem in _distinct(snapshot.parsed.problems, ProblemKind.UNREADABLE):
        yield Hit(
            path=problem.path,
            line=problem.line,
            message=f"{_name_of(problem)} cannot be read: {problem.cause}.",
            key=problem.cause,
            level=Level.INFO if problem.minor else None,
            remedy=problem.remedy,
            wording_key="missing" if problem.missing else "",
            wait_seconds=settings.daemon.missing_root_seconds if problem.missing else 0,
        )


def _distinct(problems: Iterable[Problem], kind: ProblemKind) -> list[Problem]:
    return [problem for problem in dict.fromkeys(problems) if problem.kind is kind]


def _name_of(problem: Problem) -> str:
    return "The root" if problem.path == "." else problem.path
