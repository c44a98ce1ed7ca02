"""`fusty doctor`."""

import sys

import click

from fusty.cli.options import Output, format_option
from fusty.cli.session import open_session
from fusty.install.doctor import examine
from fusty.report import as_json
from fusty.text.words import printable

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}
_STATUS_WIDTH = 8
_NAME_WIDTH = 16


@click.command()
@format_option()
def doctor(output: Output) -> None:
    """Test the chain from a file to a nudge, link by link. Exits 1 if a link is broken."""
    results = list(examine(open_session().locations))
    if output == "json":
        click.echo(as_json.document(results=results))
    else:
        indent = " " * (_STATUS_WIDTH + _NAME_WIDTH)
        for result in results:
            status = click.style(result.status.ljust(_STATUS_WIDTH), fg=_COLOURS[result.status])
            click.echo(status + result.name.ljust(_NAME_WIDTH) + printable(result.detail))
            if result.remedy:
                click.echo(f"{indent}→ {result.remedy}")
    if any(result.status == "fault" for result in results):
        sys.exit(1)
