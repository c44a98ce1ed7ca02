"""`fusty accept`."""

from datetime import date

import click

from fusty.cli.answering import finding_argument, say_answered
from fusty.cli.options import today_option
from fusty.cli.session import open_session
from fusty.operations import answers
from fusty.system import terminal


@click.command()
@finding_argument
@today_option
def accept(name: str | None, today: date | None) -> None:
    """Keep a finding quiet until it grows by a quarter or its level rises. With no name: the last nudge here.

    A loss is accepted only by its id, at a terminal.
    """
    session = open_session(today, forgiving=True)
    answered = answers.accept(session, name, at_terminal=terminal.can_ask())
    if answered.covers_a_loss:
        say_answered(session, answered, "Accepted as meant; `fusty restore --lost --list` still has it:")
    else:
        say_answered(session, answered, "Accepted until it gets worse:")
