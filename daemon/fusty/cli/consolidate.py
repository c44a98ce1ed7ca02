"""`fusty consolidate`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import click

from fusty.catalogue import Catalogue, digests_of
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import require_terminal, say
from fusty.cli.options import as_option, path_argument
from fusty.cli.split import split_files
from fusty.edits.draft import Plan
from fusty.errors import Quit, UsageError
from fusty.evidence.similarity import FEWEST_ENTRIES
from fusty.operations import answers
from fusty.operations import consolidate as merging
from fusty.operations.consolidate import MergeProposal
from fusty.operations.session import Session
from fusty.report.terminal import dim
from fusty.text.words import plural, printable

_SMALLEST_GROUP = 2


@click.command()
@path_argument
@as_option
@click.option(
    "--group", "ids", multiple=True, metavar="ID", help="Merge this group as drafted. --yes needs at least one."
)
@change_options
def consolidate(path: Path | None, as_format: str | None, ids: tuple[str, ...], options: ChangeOptions) -> None:
    """Merge overlapping learnings or decisions, group by group. The originals are archived word for word."""
    approval = Approval(options)
    catalogue = approval.changer.catalogue_by_appearance(path, as_format)
    merges = merging.select(merging.open_proposals(approval.session, catalogue), ids)
    if ids:
        merged = _merge(approval, merges)
    elif options.dry_run or not merges:
        _list_groups(approval, catalogue, merges)
        return
    elif options.yes:
        cause = "--yes merges only the groups named with --group ID"
        raise UsageError(cause, "`fusty consolidate --dry-run` lists them.")
    else:
        require_terminal()
        merged = merge_one_by_one(approval, merges)
    for file in sorted({merge.members[0].file for merge in merged}):
        _offer_more(approval, file, as_format if path else None)


def _list_groups(approval: Approval, catalogue: Catalogue, merges: Sequence[MergeProposal]) -> None:
    if approval.options.output == "json":
        files = digests_of(item for merge in merges for item in merge.members)
        groups = [_group_json(merge) for merge in merges]
        approval.print_result(Plan(title="", writes=[]), None, groups=groups, files=files)
    elif merges:
        click.echo("\n\n".join(_group_text(merge, f"Group {number}") for number, merge in enumerate(merges, 1)))
    if not merges:
        say(f"No entries overlap (files of under {FEWEST_ENTRIES} are left alone). For size, try `fusty split`.")


def merge_one_by_one(approval: Approval, merges: Sequence[MergeProposal]) -> Sequence[MergeProposal]:
    """Ask about each group, merge those that are approved as one change, and return those that were merged."""
    approved = []
    with contextlib.suppress(Quit):  # those approved so far are kept
        for number, proposal in enumerate(merges, 1):
            if merge := _ask_about(approval.session, proposal, f"Group {number} of {len(merges)}"):
                approved.append(merge)
    return _merge(approval, approved)


def _ask_about(session: Session, proposal: MergeProposal, heading: str) -> MergeProposal | None:
    """Let the person rework a proposal, and return it as they approved it, or None if they did not."""
    merge = proposal
    while True:
        _show_draft(merge, heading)
        key = keys.choose(_choices(merge))
        if key == "e":
            text = click.edit(merging.editable_text(merge), extension=".md", require_save=False)
            merge = merging.rewritten(merge, text or "")
        elif key == "d":
            number = keys.choose({str(number): f"drop {number}" for number in range(1, len(merge.members) + 1)})
            merge = merging.without_member(merge, int(number) - 1)
        elif key == "r":
            merging.reject(session, proposal)
            return None
        else:
            return merge if key == "a" else None


def _choices(merge: MergeProposal) -> dict[str, str]:
    choices = {"a": "approve", "e": "edit", "d": "drop a member", "r": "reject", "n": "skip"}
    if len(merge.members) <= _SMALLEST_GROUP:
        del choices["d"]
    return choices


def _show_draft(merge: MergeProposal, heading: str) -> None:
    click.echo(f"\n{_group_text(merge, heading)}\n", err=True)
    say(merging.body_of(merge))
    if dropped := merging.dropped(merge):
        click.secho("\n" + printable(f"Not in the draft: {', '.join(dropped)}"), fg="yellow", err=True)


def _merge(approval: Approval, merges: Sequence[MergeProposal]) -> Sequence[MergeProposal]:
    """Merge the groups as one change, and return them, or none if the change was not approved."""
    changer = approval.changer
    draft = merging.draft_merging(merges, changer.now)
    if not approval.carry_out(draft, groups=[_group_json(merge) for merge in merges]):
        return []
    for file in merging.merged_files(merges, changer.now):
        counts = f"{plural(file.entries_before, 'entry')} before, {file.entries_after} now"
        say(f"{file.path}: {counts}. The originals are in {approval.short_path(file.archive)}.")
    return merges


def _offer_more(approval: Approval, file: Path, as_format: str | None) -> None:
    """If the file still has too many entries, offer to split it or to accept it as it is."""
    catalogue = approval.changer.catalogue_by_appearance(file, as_format)
    for finding in merging.still_too_many(catalogue):
        say(f"Still over its limit: {finding.message}")
        if not approval.asks:
            say(f"Move the rest to side files with `fusty split`, or keep them with `fusty accept {finding.id}`.")
            continue
        key = keys.choose({"p": "split", "a": "accept", "n": "leave it"})
        if key == "p":
            split_files(approval, catalogue)
        elif key == "a":
            answers.accept_at(approval.session, file, finding.id)


def _group_text(merge: MergeProposal, heading: str) -> str:
    title = click.style(printable(f'{heading}: "{merge.title}"'), bold=True)
    rows = [f"{title} " + dim(f"{merge.members[0].entry.path} [{merge.id}]")]
    for number, item in enumerate(merge.members, 1):
        entry = item.entry
        place = f"{entry.created} line {entry.line}" if entry.created else f"line {entry.line}"
        rows.append(f"  {number}. {printable(entry.title)} {dim(place)}")
    return "\n".join(rows)


def _group_json(merge: MergeProposal) -> dict[str, object]:
    return {
        "id": merge.id,
        "title": merge.title,
        "entries": [item.described() for item in merge.members],
        "draft": merging.body_of(merge),
        "dropped": merging.dropped(merge),
    }
