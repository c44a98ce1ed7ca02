"""`fusty why`."""

import json
import textwrap
from collections.abc import Mapping
from datetime import date

import click

from fusty.checks.registry import CHECKS
from fusty.checks.remedies import remedies_of
from fusty.cli.answering import finding_argument
from fusty.cli.console import say
from fusty.cli.options import Output, format_option, today_option
from fusty.cli.session import open_session
from fusty.delivery.lines import NudgeLine
from fusty.delivery.wording import rewordable_lines
from fusty.model import Finding, Level
from fusty.operations.project_status import ProjectLine, ProjectStatus
from fusty.operations.why import Timing, lines_to_explain, setting_behind, timing_of
from fusty.report import as_json, manual
from fusty.report.terminal import dim, finding_text, line_heading, time_text
from fusty.system.locations import Locations
from fusty.text.words import plural, printable

_FINDINGS_SHOWN = 5
_MINOR_FINDINGS_SHOWN = 1
_LABEL_WIDTH = 11
_TEXT_WIDTH = 90


@click.command()
@finding_argument
@format_option()
@today_option
def why(name: str | None, output: Output, today: date | None) -> None:
    """Explain a finding, a check, or everything here: the rule, the setting, and when it will speak."""
    session = open_session(today, forgiving=True)
    lines = lines_to_explain(session, name)
    page = manual.section(name) if name in CHECKS else ""
    wording = rewordable_lines(name) if name in CHECKS else {}
    if output == "json":
        _print_json(lines, page, wording, session.locations)
        return
    if page:
        click.echo(f"{click.style(name, bold=True)}\n\n{page}\n")
        _print_wording(wording)
    for item in lines:
        click.echo(line_heading(item.line, session.locations))
        _print_findings(item.line, every_one=bool(name))
        _print_explanation(item, session.locations, with_rule=not page)
    if not lines:
        say("It has found nothing here." if name else "Nothing needs attention here.")


def _print_json(lines: list[ProjectLine], page: str, wording: Mapping[str, object], locations: Locations) -> None:
    findings = []
    for item in lines:
        timing = timing_of(item)
        about_line = {
            "line_id": item.line.id,
            "rule": manual.rule(item.line.check),
            "last_delivered": _told_text(timing),
            "next": _speaks_text(timing),
        }
        for finding in item.line.findings:
            setting = _setting_text(item.status, finding, locations)
            findings.append({**as_json.finding(finding), **about_line, "setting": setting})
    if page:
        click.echo(as_json.document(findings=findings, manual=page, wording=wording))
    else:
        click.echo(as_json.document(findings=findings))


def _print_wording(wording: Mapping[str, object]) -> None:
    """Print a check's lines in a nudge as TOML, ready to be copied into the person's own wording."""
    if wording:
        click.echo(dim("Its wording, which [lines] in a wording.toml beside your settings can change:"))
        for key, template in wording.items():
            click.echo(dim(f"  {key} = {json.dumps(template, ensure_ascii=False)}"))
        click.echo()


def _print_findings(line: NudgeLine, *, every_one: bool) -> None:
    most = _MINOR_FINDINGS_SHOWN if line.level == Level.INFO else _FINDINGS_SHOWN
    shown = line.findings if every_one else line.findings[:most]
    for finding in shown:
        own_id = "" if finding.id == line.id else dim(f" [{finding.id}]")
        click.echo(f"  {finding_text(finding)}{own_id}")
        if finding.evidence:
            click.echo(f"    {dim(finding.evidence)}")
    if more := len(line.findings) - len(shown):
        click.echo("  " + dim(f"… and {more:,} more: `fusty why {line.id}`"))


def _print_explanation(item: ProjectLine, locations: Locations, *, with_rule: bool) -> None:
    timing = timing_of(item)
    rows = {
        "rule": manual.rule(item.line.check) if with_rule else "",
        "ids": _ids_text(item.line),
        "setting": _setting_text(item.status, item.line.first, locations),
        "told": _told_text(timing),
        "speaks": _speaks_text(timing),
        "to fix": remedies_of(item.line.findings, most=1)[0],
    }
    for label, text in rows.items():
        if text:
            click.echo(_labelled(label, text))
    click.echo()


def _ids_text(line: NudgeLine) -> str:
    """Explain the id in a line's heading, if that is not the id of its finding."""
    if line.id == line.first.id:
        return ""
    return f"{line.id} stands for all such findings here; the id after a finding, for that one alone"


def _labelled(label: str, text: str) -> str:
    """Return the text, wrapped in a column to the right of its label."""
    rows = textwrap.wrap(printable(text), _TEXT_WIDTH, break_long_words=False, break_on_hyphens=False)
    line_break = "\n" + " " * _LABEL_WIDTH
    return f"  {label}".ljust(_LABEL_WIDTH) + line_break.join(rows)


def _setting_text(status: ProjectStatus, finding: Finding, locations: Locations) -> str:
    setting = setting_behind(status, finding)
    if not setting:
        return ""
    value = "" if setting.value is None else f" = {setting.value}"
    return f"{setting.name}{value}, from {locations.abbreviate(setting.source)}"


def _told_text(timing: Timing) -> str:
    if timing.last_told is None:
        return "never"
    return f"{time_text(timing.last_told)} ({plural(timing.times_told, 'time')} in all)"


def _speaks_text(timing: Timing) -> str:
    verdict = timing.verdict
    if verdict is None:
        return "never: this place is not watched; `fusty add` changes that"
    if verdict.due:
        return f"at the next prompt: {verdict.reason}"
    if verdict.until:
        return f"from {time_text(verdict.until)}: {verdict.reason}"
    return f"not for now: {verdict.reason}"
