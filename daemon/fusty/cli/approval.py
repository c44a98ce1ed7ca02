"""The person's side of every change: show the diff, ask, and print the result."""

import functools
from collections.abc import Callable
from datetime import date
from pathlib import Path

import click
from msgspec import Struct

from fusty.cli import keys
from fusty.cli.console import confirm, say, short_path
from fusty.cli.options import Output, dry_run_option, format_option, today_option, yes_option
from fusty.cli.session import open_session
from fusty.edits.draft import Draft, Plan
from fusty.operations.changing import Changer
from fusty.report import as_json, brief_diff, diff
from fusty.system import sandbox, terminal
from fusty.text.words import printable


class ChangeOptions(Struct, frozen=True, kw_only=True):
    """The options of every command that edits knowledge."""

    today: date | None = None
    output: Output = "text"
    yes: bool = False
    dry_run: bool = False


def change_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --dry-run, --yes, --format and --today, and hand them to the command as one argument, `options`."""

    @dry_run_option
    @yes_option
    @format_option()
    @today_option
    @functools.wraps(command)
    def with_options(*, today: date | None, output: Output, yes: bool, dry_run: bool, **others: object) -> None:
        command(options=ChangeOptions(today=today, output=output, yes=yes, dry_run=dry_run), **others)

    return with_options


class Approval:
    """Puts each change to the person, and has the changer carry out those that they approve.

    Making one opens the command's session and, unless this is a dry run, recovers any interrupted change.
    While `reviewing`, questions take a single key, and broken settings are a finding to mend instead of an error.
    """

    def __init__(self, options: ChangeOptions, *, reviewing: bool = False) -> None:
        self.options = options
        may_only_look = options.dry_run or not (options.yes or reviewing)
        self.session = open_session(options.today, forgiving=reviewing, only_looking=may_only_look)
        self._is_barred = sandbox.is_barred(self.session.locations.state)
        self.changer = Changer(self.session)
        self._reviewing = reviewing
        self._own_texts: list[str] | None = None  # set if changes are shown briefly
        if not options.dry_run and not self._is_barred:
            for message in self.changer.recover():
                say(message)

    @property
    def asks(self) -> bool:
        """Whether the person is there, and wants to be asked, and what they answer can be kept."""
        return not (self.options.yes or self.options.dry_run or self._is_barred) and terminal.can_ask()

    def be_brief(self, own_texts: list[str]) -> None:
        """Show changes without the lines that only move, and without these texts, which the reader wrote."""
        self._own_texts = own_texts

    def short_path(self, path: Path) -> str:
        """Return a file's name as diffs and messages give it."""
        return short_path(path, self.session.locations)

    def carry_out(self, draft: Draft, nothing: str = "Nothing to change.", **json_keys: object) -> bool:
        """Show the draft, carry it out if it is approved, and return whether it was.

        `nothing` is said if the draft changes no file, and `json_keys` are added to the result under --format json.
        """
        plan = self.changer.plan(draft)
        change_id = None
        if not plan.writes:
            say(nothing)
        elif self.approves(plan):
            change_id = self.changer.execute(plan).id
            say(f"Done. `fusty undo {change_id}` takes it back.")
        self.print_result(plan, change_id, **json_keys)
        return change_id is not None

    def approves(self, plan: Plan) -> bool:
        """Show the plan, and return whether to carry it out, asking unless told not to."""
        shortened = self._show(plan)
        if self.options.dry_run:
            return False
        sandbox.require_writable(self.session.locations.state)
        if self._reviewing or (shortened and self.asks):
            return self._approves_by_key(plan, offer_whole_diff=shortened)
        return confirm(f"{printable(plan.title)}?", yes=self.options.yes)

    def _show(self, plan: Plan) -> bool:
        """Print the plan, and return whether its diff was shortened.

        Its notes say what it drops. They lead a dry run, whose diff may be long, and otherwise stand by the question.
        """
        is_text = self.options.output == "text"
        if self._own_texts is not None and is_text:
            if self.options.yes and not self.options.dry_run:  # it is decided, so the details would come too late
                click.echo("\n".join(brief_diff.files_only(plan, self.short_path)))
            else:
                click.echo("\n".join(brief_diff.render(plan, self.short_path, self._own_texts)))
            return True
        notes = "\n".join(plan.notes)
        if notes and self.options.dry_run:
            say(notes)
        lines, shortened = diff.render(plan, self.short_path, whole=self.options.dry_run)
        if is_text or self.asks:
            click.echo("\n".join(lines), err=not is_text)
        if notes and not self.options.dry_run:
            say(notes)
        return shortened

    def _approves_by_key(self, plan: Plan, *, offer_whole_diff: bool) -> bool:
        choices = {"y": "yes", "n": "no"}
        if offer_whole_diff:
            choices["d"] = "the whole diff"
        say(f"{plan.title}?")
        while (key := keys.choose(choices)) == "d":
            lines, _ = diff.render(plan, self.short_path, whole=True)
            click.echo("\n".join(lines), err=True)
        return key == "y"

    def print_result(self, plan: Plan, change_id: str | None, **json_keys: object) -> None:
        """Print the JSON document of a change, if JSON was asked for. No id means that nothing was changed."""
        if self.options.output != "json":
            return
        files = [{"path": write.path, "action": diff.action(write)} for write in plan.writes]
        applied = change_id is not None
        click.echo(as_json.document(**json_keys, applied=applied, change=change_id, changes=files, notes=plan.notes))
