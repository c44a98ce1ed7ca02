"""The options and arguments that many commands share. `status --short` imports this, so it stays light."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
Output = Literal["text", "json", "github", "sarif", "markdown"]

# A path that cannot be read is fusty's to explain, with a remedy.
ANY_PATH = click.Path(path_type=Path, readable=False)
# Waits and snoozes are counted from --today, and must not run off either end of the calendar.
_FIRST_YEAR = 1900
_LAST_YEAR = 9000


def format_option(*others: Output) -> Callable[[Command], Command]:
    """Return a decorator that adds --format, offering text, JSON and any others."""
    choices = click.Choice(["text", "json", *others])
    return click.option("--format", "output", type=choices, default="text", help="How to print the result.")


def as_option(command: Command) -> Command:
    """Add --as, which names the format to read a path in."""
    from fusty.formats import FORMATS

    return click.option("--as", "as_format", type=click.Choice(list(FORMATS)), help="Read PATH in this format.")(
        command
    )


def _day_within_calendar(context: click.Context, parameter: click.Parameter, given: datetime | None) -> date | None:
    if given is None:
        return None
    if not _FIRST_YEAR <= given.year <= _LAST_YEAR:
        raise click.BadParameter(f"give a day in the years {_FIRST_YEAR} to {_LAST_YEAR}")
    return given.date()


today_option = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=_day_within_calendar,
    help="Act as if it were this day.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would be done, and do nothing.")
paths_argument = click.argument("paths", nargs=-1, type=ANY_PATH, metavar="[PATH]...")
path_argument = click.argument("path", required=False, type=ANY_PATH)
entries_argument = click.argument("names", nargs=-1, required=True, metavar="ENTRY...")
