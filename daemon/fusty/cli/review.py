"""`fusty review`."""

import contextlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions
from fusty.cli.aria_audit import run_audit
from fusty.cli.console import say, say_error
from fusty.cli.options import path_argument, today_option
from fusty.cli.review_changes import ChangeDialogue
from fusty.cli.review_offers import offers_for
from fusty.delivery.lines import NudgeLine
from fusty.errors import FustyError, Quit
from fusty.operations import hand_over
from fusty.operations.line_subject import LineSubject
from fusty.operations.project_status import ProjectLine
from fusty.operations.review import Offer, Review
from fusty.operations.review_changes import ChangeReview
from fusty.report.terminal import dim, finding_text, line_heading
from fusty.system import terminal
from fusty.text.words import plural, printable

_FINDINGS_SHOWN = 8
_EXCERPT_WIDTH = 200
_AGENT_KEYS = "1234567890"


@click.command()
@path_argument
@click.option("--changes", is_flag=True, help="Keep, revert or edit each change that nobody has reviewed.")
@today_option
def review(path: Path | None, changes: bool, today: date | None) -> None:
    """Walk through the findings, worst first, and fix each with a key. Quitting keeps what you approved."""
    if not terminal.can_ask():
        for_findings = 'In an agent, say "tidy up". `fusty why` lists the findings.'
        raise FustyError("review needs a terminal", "`fusty log -p` shows the changes." if changes else for_findings)
    approval = Approval(ChangeOptions(today=today), reviewing=True)
    with contextlib.suppress(Quit):
        if changes:
            change_review = ChangeReview(approval.changer, path)
            ChangeDialogue(approval, change_review).run()
            change_review.restart_cadence()
        else:
            _Dialogue(approval, Review(approval.changer, path)).run()


class _Dialogue:
    """Shows each line of a review, and does what the person's key asks for."""

    def __init__(self, approval: Approval, review: Review) -> None:
        self._approval = approval
        self._locations = approval.session.locations
        self._review = review

    def run(self) -> None:
        """Go through the lines that can nudge, then the audits, and then the minor points if they are wanted."""
        wants_minor_points = False
        while (remaining := self._review.remaining()).lines:
            if remaining.can_nudge or wants_minor_points:
                self._try_step(remaining.lines[0])
                continue
            self._offer_audits()
            say(f"\nThat is all that can nudge. Left: {plural(len(remaining.lines), 'minor point')}.")
            if keys.choose({"y": "go through them", "n": "finish"}) == "n":
                return
            wants_minor_points = True
        self._offer_audits()
        say("\nThat is everything." if self._review.passed_any else "\nNothing needs attention.")

    def _offer_audits(self) -> None:
        for audit in self._review.audits_to_offer():
            say(f"\n{self._locations.abbreviate(audit.root)} has {audit.waiting} waiting.")
            if keys.choose({"r": "run the audit", "n": "not now"}) == "r":
                run_audit(self._approval, audit.root)

    def _try_step(self, item: ProjectLine) -> None:
        """Take one step. If it fails, the review goes on, with the same line or without it."""
        try:
            self._step(item)
        except (FustyError, OSError) as error:
            say_error(error)
            if keys.choose({"r": "try again", "n": "skip"}) == "n":
                self._review.skip(item)

    def _step(self, item: ProjectLine) -> None:
        first = item.line.first
        self._show(item)
        subject = LineSubject(self._approval.session, item.status.scan, item.line.findings)
        offers = {offer.key: offer for offer in offers_for(self._approval, subject)}
        if not offers:
            click.secho(f"  → {printable(first.remedy)}", fg="green", err=True)
        key = keys.choose(_choices(item.line, list(offers.values())))
        if key in offers:
            self._review.run_offer(item, offers[key])
        elif key == "o":
            self._review.take_one_by_one(item)
        elif key == "e":
            keys.edit_file(Path(first.root, first.path), first.line)
        elif key == "k":
            self._ask_agent(item)
        elif key == "s":
            self._review.snooze(item)
        elif key == "a":
            self._review.accept(item)
        else:
            self._review.skip(item)

    def _ask_agent(self, item: ProjectLine) -> None:
        """Start one of the person's agents on the line. The review scans afresh once it has ended."""
        launches = hand_over.launches_for(self._approval.session, item)
        if not launches:
            say(f"No agent was found that can be started from here. Say this to yours:\n\n{hand_over.prompt_for(item)}")
            return
        by_key = dict(zip(_AGENT_KEYS, launches, strict=False))
        titles = {key: launch.title for key, launch in by_key.items()}
        key = keys.choose(titles | {"n": "back"}) if len(by_key) > 1 else _AGENT_KEYS[0]
        if launch := by_key.get(key):
            say(f"Starting {launch.title}. Leave it to come back here.")
            if status := terminal.lend(launch.command, launch.folder):
                say(f"{launch.title} ended with exit status {status}.")

    def _show(self, item: ProjectLine) -> None:
        """Print the line's findings and, if there is only one, the text that it is about."""
        findings = item.line.findings
        click.echo(f"\n{line_heading(item.line, self._locations)}", err=True)
        for finding in findings[:_FINDINGS_SHOWN]:
            click.echo(f"  {finding_text(finding)}", err=True)
            if finding.evidence:
                click.echo(f"    {dim(finding.evidence)}", err=True)
        if len(findings) > _FINDINGS_SHOWN:
            click.echo(dim(f"  … and {len(findings) - _FINDINGS_SHOWN:,} more"), err=True)
        if len(findings) == 1:
            for row in self._review.excerpt(item.status.scan, findings[0]):
                margin = dim(f"{row.number:>5} │")
                click.echo(f"  {margin} {printable(row.text)[:_EXCERPT_WIDTH]}", err=True)


def _choices(line: NudgeLine, offers: Sequence[Offer]) -> dict[str, str]:
    """Return the label of each key that does something about the line."""
    choices = {offer.key: offer.label for offer in offers}
    if len(line.findings) > 1:
        choices["o"] = "one by one"
    elif Path(line.first.root, line.first.path).is_file():
        choices["e"] = "edit"
    choices["k"] = "ask your agent"
    if line.is_loss:
        choices["a"] = "it was meant"
    else:
        choices["s"] = "snooze"
        choices["a"] = "accept"
    choices["n"] = "skip"
    return choices
