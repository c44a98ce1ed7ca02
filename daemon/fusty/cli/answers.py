"""`fusty snooze`, `accept`, `pause` and `resume`."""

import re
from datetime import date

import click

from fusty.checks import CHECKS, LOSS
from fusty.cli.console import say
from fusty.cli.options import today_option
from fusty.cli.session import open_session
from fusty.delivery.lines import NudgeLine
from fusty.errors import FustyError, UsageError
from fusty.operations import standing
from fusty.operations.session import Session
from fusty.operations.standing import ProjectStatus
from fusty.operations.targets import project_at
from fusty.report.terminal import moment
from fusty.settings.layers import unknown
from fusty.store.state import Answer
from fusty.system.terminal import can_ask

name_argument = click.argument(
    "name",
    required=False,
    metavar="[ID|CHECK]",
    shell_complete=lambda context, parameter, start: [name for name in CHECKS if name.startswith(start)],
)
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def _seconds(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    match = re.fullmatch(
        r"(\d{1,4}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)?", text.strip().lower()
    )
    if not match or not float(match[1]):
        raise click.BadParameter("give a length of time such as 90m, 12h, 3d or 2w")
    return float(match[1]) * _UNITS[(match[2] or "d")[0]]


for_option = click.option("--for", "seconds", metavar="TIME", callback=_seconds, help="Such as 12h, 3d or 2w.")


def named_lines(standings: list[ProjectStatus], name: str) -> list[tuple[ProjectStatus, NudgeLine]]:
    found = [(item, line) for item in standings for line in item.named(name)]
    if not found and name not in CHECKS:
        if re.fullmatch(r"[0-9a-f]{8}", name):
            raise UsageError(
                f"no finding here has the id {name}", "It may be fixed, or in another project; see `fusty why`."
            )
        raise UsageError(unknown("check", name, CHECKS))
    return found


def _chosen(
    session: Session, standings: list[ProjectStatus], name: str | None
) -> list[tuple[ProjectStatus, NudgeLine]]:
    if name:
        return named_lines(standings, name)
    if not (lines := standing.last_nudge(session.refresher, standings, session.folder)):
        raise FustyError("no nudge is waiting for an answer here", "Name a finding or a check; `fusty why` lists them.")
    return lines


def _without_losses(lines: list[tuple[ProjectStatus, NudgeLine]]) -> list[tuple[ProjectStatus, NudgeLine]]:
    others = [pair for pair in lines if not pair[1].is_loss]
    if loss := next((line for _, line in lines if line.is_loss), None):
        remedy = f"Put it back with `fusty restore --lost`, or type `fusty accept {loss.id}` at a terminal."
        if not others:
            raise FustyError("that does not cover a loss", remedy)
        say(f"That does not cover the loss. {remedy}")
    return others


def _report(session: Session, lines: list[tuple[ProjectStatus, NudgeLine]], outcome: str) -> None:
    say(outcome)
    for _, line in lines:
        say(f"  {session.refresher.wording.text(line) if line.findings[1:] else line.first.message}")


@click.command()
@name_argument
@for_option
@today_option
def snooze(name: str | None, seconds: float | None, today: date | None) -> None:
    """Keep a finding or a check quiet for a time; 7 days unless told. With no name: the last nudge here."""
    session = open_session(today, forgiving=True)
    standings = standing.here(session)
    if name == LOSS:
        raise FustyError("a loss cannot be snoozed", "Put it back with `fusty restore --lost`, or accept it by its id.")
    lines = _without_losses(_chosen(session, standings, name))
    until = session.now + (seconds or session.config.layered(project_at(session).path).values.snooze_days * 86400)
    if name in CHECKS:
        standing.snooze_check(session.refresher, standings, str(name), until)
    else:
        standing.answer(session.refresher, lines, until)
    _report(session, lines, f"Snoozed until {moment(until)}{':' if lines else '.'}")


@click.command()
@name_argument
@today_option
def accept(name: str | None, today: date | None) -> None:
    """Keep a finding quiet until it grows by a quarter or its level rises. With no name: the last nudge here.

    A loss is accepted only by its id, at a terminal.
    """
    session = open_session(today, forgiving=True)
    lines = _chosen(session, standing.here(session), name)
    loss = any(line.is_loss and line.id == name for _, line in lines) and can_ask()
    if not (lines := lines if loss else _without_losses(lines)):
        raise FustyError(f"`{name}` has found nothing here, so there is nothing to accept")
    standing.answer(session.refresher, lines, None)
    _report(
        session,
        lines,
        "Accepted as meant; `fusty restore --lost --list` still has it:" if loss else "Accepted until it gets worse:",
    )


@click.command()
@for_option
@today_option
def pause(seconds: float | None, today: date | None) -> None:
    """Keep every project quiet, until `fusty resume` or for a time. A loss still speaks."""
    session = open_session(today, forgiving=True)
    until = session.now + seconds if seconds else None
    standing.set_pause(session.refresher, Answer("snooze", session.now, until))
    say(f"Paused until {moment(until) if until else '`fusty resume`'}.")


@click.command()
@name_argument
@today_option
def resume(name: str | None, today: date | None) -> None:
    """End a pause. With a name: take back the snooze or accept of that finding or check."""
    session = open_session(today, forgiving=True)
    if not name:
        say("Resumed." if standing.set_pause(session.refresher, None) else "fusty was not paused.")
        return
    named_lines(standings := standing.here(session), name)
    say(
        "It can speak again."
        if standing.take_back(session.refresher, standings, name)
        else "It had no answer to take back."
    )
