"""`fusty snooze`."""

from datetime import date

import click

from fusty.cli.answering import finding_argument, for_option, say_answered
from fusty.cli.options import today_option
from fusty.cli.session import open_session
from fusty.operations import answers
from fusty.report.terminal import time_text


@click.command()
@finding_argument
@for_option
@today_option
def snooze(name: str | None, seconds: float | None, today: date | None) -> None:
    """Keep a finding or a check quiet for a time; 7 days unless told. With no name: the last nudge here."""
    session = open_session(today, forgiving=True)
    snoozed = answers.snooze(session, name, seconds)
    ending = ":" if snoozed.answered.lines else "."
    say_answered(session, snoozed.answered, f"Snoozed until {time_text(snoozed.until)}{ending}")
