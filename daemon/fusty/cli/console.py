"""Talking to the person."""

import sys

import click

from fusty.errors import FustyError
from fusty.text.words import printable


def say(message: str = "") -> None:
    """Messages go to stderr, so that stdout holds only results."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str, *, yes: bool) -> bool:
    if not yes and not at_terminal():
        raise FustyError("there is no terminal to ask at, so nothing was changed", "Pass --yes to go ahead.")
    return yes or click.confirm(question, err=True)
