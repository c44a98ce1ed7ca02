"""`fusty demo`."""

import signal
from pathlib import Path
from textwrap import indent

import click

from fusty.install.demo import story
from fusty.text.words import printable


@click.command()
@click.argument(
    "folder", required=False, metavar="[DIR]", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def demo(folder: Path | None) -> None:
    """See fusty catch a renamed file and a wiped memory, with the real daemon, git and hook, in a throwaway home.

    With DIR, the example is added to a copy of that folder.
    """
    # Taken as Ctrl-C, so that the demo's daemon does not outlive a closed terminal.
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    with story(folder) as steps:
        for number, (description, shown) in enumerate(steps, 1):
            click.secho(f"{number}. {printable(description)}\n", bold=True)
            if shown:
                click.echo(indent("\n".join(map(printable, shown.split("\n"))), "   "))
    click.echo("That home and its daemon are gone again. To set fusty up for real, run `fusty init` in a project.")
