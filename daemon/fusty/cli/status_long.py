"""`fusty status` without --short."""

from collections.abc import Iterator
from datetime import date, datetime

import click

from fusty.cli.options import Output
from fusty.cli.session import open_session
from fusty.delivery.lines import NudgeLine
from fusty.model import Level
from fusty.operations.session import Session
from fusty.operations.status import Advice, NextStep, Overview, ScopeSummary, next_step, overview
from fusty.report import as_json
from fusty.report.terminal import dim, level_label, root_summary, time_text
from fusty.store.state import ScopeRecord
from fusty.system.locations import Locations
from fusty.text.words import printable

_ADVICE = {
    Advice.SET_UP: "`fusty init` in a project sets fusty up; `fusty demo` shows what it does.",
    Advice.START: "`fusty start`",
    Advice.RESTORE: "`fusty restore --lost`",
    Advice.REVIEW: "`fusty review`",
    Advice.NOTHING: "nothing needs attention.",
}


def show_long(output: Output, today: date | None) -> None:
    """Print the daemon, each watched project with its findings, and one next step."""
    session = open_session(today, forgiving=True)
    seen = overview(session)
    if output == "json":
        click.echo(_as_json(seen))
        return
    click.echo(_daemon_text(seen))
    for summary in seen.scopes:
        click.echo("\n" + "\n".join(_scope_rows(session, summary)))
    step = _step_text(next_step(session, seen), session.locations)
    click.echo(f"\n{click.style('Next:', bold=True)} {step}")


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


def _scope_rows(session: Session, summary: ScopeSummary) -> Iterator[str]:
    """Yield the scope's heading, its roots, each line that can nudge, and a count of the rest."""
    record = summary.record
    name = click.style(printable(session.locations.abbreviate(record.scope.path)), bold=True)
    if record.retired:
        yield f"{name}  " + dim(
            f"retired: its folder has been gone since {time_text(record.retired)}; its backups stay"
        )
        return
    yield f"{name}  " + dim(f"{record.scope.origin}; scanned {time_text(record.scanned)}")
    for known in record.roots:
        yield "  " + dim(root_summary(known.root, known.counts))
    minor = 0
    for line in summary.lines:
        if line.level == Level.INFO:
            minor += len(line.findings)
        else:
            yield "  " + _line_text(session, summary, line)
    if minor:
        yield f"  {level_label(Level.INFO)} " + dim(f"{minor:,} more, which `fusty check` lists")


def _line_text(session: Session, summary: ScopeSummary, line: NudgeLine) -> str:
    """Return the line as a row, with the reason if it is quiet. One finding about a whole file gives its message."""
    about_whole_file = len(line.findings) == 1 and line.first.line is None
    text = line.first.message if about_whole_file else ""
    if not text:  # also after a purge, which blanks the stored messages
        text = session.refresher.wording.text(line)
    parts = [level_label(line.level), printable(text), dim(f"[{line.id}]")]
    if silence := summary.policy.silence(line):
        parts.append(dim(f"({silence.reason})"))
    return " ".join(parts)


def _step_text(step: NextStep, locations: Locations) -> str:
    advice = _ADVICE[step.advice]
    return f"{advice} in {printable(locations.abbreviate(step.elsewhere))}" if step.elsewhere else advice
