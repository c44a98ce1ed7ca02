"""`fusty check`."""

import sys
from datetime import date
from pathlib import Path

import click

from fusty.cli.console import say
from fusty.cli.options import as_option, format_option, paths_argument, today_option
from fusty.cli.session import open_session
from fusty.model import Level
from fusty.operations.targets import targets_for
from fusty.report import as_json, terminal


@click.command()
@paths_argument
@as_option
@format_option("github", "sarif")
@today_option
@click.option("--all", "everything", is_flag=True, help="List every finding instead of rolling up long lists.")
@click.option(
    "--fail-on",
    type=click.Choice([*map(str, Level), "never"]),
    default="notice",
    show_default=True,
    help="Exit 1 if a finding has this level or a higher one.",
)
@click.option("--ci", is_flag=True, help="Read only the repository's own files and settings.")
@click.option("--since", metavar="REF", help="Report only what is new, worse or lost since this commit.")
def check(
    paths: tuple[Path, ...],
    as_format: str | None,
    output: str,
    today: date | None,
    everything: bool,
    fail_on: str,
    ci: bool,
    since: str | None,
) -> None:
    """Check knowledge files now: those under each PATH, or the current project and the global roots.

    It needs no daemon, ignores snoozes, and writes nothing but fusty's own cache.
    """
    session = open_session(today, repository_only=ci)
    targets = targets_for(session, paths, as_format)
    if since:
        from fusty.history.since import changes_since

        targets = [target for target in targets if paths or not target.scope.root]
        scans = [changes_since(since, session.scanner, target, session.today) for target in targets]
    else:
        scans = session.scan(targets)
    findings = [finding for scan in scans for finding in scan.findings]
    if output == "json":
        roots = [as_json.root(snapshot.root, snapshot.parsed.counts) for scan in scans for snapshot in scan.snapshots]
        click.echo(as_json.document(today=session.today, roots=roots, findings=list(map(as_json.finding, findings))))
    elif output != "text":
        from fusty.report import for_ci

        click.echo((for_ci.github if output == "github" else for_ci.sarif)(findings, session.folder), nl=False)
    elif findings or any(scan.snapshots for scan in scans):
        click.echo("\n".join(terminal.findings_text(scans, session.locations, everything=everything)))
    else:
        say("No knowledge files found here. If there are some, name their format with --as.")
    if broken := [error for scan in scans for error in scan.finder.broken_settings]:
        raise broken[0]
    sys.exit(int(fail_on != "never" and any(finding.level >= Level[fail_on.upper()] for finding in findings)))
