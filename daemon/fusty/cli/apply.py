"""`fusty apply`."""

import json
import sys
from pathlib import Path

import click

from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.errors import UsageError
from fusty.operations import apply as applying
from fusty.operations import marks, plans
from fusty.operations.audit.cadence import restart_cadence
from fusty.operations.targets import existing


@click.command()
@click.argument("file", metavar="PLAN", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option("--schema", is_flag=True, help="Print the JSON Schema of a plan, or of the action that is named.")
@click.option("--brief", is_flag=True, help="In place of the diff, count the lines that only move. For agents.")
@change_options
def apply(file: Path | None, schema: bool, brief: bool, options: ChangeOptions) -> None:
    """Check a filled-in PLAN (a JSON file, or - for stdin) and carry it out, whole or not at all."""
    if schema:
        click.echo(json.dumps(plans.schema(_part_named(file)), indent=1))
        return
    if file is None:
        raise UsageError("name a plan", "`fusty apply --schema` prints what one may hold.")
    approval = Approval(options)
    session = approval.session
    plan = plans.parse(_read(file), str(file))
    if brief:
        approval.be_brief(plans.texts_in(plan))
    drafted = applying.draft_plan(approval.changer, plan, str(file))
    applied = approval.carry_out(drafted.draft)
    if applied:
        marks.mark(session, "declined-promotion", drafted.declined)
    is_finished = applied or not (options.dry_run or drafted.draft.plan().writes)
    if is_finished and restart_cadence(approval.changer, drafted.audited):
        say("The audit is finished. The next one lists the changes from now on.")


def _part_named(argument: Path | None) -> type[plans.Strict]:
    """Return the action that follows --schema, or the whole plan if nothing does, or a plan's file."""
    name = str(argument)
    if name in plans.ACTIONS:
        return plans.ACTIONS[name]
    if argument is None or name == "-" or argument.suffix or argument.exists():
        return plans.PlanFile
    raise UsageError(f"there is no action called `{name}`", f"Choose from: {', '.join(plans.ACTIONS)}.")


def _read(file: Path) -> bytes:
    return sys.stdin.buffer.read() if str(file) == "-" else existing(file).read_bytes()
