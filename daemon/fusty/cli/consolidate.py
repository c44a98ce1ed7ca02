"""`fusty consolidate`."""

import contextlib
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from fusty.catalogue import digests_of
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import require_terminal, say
from fusty.cli.options import as_option, path_argument
from fusty.cli.split import split_files
from fusty.edits.draft import Plan
from fusty.errors import Quit, UsageError
from fusty.evidence.similarity import FEWEST_ENTRIES
from fusty.formats.entry_ref import EntryRef
from fusty.model import Entry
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
@click.option("--brief", is_flag=True, help="Say nothing twice: only titles or, with --group, the draft. For agents.")
@change_options
def consolidate(
    path: Path | None, as_format: str | None, ids: tuple[str, ...], brief: bool, options: ChangeOptions
) -> None:
    """Merge overlapping learnings, decisions or memories, group by group. The originals are archived."""
    approval = Approval(options)
    catalogue = approval.changer.catalogue_by_appearance(path, as_format)
    skipped = list(merging.skipped(catalogue))
    for message in skipped:
        say(message)
    merges = merging.select(merging.open_proposals(approval.session, catalogue), ids)
    if ids and brief and options.dry_run:
        _show_briefly(approval, merges)
        return
    if ids:
        merged = _merge(approval, merges, brief=brief)
    elif options.dry_run or not merges:
        _list_groups(approval, merges, brief=brief)
        if not merges and not skipped:
            say(f"No entries overlap (files of under {FEWEST_ENTRIES} are left alone). For size, try `fusty split`.")
        return
    elif options.yes:
        cause = "--yes merges only the groups named with --group ID"
        raise UsageError(cause, "`fusty consolidate --dry-run` lists them.")
    else:
        require_terminal()
        merged = merge_one_by_one(approval, merges)
    for file in sorted({merge.members[0].file for merge in merged if not merge.members[0].entry.is_file}):
        _offer_more(approval, file, as_format if path else None)


def _list_groups(approval: Approval, merges: Sequence[MergeProposal], *, brief: bool) -> None:
    if approval.options.output == "json":
        describe = _brief_json if brief else _group_json
        files = {} if brief else digests_of(item for merge in merges for item in merge.members)
        approval.print_result(Plan(title="", writes=[]), None, groups=list(map(describe, merges)), files=files)
    elif merges:
        click.echo("\n\n".join(_group_text(merge, f"Group {number}") for number, merge in enumerate(merges, 1)))


def _show_briefly(approval: Approval, merges: Sequence[MergeProposal]) -> None:
    """Print each group's draft and the sentences that it leaves out, which together are its text, once."""
    if approval.options.output == "json":
        groups = [_named_json(merge) | {"draft": merge.text(), "dropped": merge.left_out()} for merge in merges]
        approval.print_result(Plan(title="", writes=[]), None, groups=groups)
        return
    for merge in merges:
        lines = [f"# {merge.title}", "", *merge.text().split("\n"), *_left_out_lines(merge)]
        click.echo("\n".join(map(printable, lines)))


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
            text = click.edit(merge.editable_text(), extension=".md", require_save=False)
            merge = merge.rewritten(text or "")
        elif key == "d":
            number = keys.choose({str(number): f"drop {number}" for number in range(1, len(merge.members) + 1)})
            merge = merge.without_member(int(number) - 1)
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
    say(merge.text())
    for line in _left_out_lines(merge):
        click.secho(printable(line), fg="yellow", err=True)


def _left_out_lines(merge: MergeProposal) -> list[str]:
    sentences = [f"  - {' '.join(sentence.split())}" for sentence in merge.left_out()]
    return ["", "Not in the draft:", *sentences] if sentences else []


def _merge(approval: Approval, merges: Sequence[MergeProposal], *, brief: bool = False) -> Sequence[MergeProposal]:
    """Merge the groups as one change, and return them, or none if the change was not approved."""
    changer = approval.changer
    draft = merging.draft_merging(merges, changer.now)
    describe = _named_json if brief else _group_json
    if brief and approval.options.yes:
        draft.notes.clear()  # the brief dry run has listed what is left out
    if not approval.carry_out(draft, groups=list(map(describe, merges))):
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
            command = f"fusty split {shlex.quote(os.path.relpath(Path(finding.root, finding.path)))}"
            say(f"Move the rest to side files with `{command}`, or keep them with `fusty accept {finding.id}`.")
            continue
        key = keys.choose({"p": "split", "a": "accept", "n": "leave it"})
        if key == "p":
            split_files(approval, catalogue)
        elif key == "a":
            answers.accept_at(approval.session, file, finding.id)


def _group_text(merge: MergeProposal, heading: str) -> str:
    title = click.style(printable(f'{heading}: "{merge.title}"'), bold=True)
    first = merge.members[0]
    place = "memory" if first.entry.is_file else first.entry.path
    rows = [f"{title} " + dim(printable(f"{place} [{merge.id}]"))]
    rows += [f"  {number}. {_member_text(item.entry)}" for number, item in enumerate(merge.members, 1)]
    return "\n".join(rows)


def _member_text(entry: Entry) -> str:
    if entry.is_file:
        return printable(entry.path)
    place = f"{entry.created} line {entry.line}" if entry.created else f"line {entry.line}"
    return f"{printable(entry.title)} {dim(place)}"


def _named_json(merge: MergeProposal) -> dict[str, object]:
    return {"id": merge.id, "title": merge.title}


def _brief_json(merge: MergeProposal) -> dict[str, object]:
    return _named_json(merge) | {"count": len(merge.members), "size": sum(map(_size_of, merge.members))}


def _group_json(merge: MergeProposal) -> dict[str, object]:
    entries = [item.described() | {"text": item.text(), "size": _size_of(item)} for item in merge.members]
    return _named_json(merge) | {"entries": entries, "draft": merge.text(), "dropped": merge.left_out()}


def _size_of(item: EntryRef) -> int:
    return len(item.text().encode())
