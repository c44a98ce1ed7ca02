"""`malformed`, `unreadable`, `secret` and `hidden-text`: what is wrong with a file itself, whatever it claims."""

from collections.abc import Iterable, Iterator
from datetime import date

from msgspec import Struct

from fusty.agents import AGENTS
from fusty.checks.registry import Fix, Hit, Hits, Sentence, Tag, check
from fusty.edits.draft import Draft
from fusty.evidence.snapshot import Snapshot
from fusty.model import Damage, Document, Level, Problem, ProblemKind, Tool
from fusty.settings.schema import Settings
from fusty.text.invisible import without_invisible
from fusty.text.words import plural, shorten

_LONGEST_CAUSE = 120


@check(
    "malformed",
    Level.NOTICE,
    remedy="Correct it.",
    nudge=Sentence("$place is malformed.", "$size things in knowledge files are malformed."),
    other_nudges={
        "settings": Sentence("A settings file has a mistake, so the last good settings are in use.", advice="settings"),
        "agent-settings": Sentence("A settings file of $agent cannot be parsed."),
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
    problems += _problems_of_text(snapshot)
    for problem in _distinct(problems, ProblemKind.MALFORMED):
        yield Hit(
            path=problem.path,
            line=problem.line,
            message=f"{_name_of(problem)}: {problem.cause}.",
            key=problem.cause,
            level=snapshot.level_in(problem.path),
            remedy=problem.remedy,
            wording_key="settings" if problem.path.endswith(".toml") else "",
        )
    yield from _unparsed_agent_settings(snapshot)


def _unparsed_agent_settings(snapshot: Snapshot) -> Hits:
    """Report each settings file once, in the project's own root, however many agents and roots it bears on."""
    root = snapshot.root
    if root.variant or root.file:
        return
    reported = set()
    for agent in snapshot.agents:
        for bad in snapshot.parsed.loading.context(agent).bad_settings:
            if bad.path in reported:
                continue
            reported.add(bad.path)
            path = str(bad.path.relative_to(root.path) if bad.path.is_relative_to(root.path) else bad.path)
            title = AGENTS[agent].title
            yield Hit(
                path=path,
                message=f"{path} cannot be parsed, so fusty assumes {title}'s defaults.",
                evidence=shorten(bad.cause, _LONGEST_CAUSE),
                agent=title,
                wording_key="agent-settings",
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


@check(
    "secret",
    Level.WARNING,
    remedy="Revoke it and take it out of the file. Then `fusty purge --text -` removes it from fusty's backups.",
    nudge=Sentence("$place holds a credential.", "Knowledge files hold $size credentials.", advice="purge"),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    tools=[Tool.PURGE],
)
def secret(snapshot: Snapshot, settings: Settings, today: date) -> Hits:
    """Find credentials in a well-known form, and URLs with a real password. No hit holds any part of the value."""
    for document, damage in _damaged(snapshot):
        for leak in damage.leaks:
            message = f"{document.path} holds {leak.kind}."
            level = snapshot.level_in(document.path)
            yield Hit(path=document.path, line=leak.line, message=message, key=leak.kind, level=level)


class _HidingLine(Struct, frozen=True):
    """A line with invisible characters."""

    document: Document
    line: int


def _remove_invisible(draft: Draft, snapshot: Snapshot, hiding: _HidingLine) -> None:
    path, _ = draft.open(snapshot.root, hiding.document)
    draft.rewrite_line(path, hiding.line, without_invisible)


@check(
    "hidden-text",
    Level.WARNING,
    remedy="Remove them, and find out where the line came from.",
    nudge=Sentence(
        "$place has characters that a person cannot see.",
        "$size lines in knowledge files have characters that a person cannot see.",
    ),
    tags=Tag.PER_ENTRY | Tag.AUDIT_INTEGRITY,
    fixes=[Fix("remove", "remove the invisible characters", _remove_invisible, safe=True)],
)
def hidden_text(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Hit[_HidingLine]]:
    """Find characters that a model reads and a person does not see. What they spell is never quoted."""
    for document, damage in _damaged(snapshot):
        for hidden in damage.hidden:
            yield Hit(
                path=document.path,
                line=hidden.line,
                message=f"{document.path} has {plural(hidden.count, 'invisible character')} that a model would read.",
                level=snapshot.level_in(document.path),
                subject=_HidingLine(document, hidden.line),
            )


def _damaged(snapshot: Snapshot) -> Iterable[tuple[Document, Damage]]:
    """Return each damaged file once, archives and skills included."""
    return [(document, document.damage) for document in snapshot.parsed.documents if document.damage]


def _problems_of_text(snapshot: Snapshot) -> Iterator[Problem]:
    """Yield the faults that a file of any format can have. In an archive they mislead nobody."""
    for document, damage in _damaged(snapshot):
        if document.is_archive:
            continue
        yield from damage.problems
        is_loaded = document.role in ("instructions", "memory", "procedure")
        if damage.wide_encoding and is_loaded:
            cause = f"it is saved as {damage.wide_encoding}, and agents read only UTF-8"
            yield Problem(ProblemKind.MALFORMED, document.path, line=None, cause=cause, remedy="Save it as UTF-8.")


def _distinct(problems: Iterable[Problem], kind: ProblemKind) -> list[Problem]:
    return [problem for problem in dict.fromkeys(problems) if problem.kind is kind]


def _name_of(problem: Problem) -> str:
    return "The folder" if problem.path == "." else problem.path
