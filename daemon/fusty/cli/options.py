"""The options and arguments that many commands share. `status --short` imports this, so it stays light."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def format_option(*others: str) -> Callable[[F], F]:
    choices = click.Choice(["text", "json", *others])
    return click.option("--format", "output", type=choices, default="text", help="How to print the result.")


def _within_calendar(context: click.Context, parameter: click.Parameter, day: datetime | None) -> datetime | None:
    # Waits and snoozes are counted from it, and must not run off either end of the calendar.
    if day and not 1900 <= day.year <= 9000:
        raise click.BadParameter("give a day in the years 1900 to 9000")
    return day


today_option = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=_within_calendar,
    help="Act as if it were this day.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would be done, and do nothing.")
paths_argument = click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[PATH]...")
path_argument = click.argument("path", required=False, type=click.Path(path_type=Path, readable=False))
