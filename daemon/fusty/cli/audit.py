"""`fusty audit`."""

from datetime import date
from pathlib import Path

import click
from msgspec import to_builtins
from msgspec.structs import asdict

from fusty.cli.options import Output, format_option, path_argument, today_option
from fusty.cli.session import open_session
from fusty.operations.audit.subject import read_subject
from fusty.operations.audit.worksheet import worksheet_for
from fusty.report import as_json
from fusty.report.worksheet import markdown
from fusty.text.credentials import masked_within


@click.command()
@path_argument
@click.option("--digest", is_flag=True, help="Include a digest of each captured transcript.")
@format_option("markdown")
@today_option
def audit(path: Path | None, digest: bool, output: Output, today: date | None) -> None:
    """Print the audit worksheet, as Markdown or JSON. It changes nothing."""
    session = open_session(today)
    sheet = worksheet_for(session, read_subject(session, path), digests=digest)
    if output == "json":
        sections = masked_within(to_builtins(sheet.sections, enc_hook=str))
        click.echo(as_json.document(**asdict(sheet) | {"sections": sections}))
    else:
        click.echo(markdown(sheet))
