"""Things that are broken: links, paths, ids, and files that cannot be read."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from msgspec.structs import replace

from fusty.checks.registry import LOSS, check
from fusty.evidence.snapshot import Snapshot
from fusty.formats import aria
from fusty.formats.aria import AriaRoot
from fusty.formats.ctx import CtxRoot
from fusty.formats.notes import REPLACED_BY
from fusty.model import Document, Finding, Level, Problem, ProblemKind
from fusty.settings.schema import Settings
from fusty.text.words import shorten


@check("hidden-entries", Level.WARNING, "ctx", remedy="Move it out: `fusty review`.", rolled=True)
def hidden_entries(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    where = {
        "comment": "inside an HTML comment, where it is not counted",
        "index": "between the index markers, where rebuilding the index would destroy it",
    }
    for document in snapshot.read_as(CtxRoot).files.values():
        for entry in document.entries:
            if entry.hidden:
                yield Finding(entry.path, entry.line, f'"{entry.title}" is {where[entry.hidden]}.', key=entry.key)


def _is_checked(document: Document, line: int) -> bool:
    entry = document.entry_at(line)
    return not document.is_archive and (not entry or (entry.lifecycle == "active" and not entry.doubtful))


@check("broken-link", Level.NOTICE, remedy="Correct or remove the link.", rolled=True)
def broken_link(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    seen = set()
    for document, link, _ in snapshot.graph.broken:
        replacement = link.relation == REPLACED_BY
        if (document.path, link.target) not in seen and (replacement or _is_checked(document, link.line)):
            seen.add((document.path, link.target))
            verb = "It imports" if link.kind == "import" else "It links to"
            what = "`superseded_by` names" if replacement else verb
            yield Finding(document.path, link.line, f'{what} "{link.target}", which does not exist.', key=link.target)
    for row, path, there in snapshot.index_rows:
        if not there and (aria.INDEX, path) not in seen:
            seen.add((aria.INDEX, path))
            message = f'The index lists "{path}", which does not exist.'
            yield Finding(aria.INDEX, row.line, message, key=path, remedy="Rebuild it: `fusty reindex`.")
    if isinstance(parsed := snapshot.parsed, AriaRoot):
        defined = {number for note in parsed.rules for number in note.rules}
        series = {number.startswith("U") for number in defined}
        for note in (*parsed.notes, *parsed.rules):
            for number, line in dict(reversed(note.cited)).items():
                own = number in note.rules or number in defined
                if not own and number.startswith("U") in series and _is_checked(note, line):
                    yield Finding(note.path, line, f"It cites Rule {number}, which rules/ does not have.", key=number)


@check("dead-path", Level.NOTICE, remedy="Correct the path, or remove what is said about it.", rolled=True)
def dead_path(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    linked = {(document.path, link.line) for document, link, _ in snapshot.graph.broken}
    for dead in snapshot.dead:
        path, line = dead.document.path, dead.mention.line
        if (path, line) not in linked and _is_checked(dead.document, line):
            fate = f'renamed to "{dead.new_name}"' if dead.new_name else "deleted"
            message = f'It names "{dead.mention.path}", which was {fate} in commit {dead.commit[:7]}.'
            yield Finding(path, line, message, key=dead.mention.path, evidence=f"commit {dead.commit[:7]}, {dead.day}")


@check("duplicate-id", Level.NOTICE, "pyrite", "markdown", "agent", remedy="Give one of them another id.", rolled=True)
def duplicate_id(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for document in snapshot.parsed.documents:  # in path order, so the winner is stable
        name = document.entries[0].name if len(document.entries) == 1 and not document.is_archive else ""
        if name and (winner := first.setdefault(name, document.path)) != document.path:
            yield Finding(document.path, 1, f'Its id "{shorten(name, 80)}" is also that of {winner}.', key=name)


def as_findings(problems: Iterable[Problem], check_name: str, settings: Settings) -> Iterator[Finding]:
    for problem in dict.fromkeys(problems):
        if problem.kind.name.lower() == check_name:
            name = "The root" if problem.path == "." else problem.path
            yield Finding(
                problem.path,
                problem.line,
                f"{name} cannot be read: {problem.cause}."
                if check_name == "unreadable"
                else f"{name}: {problem.cause}.",
                key=problem.cause,
                remedy=problem.remedy,
                wording_key="missing" if problem.missing else "",
                wait_seconds=settings.daemon.missing_root_seconds if problem.missing else 0,
                level=Level.INFO if problem.minor else Level.WARNING,
            )


@check("malformed", Level.NOTICE, remedy="Correct it.", rolled=True)
def malformed(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    parsed = snapshot.parsed
    problems = list(parsed.problems)
    for document in parsed.documents:
        if document.problems:
            # A broken entry is one finding, however much of it the first fault spoils.
            problems += document.problems[:1] if len(document.entries) == 1 else document.problems
    if isinstance(parsed, AriaRoot):
        for path, log in ((aria.AUDIT_LOG, parsed.audits), (aria.CONFIG_LOG, parsed.config_audits)):
            problems += [
                Problem(
                    ProblemKind.MALFORMED, path, line, f"the audit date {day} is in the future", "Correct the date."
                )
                for day, line in log.dates
                if day > today + timedelta(1)
            ]
    found = as_findings(problems, "malformed", settings)
    return (replace(f, wording_key="settings") if f.path.endswith(".toml") else f for f in found)


@check("unreadable", None, remedy="Make it readable.", rolled=True)
def unreadable(snapshot: Snapshot, settings: Settings, today: date) -> Iterator[Finding]:
    return as_findings(snapshot.parsed.problems, "unreadable", settings)


@check(LOSS, None, remedy="Put it back with `fusty restore --lost`, or say it was meant with `fusty accept ID`.")
def knowledge_lost(snapshot: Snapshot, settings: Settings, today: date) -> Iterable[Finding]:
    """A loss shows only between two snapshots, so `fusty.history` makes these findings."""
    return ()
