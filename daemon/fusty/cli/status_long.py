"""`fusty status` without --short."""

import os
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path

import click

from fusty.cli.options import Output
from fusty.cli.session import open_session
from fusty.delivery.lines import NudgeLine, lines_of
from fusty.delivery.policy import Policy
from fusty.delivery.wording import Wording
from fusty.model import Level
from fusty.operations.status import (
    Advice,
    LocalView,
    NextStep,
    Overview,
    ScopeSummary,
    next_step,
    overview,
    seen_from_here,
)
from fusty.report import as_json
from fusty.report.terminal import dim, level_label, root_summary, time_text
from fusty.scan import Scan
from fusty.store.state import ScopeRecord
from fusty.system.locations import Locations
from fusty.text.words import plural, printable

_ADVICE = {
    Advice.SET_UP: "`fusty init` in a project sets fusty up; `fusty demo` shows what it does.",
    Advice.START: "`fusty start`",
    Advice.RESTORE: "`fusty restore --lost`",
    Advice.FIX: "`fusty fix`",
    Advice.REVIEW: "`fusty review`",
    Advice.NOTHING: "nothing needs attention.",
}
_NOTHING_TO_READ = "no instructions, memory or notes"
_OTHERS_NAMED = 5


def show_long(output: Output, today: date | None, *, everything: bool) -> None:
    """Print the current project with its findings, the others in brief, the daemon, and one next step."""
    session = open_session(today, forgiving=True)
    seen = overview(session)
    if output == "json":
        click.echo(_as_json(seen))
        return
    view = seen_from_here(session, seen)
    for paragraph in _Paragraphs(session.locations).of(view, everything=everything):
        click.echo("\n".join(paragraph) + "\n")
    click.echo(_daemon_text(seen))
    step = _step_text(next_step(session, seen, view), session.locations)
    click.echo(f"{click.style('Next:', bold=True)} {step}")


def _as_json(seen: Overview) -> str:
    return as_json.document(
        daemon={"running": seen.running, "pid": seen.pid},
        paused=seen.pause is not None,
        projects=[_project_json(summary.record) for summary in seen.scopes],
        findings=[as_json.finding(finding) for summary in seen.scopes for finding in summary.findings],
    )


def _project_json(record: ScopeRecord) -> dict[str, object]:
    return {
        "path": record.scope.path,
        "origin": record.scope.origin,
        "retired": bool(record.retired),
        "scanned": datetime.fromtimestamp(record.scanned).astimezone(),
        "roots": [as_json.root(known.root, known.counts) for known in record.roots],
    }


def _daemon_text(seen: Overview) -> str:
    if seen.running:
        state = click.style(f"running (pid {seen.pid})", fg="green")
    else:
        state = click.style("not running", fg="red")
    if not seen.pause:
        return f"The daemon is {state}."
    end = time_text(seen.pause.until) if seen.pause.until else "`fusty resume`"
    return f"The daemon is {state}; paused until {end}."


def _step_text(step: NextStep, locations: Locations) -> str:
    if step.to_watch:
        watch = f"`fusty add {os.path.relpath(step.to_watch)}` watches this project."
        return watch if step.advice is Advice.NOTHING else f"{_ADVICE[step.advice]} for what it found. {watch}"
    if step.project is None:
        return _ADVICE[step.advice]
    return f"{_ADVICE[step.advice]} in {printable(locations.abbreviate(step.project))}"


class _Paragraphs:
    """Puts the projects into words, a paragraph of rows for each."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._wording = Wording(locations)

    def of(self, view: LocalView, *, everything: bool) -> Iterator[Iterator[str]]:
        """Yield the current project, the global roots that have something to say, and then the other projects."""
        if view.unwatched:
            yield self._unwatched(view.unwatched)
        for summary in view.here:
            has_news = any(line.level > Level.INFO for line in summary.lines)
            if everything or has_news or not summary.record.scope.root:
                yield self._watched(summary)
        if everything:
            yield from map(self._watched, view.elsewhere)
        elif view.elsewhere:
            yield self._others(view.elsewhere)

    def _unwatched(self, scan: Scan) -> Iterator[str]:
        yield self._heading(scan.scope.path, "not watched")
        if not scan.snapshots:
            yield "  " + dim(_NOTHING_TO_READ)
        for snapshot in scan.snapshots:
            yield "  " + dim(root_summary(snapshot.root, snapshot.parsed.counts, self._locations))
        yield from self._line_rows(lines_of(scan.findings), policy=None)

    def _watched(self, summary: ScopeSummary) -> Iterator[str]:
        record = summary.record
        if record.retired:
            note = f"retired: its folder has been gone since {time_text(record.retired)}; its backups stay"
            yield self._heading(record.scope.path, note)
            return
        yield self._heading(record.scope.path, f"{record.scope.origin}; scanned {time_text(record.scanned)}")
        if not record.roots:
            yield "  " + dim(_NOTHING_TO_READ)
        for known in record.roots:
            yield "  " + dim(root_summary(known.root, known.counts, self._locations))
        yield from self._line_rows(summary.lines, summary.policy)

    def _others(self, summaries: Sequence[ScopeSummary]) -> Iterator[str]:
        """Yield a count of the other projects, and the worst line of the few that most need attention."""
        troubled = [summary for summary in summaries if summary.waiting]
        details = [f"{len(troubled):,} with something to look at" if troubled else "all quiet"]
        if retired := sum(1 for summary in summaries if summary.record.retired):
            details.append(f"{retired:,} retired")
        title = click.style(plural(len(summaries), "other project"), bold=True)
        yield f"{title}  " + dim(f"{', '.join(details)}; `fusty status --all` shows each")
        for summary in troubled[:_OTHERS_NAMED]:
            worst, *rest = summary.waiting
            name = printable(self._locations.abbreviate(summary.record.scope.path))
            more = dim(f", and {len(rest):,} more") if rest else ""
            yield f"  {level_label(worst.level)} {name}: {self._words(worst).removesuffix('.')}{more}"

    def _heading(self, folder: Path, note: str) -> str:
        name = click.style(printable(self._locations.abbreviate(folder)), bold=True)
        return f"{name}  {dim(note)}"

    def _line_rows(self, lines: Sequence[NudgeLine], policy: Policy | None) -> Iterator[str]:
        """Yield each line that can nudge, with the reason if it is quiet, and a count of the rest."""
        minor = 0
        for line in lines:
            if line.level == Level.INFO:
                minor += len(line.findings)
                continue
            parts = [level_label(line.level), self._words(line), dim(f"[{line.id}]")]
            if policy and (silence := policy.silence(line)):
                parts.append(dim(f"({silence.reason})"))
            yield "  " + " ".join(parts)
        if minor:
            yield f"  {level_label(Level.INFO)} " + dim(f"{plural(minor, 'minor point')}, which `fusty check` lists")

    def _words(self, line: NudgeLine) -> str:
        """Return what a line says. One finding about a whole file gives its own message."""
        if not line.first.message:  # a purge has blanked it, so nothing of the file may be quoted
            return printable(self._wording.text(line))
        is_about_whole_file = len(line.findings) == 1 and line.first.line is None
        return printable(line.first.message if is_about_whole_file else self._wording.text_for_person(line))
