"""Printing messages, and asking for a yes or a no."""

import os
from pathlib import Path

import click

from fusty.errors import FustyError, explain
from fusty.system import terminal
from fusty.system.locations import Locations
from fusty.text.words import printable


def say(message: str = "") -> None:
    """Print a message without its control characters. It goes to stderr, so that stdout holds only results."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def say_error(error: FustyError | OSError) -> None:
    """Print an error with its remedy."""
    if isinstance(error, PermissionError) and isinstance(error.filename, str):
        from fusty.system import privacy

        if privacy.is_withheld(Path(error.filename), Locations(os.environ).home):
            error = FustyError(privacy.CAUSE, privacy.remedy_for_a_command(), path=error.filename)
    say(f"fusty: {explain(error)}")


def short_path(path: Path | str, locations: Locations) -> str:
    """Return the shorter way to name a file: from the current folder, or from the home folder."""
    return min(os.path.relpath(path), locations.abbreviate(path), key=len)


def require_terminal() -> None:
    """Refuse to go on if there is nobody to ask."""
    if not terminal.can_ask():
        raise FustyError("there is no terminal to ask at, so nothing was changed", "Pass --yes to go ahead.")


def confirm(question: str, *, yes: bool) -> bool:
    """Whether the person agrees. With `yes`, they already have."""
    if yes:
        return True
    require_terminal()
    return click.confirm(question, err=True)
