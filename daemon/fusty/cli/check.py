"""`fusty check`."""

import atexit
import gc
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from fusty.cli.console import say
from fusty.cli.options import Output, as_option, format_option, paths_argument, today_option
from fusty.cli.session import find_room_for_exports, open_session
from fusty.model import Finding, Level
from fusty.operations import check as checking
from fusty.operations.session import Session, require_sound_settings
from fusty.report import as_json, terminal
from fusty.scan import Scan

_FAIL_ON: dict[str, Level | None] = {**{str(level): level for level in Level}, "never": None}


@click.command()
@paths_argument
@as_option
@format_option("github", "sarif")
@today_option
@click.option("--all", "everything", is_flag=True, help="List every finding instead of rolling up long lists.")
@click.option(
    "--fail-on",
    type=click.Choice(list(_FAIL_ON)),
    default="notice",
    show_default=True,
    help="Exit 1 if a finding has this level or a higher one.",
)
@click.option("--ci", is_flag=True, help="Read only the repository's own files and settings.")
@click.option("--since", metavar="REF", help="Report only what is new, worse or lost since this commit.")
def check(
    paths: tuple[Path, ...],
    as_format: str | None,
    output: Output,
    today: date | None,
    everything: bool,
    fail_on: str,
    ci: bool,
    since: str | None,
) -> None:
    """Check knowledge files now: those under each PATH, or the current project and the global roots.

    It needs no daemon, ignores snoozes, and writes nothing but fusty's own cache.
    """
    # On its way out Python would seek cycles among all that was imported and scanned, and a check has none to close.
    atexit.register(gc.freeze)
    session = open_session(today, repository_only=ci)
    if since:
        find_room_for_exports(session.locations)
    scans = checking.check(session, paths, as_format=as_format, since=since)
    findings = [finding for scan in scans for finding in scan.findings]
    if output == "text":
        _print_text(session, scans, everything=everything)
    elif output == "json":
        _print_json(session, scans, findings)
    else:
        _print_for_ci(session, scans, findings, output)
    require_sound_settings(scans)
    if checking.fails(findings, _FAIL_ON[fail_on]):
        sys.exit(1)


def _print_text(session: Session, scans: Sequence[Scan], *, everything: bool) -> None:
    if any(scan.snapshots or scan.findings for scan in scans):
        click.echo("\n".join(terminal.findings_text(scans, session.locations, everything=everything)))
    else:
        say("No knowledge files found here. If there are some, name their format with --as.")


def _print_json(session: Session, scans: Sequence[Scan], findings: Sequence[Finding]) -> None:
    roots = [as_json.root(snapshot.root, snapshot.parsed.counts) for scan in scans for snapshot in scan.snapshots]
    described = [as_json.finding(finding) for finding in findings]
    click.echo(as_json.document(today=session.today, roots=roots, findings=described))


def _print_for_ci(session: Session, scans: Sequence[Scan], findings: Sequence[Finding], output: Output) -> None:
    from fusty.report import for_ci

    text = for_ci.github(findings, session.folder) if output == "github" else for_ci.sarif(scans, session.folder)
    click.echo(text, nl=False)
