"""`fusty doctor`."""

import sys

import click

from fusty.cli.options import format_option
from fusty.cli.session import open_session
from fusty.install.doctor import examine
from fusty.report import as_json
from fusty.text.words import printable

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@format_option()
def doctor(output: str) -> None:
    """Test the chain from a file to a nudge, link by link. Exits 1 if a link is broken."""
    results = list(examine(open_session().locations))
    if output == "json":
        click.echo(as_json.document(results=results))
    else:
        for result in results:
            status = click.style(f"{result.status:<8}", fg=_COLOURS[result.status])
            click.echo(f"{status}{result.name:<14}{printable(result.detail)}")
            if result.remedy:
                click.echo(f"{'':<22}→ {result.remedy}")
    sys.exit(int(any(result.status == "fault" for result in results)))
