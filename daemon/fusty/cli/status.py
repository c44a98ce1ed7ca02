"""`fusty status`. With --short it runs at every shell prompt, so the long form is imported only when needed."""

import os
from datetime import date

import click

from fusty.cli.options import Output, format_option, today_option


@click.command()
@click.option("--short", is_flag=True, help="One segment for a shell prompt or a status line; empty when all is well.")
@click.option("--all", "everything", is_flag=True, help="Show every watched project in full.")
@format_option()
@today_option
def status(short: bool, everything: bool, output: Output, today: date | None) -> None:
    """Show what needs attention in this project, then in the others, and one next step."""
    if short:
        _show_short(output)
    else:
        from fusty.cli.status_long import show_long

        show_long(output, today, everything=everything)


def _show_short(output: Output) -> None:
    from fusty.delivery.summary import unanswered
    from fusty.system.locations import Locations

    count, level = unanswered(Locations(os.environ), os.getcwd())
    if output == "json":
        # Written out, because importing an encoder would cost more than all the rest.
        click.echo(f'{{"version": 1, "count": {count}, "level": "{level}"}}')
    elif count:
        click.echo(f"fusty: {count} {level}")
