"""`fusty doctor` and `fusty demo`."""

import sys
from pathlib import Path

import click

from fusty.cli.session import Session, format_option
from fusty.report import as_json
from fusty.text.words import printable

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@format_option()
def doctor(output: str) -> None:
    """Test the chain from a file to a nudge, link by link. Exits 1 if a link is broken."""
    from fusty.install.doctor import examine

    results = list(examine(Session().places))
    if output == "json":
        click.echo(as_json.document(results=results))
    for result in results if output == "text" else ():
        status = click.style(f"{result.status:<8}", fg=_COLOURS[result.status])
        click.echo(f"{status}{result.name:<14}{printable(result.detail)}")
        if result.remedy:
            click.echo(f"{'':<22}→ {result.remedy}")
    sys.exit(int(any(result.status == "fault" for result in results)))


@click.command()
@click.argument(
    "folder", required=False, metavar="[DIR]", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def demo(folder: Path | None) -> None:
    """See a nudge arrive: the real daemon and hook, in a throwaway home, on a copy of an example or of DIR."""
    from fusty.install.demo import run

    for number, (step, printed) in enumerate(run(folder), 1):
        click.secho(f"{number}. {printable(step)}", bold=True)
        if printed:
            click.echo(f"\n{printed}")
    click.echo("That home is gone again. To set fusty up for real, run `fusty init` in a project.")
