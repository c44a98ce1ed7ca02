"""The dialogue of `fusty review --changes`."""

from collections.abc import Sequence

import click

from fusty.cli import keys
from fusty.cli.approval import Approval
from fusty.cli.console import say, say_error
from fusty.errors import FustyError
from fusty.history.change_diff import diff_lines, rule_fate
from fusty.history.changes import Change
from fusty.operations.review_changes import ChangeReview
from fusty.report.changes import coloured, summary_line, when_text
from fusty.report.terminal import dim
from fusty.text.words import plural, printable

_LINES_SHOWN = 40


class ChangeDialogue:
    """Shows each unreviewed change, and does what the person's key asks for."""

    def __init__(self, approval: Approval, review: ChangeReview) -> None:
        self._approval = approval
        self._review = review

    def run(self) -> None:
        """Go through the changes. What was decided stays, however it ends."""
        changes = self._review.pending()
        try:
            self._walk(changes)
        finally:
            self._review.finish()
        say("\nThat is every change." if changes else "No change is waiting for a review.")

    def _walk(self, changes: Sequence[Change]) -> None:
        for index, change in enumerate(changes):
            left = len(changes) - index
            self._show(change, f"{index + 1:,} of {len(changes):,}")
            if self._decide(change, left) == "a":
                self._review.keep(changes[index:])
                return

    def _decide(self, change: Change, left: int) -> str:
        """Ask until the change is dealt with, and return the key that did so."""
        while True:
            key = keys.choose(_choices(change, left))
            try:
                if self._act(key, change):
                    return key
            except (FustyError, OSError) as error:
                say_error(error)

    def _act(self, key: str, change: Change) -> bool:
        """Do what a key asks for, and return whether to go on to the next change."""
        if key == "d":
            click.echo("\n".join(coloured(diff_lines(change), indent=4)), err=True)
            return False
        if key == "r":
            draft = self._review.draft_reverting(change)
            if not self._approval.carry_out(draft, "It has been taken back already.") and draft.plan().writes:
                return False
        if key == "e":
            with self._review.editing(change):
                keys.edit_file(change.place.file, change.place.block.first)
        if key in ("k", "r"):
            self._review.keep([change])
        return True

    def _show(self, change: Change, position: str) -> None:
        file = click.style(printable(self._approval.short_path(change.place.file)), bold=True)
        click.echo(f"\n{file}  {dim(f'{when_text(change.origin)}  ({position})')}", err=True)
        click.echo(f"  {summary_line(change, self._approval.short_path)}", err=True)
        if fate := rule_fate(change):
            click.secho(f"  A firm rule was {fate}.", fg="red", err=True)
        lines = diff_lines(change)
        for line in coloured(lines[:_LINES_SHOWN], indent=4):
            click.echo(line, err=True)
        if len(lines) > _LINES_SHOWN:
            click.echo(dim(f"    … and {plural(len(lines) - _LINES_SHOWN, 'more line')}"), err=True)


def _choices(change: Change, left: int) -> dict[str, str]:
    choices = {"k": "keep", "r": "revert"}
    if change.place.file.is_file():
        choices["e"] = "edit"
    if len(diff_lines(change)) > _LINES_SHOWN:
        choices["d"] = "the whole diff"
    choices["n"] = "skip"
    if left > 1:
        choices["a"] = f"keep all ({left:,})"
    return choices
