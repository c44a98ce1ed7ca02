"""`fusty pause` and `fusty resume`."""

from datetime import date

import click

from fusty.cli.answering import finding_argument, for_option
from fusty.cli.console import say
from fusty.cli.options import today_option
from fusty.cli.session import open_session
from fusty.operations import answers
from fusty.report.terminal import time_text


@click.command()
@for_option
@today_option
def pause(seconds: float | None, today: date | None) -> None:
    """Keep every project quiet, until `fusty resume` or for a time. A loss still speaks."""
    until = answers.pause(open_session(today, forgiving=True), seconds)
    end = time_text(until) if until else "`fusty resume`"
    say(f"Paused until {end}.")


@click.command()
@finding_argument
@today_option
def resume(name: str | None, today: date | None) -> None:
    """End a pause. With a name: take back the snooze or accept of that finding or check."""
    session = open_session(today, forgiving=True)
    if name:
        had_answer = answers.take_back(session, name)
        if had_answer:
            say(f"{name} is no longer snoozed or accepted, so fusty may nudge about it again.")
        else:
            say(f"{name} was not snoozed or accepted.")
    else:
        was_paused = answers.end_pause(session)
        say("Resumed." if was_paused else "fusty was not paused.")
