"""`fusty demo`."""

from pathlib import Path

import click

from fusty.install.demo import run
from fusty.text.words import printable


@click.command()
@click.argument(
    "folder", required=False, metavar="[DIR]", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def demo(folder: Path | None) -> None:
    """See a nudge arrive: the real daemon and hook, in a throwaway home, on a copy of an example or of DIR."""
    for number, (step, printed) in enumerate(run(folder), 1):
        click.secho(f"{number}. {printable(step)}", bold=True)
        if printed:
            click.echo(f"\n{printed}")
    click.echo("That home is gone again. To set fusty up for real, run `fusty init` in a project.")
