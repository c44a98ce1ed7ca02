"""`fusty why`."""

import textwrap
from datetime import date

import click

from fusty.checks import CHECKS
from fusty.cli.answers import name_argument, named_lines
from fusty.cli.console import say
from fusty.cli.options import format_option, today_option
from fusty.cli.session import open_session
from fusty.delivery import policy
from fusty.delivery.lines import NudgeLine
from fusty.model import Finding
from fusty.operations.session import Session
from fusty.operations.standing import ProjectStatus, alone, as_if, here
from fusty.operations.targets import scopes_for
from fusty.report import as_json, manual
from fusty.report.terminal import dim, line_heading, moment, sentence, setting_text
from fusty.text.words import plural, printable

_SHOWN = 5


def _timing(standing: ProjectStatus, line: NudgeLine) -> tuple[str, str]:
    """When it was last delivered, and when it will speak next."""
    throttle, whole = standing.policy.throttle, standing.line_of(line.first)
    answer = throttle.answers.get(line.id) or throttle.answers.get(whole.id)
    verdict = policy.answered(answer) if answer else standing.policy.judge(whole)
    state = throttle.lines.get(whole.id)
    last = f"{moment(state.delivered)} ({plural(state.times, 'time')} in all)" if state and state.delivered else "never"
    if not standing.watched:
        return last, "never: this place is not watched; `fusty add` changes that"
    later = f"from {moment(verdict.until)}" if verdict.until else "not for now"
    return last, f"{'at the next prompt' if verdict.due else later}: {verdict.reason}"


def _setting(session: Session, standing: ProjectStatus, finding: Finding) -> str:
    snapshot = standing.scan.snapshot_of(finding)
    text = setting_text(finding, snapshot.settings if snapshot else None, session.locations)
    return text.replace(",", f" = {finding.limit},", 1) if finding.limit is not None and "months" not in text else text


def _wrapped(label: str, text: str) -> str:
    rows = textwrap.wrap(printable(text), 90, break_long_words=False, break_on_hyphens=False)
    return f"  {label:<9}" + ("\n" + " " * 11).join(rows)


@click.command()
@name_argument
@format_option()
@today_option
def why(name: str | None, output: str, today: date | None) -> None:
    """Explain a finding, a check, or everything here: the rule, the setting, and when it will speak."""
    session = open_session(today, forgiving=True)
    standings = as_if(session.refresher, scopes_for(session)) if today else here(session)
    chosen = named_lines(standings, name) if name else _everything(standings)
    chosen.sort(key=lambda pair: -pair[1].level)
    page = manual.sections()[name] if name in CHECKS else ""
    if output == "json":
        findings = [row for standing, line in chosen for row in _described(session, standing, line)]
        click.echo(as_json.document(findings=findings, **({"manual": page} if page else {})))
        return
    if page:
        click.echo(f"{click.style(name, bold=True)}\n\n{page}\n")
    for standing, line in chosen:
        click.echo(line_heading(line, session.locations))
        _list(line, whole=bool(name))
        last, following = _timing(standing, line)
        rows = {
            "rule": "" if page else manual.rule(line.check),
            "setting": _setting(session, standing, line.first),
            "told": last,
            "speaks": following,
            "to fix": line.first.remedy,
        }
        click.echo("\n".join(_wrapped(label, text) for label, text in rows.items() if text) + "\n")
    if not chosen:
        say("It has found nothing here." if name else "Nothing needs attention here.")


def _everything(standings: list[ProjectStatus]) -> list[tuple[ProjectStatus, NudgeLine]]:
    """Findings that were answered one by one have left their lines, and are explained by themselves."""
    found = []
    for standing in standings:
        lines, answers = standing.lines, standing.policy.throttle.answers
        listed = {finding.id for line in lines for finding in line.findings}
        apart = [alone(f) for f in standing.scan.findings if f.id in answers and f.id not in listed]
        found += [(standing, line) for line in (*lines, *apart)]
    return found


def _described(session: Session, standing: ProjectStatus, line: NudgeLine) -> list[dict[str, object]]:
    last, following = _timing(standing, line)
    shared = {"line_id": line.id, "rule": manual.rule(line.check), "last_delivered": last, "next": following}
    return [as_json.finding(f) | shared | {"setting": _setting(session, standing, f)} for f in line.findings]


def _list(line: NudgeLine, *, whole: bool) -> None:
    shown = line.findings if whole else line.findings[: _SHOWN if line.level else 1]
    for finding in shown:
        click.echo(f"  {sentence(finding)}" + ("" if finding.id == line.id else dim(f" [{finding.id}]")))
        if finding.evidence:
            click.echo(f"    {dim(finding.evidence)}")
    if more := len(line.findings) - len(shown):
        click.echo(f"  {dim(f'… and {more:,} more: `fusty why {line.id}`')}")
