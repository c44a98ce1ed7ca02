"""What the commands that answer findings share: their arguments, and the list of what an answer covers."""

import re

import click

from fusty.checks.registry import CHECKS
from fusty.cli.console import say
from fusty.operations.answers import SECONDS_A_DAY, Answered, loss_remedy
from fusty.operations.session import Session

_DURATION = re.compile(
    r"(?P<number>\d{1,4}(?:\.\d+)?) ?(?P<unit>s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)?"
)
_SECONDS_BY_INITIAL = {"s": 1, "m": 60, "h": 3600, "d": SECONDS_A_DAY, "w": 7 * SECONDS_A_DAY}


def _complete_check(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in CHECKS if name.startswith(start)]


def _parse_duration(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    """Return a length of time in seconds. A bare number counts days."""
    if text is None:
        return None
    match = _DURATION.fullmatch(text.strip().lower())
    if not match or float(match["number"]) == 0:
        raise click.BadParameter("give a length of time such as 90m, 12h, 3d or 2w")
    unit = match["unit"] or "days"
    return float(match["number"]) * _SECONDS_BY_INITIAL[unit[0]]


finding_argument = click.argument("name", required=False, metavar="[ID|CHECK]", shell_complete=_complete_check)
for_option = click.option("--for", "seconds", metavar="TIME", callback=_parse_duration, help="Such as 12h, 3d or 2w.")


def say_answered(session: Session, answered: Answered, heading: str) -> None:
    """List the lines that an answer covers under a heading, after a word on any loss that it does not."""
    if answered.loss_left_out:
        say(f"That does not cover the loss. {loss_remedy(answered.loss_left_out)}")
    say(heading)
    for item in answered.lines:
        line = item.line
        text = line.first.message if len(line.findings) == 1 else session.refresher.wording.text(line)
        say(f"  {text}")
