"""The long form of `fusty status`: what the daemon last found, and one next step."""

from collections.abc import Iterator
from datetime import date, datetime

import click

from fusty.cli.session import open_session
from fusty.delivery.policy import Policy
from fusty.model import Finding, Level
from fusty.operations import standing
from fusty.operations.catch_up import refresh_watched
from fusty.operations.session import Session
from fusty.operations.targets import scopes_for, watched_targets
from fusty.report import as_json
from fusty.report.terminal import dim, level_label, moment, root_summary
from fusty.store.state import Answer, ScopeRecord, State
from fusty.system.instance import daemon_pid
from fusty.text.words import printable

Row = tuple[ScopeRecord, list[Finding], Policy]


def _gather(session: Session, today: date | None, *, running: bool) -> tuple[list[Row], Answer | None]:
    if not session.config.projects and not State.path(session.locations).exists():
        return [], None
    if today:
        pretended = {item.record.scope.key: item for item in standing.as_if(session.refresher, scopes_for(session))}
    else:
        pretended = {}
        known = {record.scope.key for record in session.records()}
        new = [t.scope for t in watched_targets(session) if t.scope.origin == "added" and t.scope.key not in known]
        if behind := new + ([] if running else scopes_for(session)):
            refresh_watched(session.refresher, behind)
    with session.refresher.publisher() as publisher:
        state = publisher.state
        records = [record for record in state.scopes() if session.config.watches(record.scope.path) is not False]
        rows: list[Row] = []
        for record in records:
            if item := pretended.get(record.scope.key):
                rows.append((record, item.scan.findings, item.policy))
            else:
                findings = [] if record.retired else state.findings(record.scope.key)
                rows.append((record, findings, publisher.policy(record, state.throttle(record.throttle_key))))
        return rows, publisher.pause


def show(output: str, today: date | None) -> None:
    session = open_session(today, forgiving=True)
    pid = daemon_pid(session.locations)
    rows, pause = _gather(session, today, running=pid is not None)
    if output == "json":
        projects = [
            {
                "path": record.scope.path,
                "origin": record.scope.origin,
                "retired": bool(record.retired),
                "scanned": datetime.fromtimestamp(record.scanned).astimezone(),
                "roots": [as_json.root(known.root, known.counts) for known in record.roots],
            }
            for record, *_ in rows
        ]
        findings = [as_json.finding(finding) for _, found, _ in rows for finding in found]
        daemon = {"running": pid is not None, "pid": pid}
        click.echo(as_json.document(daemon=daemon, paused=bool(pause), projects=projects, findings=findings))
        return
    state = click.style(f"running (pid {pid})", fg="green") if pid is not None else click.style("not running", fg="red")
    paused = f"; paused until {moment(pause.until) if pause.until else '`fusty resume`'}" if pause else ""
    click.echo(f"The daemon is {state}{paused}.")
    for row in rows:
        click.echo("\n".join(_scope_text(session, *row)))
    click.echo(f"\n{click.style('Next:', bold=True)} {_next_step(session, rows, running=pid is not None)}")


def _scope_text(session: Session, record: ScopeRecord, findings: list[Finding], policy: Policy) -> Iterator[str]:
    name = click.style(printable(session.locations.abbreviate(record.scope.path)), bold=True)
    if record.retired:
        yield f"\n{name}  {dim(f'retired: its folder has been gone since {moment(record.retired)}; its backups stay')}"
        return
    yield f"\n{name}  {dim(f'{record.scope.origin}; scanned {moment(record.scanned)}')}"
    yield from (f"  {dim(root_summary(known.root, known.counts))}" for known in record.roots)
    lines = policy.lines(findings)
    for line in (line for line in lines if line.level):
        quiet = f" {dim(f'({silence.reason})')}" if (silence := policy.silence(line)) else ""
        text = line.first.message if len(line.findings) == 1 and line.first.line is None else ""
        text = printable(text or session.refresher.wording.text(line))
        yield f"  {level_label(line.level)} {text} {dim(f'[{line.id}]')}{quiet}"
    if minor := sum(len(line.findings) for line in lines if not line.level):
        yield f"  {level_label(Level.INFO)} {dim(f'{minor:,} more, which `fusty check` lists')}"


def _next_step(session: Session, rows: list[Row], *, running: bool) -> str:
    if not session.locations.shim.exists() and not running:
        return "`fusty init` in a project sets fusty up; `fusty demo` shows what it does."
    here = {scope.key for scope in scopes_for(session)}
    waiting = [
        (record, line) for record, found, policy in rows for line in policy.lines(found) if not policy.silence(line)
    ]
    if worst := max(waiting, key=lambda pair: (pair[1].level, pair[0].scope.key in here), default=None):
        where = (
            "" if worst[0].scope.key in here else f" in {printable(session.locations.abbreviate(worst[0].scope.path))}"
        )
        if running or worst[1].is_loss:
            return f"`fusty {'restore --lost' if worst[1].is_loss else 'review'}`{where}"
    return "nothing needs attention." if running else "`fusty start`"
