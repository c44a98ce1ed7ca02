"""`fusty status`. With --short it runs at every shell prompt, so the rest is imported only when needed."""

import os
from datetime import date

import click

from fusty.cli.options import format_option, today_option


@click.command()
@click.option("--short", is_flag=True, help="One segment for a shell prompt or a status line; empty when all is well.")
@format_option()
@today_option
def status(short: bool, output: str, today: date | None) -> None:
    """Show the daemon, the projects and what needs attention."""
    if not short:
        from fusty.cli.overview import show

        show(output, today)
        return
    from fusty.delivery.summary import unanswered
    from fusty.system.locations import Locations

    locations = Locations(os.environ)
    count, level = unanswered(locations, os.getcwd())
    if output == "json":
        click.echo(f'{{"version": 1, "count": {count}, "level": "{level}"}}')
    elif count:
        click.echo(f"fusty: {count} {level}")
