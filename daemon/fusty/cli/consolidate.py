"""`fusty consolidate`."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from fusty.catalogue import Catalogue
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import confirm, say
from fusty.cli.options import as_option, path_argument
from fusty.cli.split import split_files
from fusty.edits.draft import Draft
from fusty.errors import Quit, UsageError
from fusty.evidence.similarity import FEWEST_ENTRIES
from fusty.operations import consolidate as merging
from fusty.operations import marks, standing
from fusty.operations.consolidate import MergeProposal
from fusty.report.terminal import dim
from fusty.text.words import plural, printable


def offered(approval: Approval, catalogue: Catalogue) -> list[MergeProposal]:
    rejected = marks.marked(approval.session, "rejected-group")
    return [merge for merge in merging.proposals(catalogue) if merge.mark not in rejected]


def _described(merge: MergeProposal) -> dict[str, object]:
    entries = [item.described() for item in merge.members]
    return {
        "id": merge.id,
        "title": merge.title,
        "entries": entries,
        "draft": merging.body_of(merge),
        "dropped": merging.dropped(merge),
    }


def _listing(merge: MergeProposal, heading: str) -> str:
    title = click.style(printable(f'{heading}: "{merge.title}"'), bold=True)
    rows = (
        f"  {number}. {printable(entry.title)} " + dim(f"{entry.created or ''} line {entry.line}".strip())
        for number, entry in enumerate((item.entry for item in merge.members), 1)
    )
    return "\n".join((f"{title} {dim(f'{merge.members[0].entry.path} [{merge.id}]')}", *rows))


def _reviewed(approval: Approval, merges: Sequence[MergeProposal]) -> Iterator[MergeProposal]:
    for number, offer in enumerate(merges, 1):
        merge, key = offer, ""
        while key not in ("a", "r", "n"):
            click.echo(f"\n{_listing(merge, f'Group {number} of {len(merges)}')}\n", err=True)
            say(merging.body_of(merge))
            if lost := merging.dropped(merge):
                click.secho("\n" + printable(f"Not in the draft: {', '.join(lost)}"), fg="yellow", err=True)
            choices = {
                "a": "approve",
                "e": "edit",
                **({"d": "drop a member"} if merge.members[2:] else {}),
                "r": "reject",
                "n": "skip",
            }
            if (key := keys.choose(choices)) == "e":
                merge = _edited(merge)
            elif key == "d":
                at = int(keys.choose({str(n): f"drop {n}" for n in range(1, len(merge.members) + 1)})) - 1
                merge = replace(merge, members=merge.members[:at] + merge.members[at + 1 :], body="")
        if key == "a":
            yield merge
        elif key == "r":
            marks.mark(approval.session, "rejected-group", [offer.mark])


def _edited(merge: MergeProposal) -> MergeProposal:
    text = click.edit(f"# {merge.title}\n\n{merging.body_of(merge)}\n", extension=".md", require_save=False) or ""
    match = re.match(r"\s*(?:#+ +(.*)\n)?", text)
    assert match
    return replace(merge, title=(match[1] or merge.title).strip(), body=text[match.end() :].strip())


def merge_groups(
    approval: Approval, catalogue: Catalogue, merges: Sequence[MergeProposal], *, ask: bool
) -> list[MergeProposal]:
    """Returns those that were merged."""
    chosen = [] if ask else list(merges)
    if ask:
        with contextlib.suppress(Quit):  # those approved so far are kept
            for merge in _reviewed(approval, merges):
                chosen.append(merge)
    draft = Draft(f"Consolidate {sum(len(merge.members) for merge in chosen)} entries into {len(chosen)}")
    for merge in chosen:
        merging.consolidate(draft, merge, approval.changer.now)
    if not approval.carry_out(draft, groups=list(map(_described, chosen))):
        return []
    for first in {merge.members[0].file: merge.members[0] for merge in chosen}.values():
        own = [merge for merge in chosen if merge.members[0].file == first.file]
        before = sum(entry.hidden != "comment" for entry in first.document.entries)
        after = before - sum(len(merge.members) - 1 for merge in own)
        archive = approval.short_path(first.root.absolute(merging.archive_name(first, approval.changer.now)))
        say(f"{first.entry.path}: {plural(before, 'entry')} before, {after} now. The originals are in {archive}.")
    return chosen


@click.command()
@path_argument
@as_option
@click.option(
    "--group", "names", multiple=True, metavar="ID", help="Merge this group as drafted. --yes needs at least one."
)
@change_options
def consolidate(path: Path | None, as_format: str | None, names: tuple[str, ...], options: ChangeOptions) -> None:
    """Merge overlapping learnings or decisions, group by group. The originals are archived word for word."""
    approval = Approval(options)
    catalogue = approval.changer.catalogue_by_appearance(path, as_format)
    merges = offered(approval, catalogue)
    if unknown := set(names) - {merge.id for merge in merges}:
        raise UsageError(
            f"there is no group {', '.join(sorted(unknown))} now", "`fusty consolidate --dry-run` lists them."
        )
    if names:
        merges = [merge for merge in merges if merge.id in names]
    elif approval.options.dry_run or not merges:
        if approval.options.output == "json":
            files = catalogue.digests(item for merge in merges for item in merge.members)
            approval.print_result(Draft("").plan(), None, groups=list(map(_described, merges)), files=files)
        elif merges:
            click.echo("\n\n".join(_listing(merge, f"Group {number}") for number, merge in enumerate(merges, 1)))
        if not merges:
            say(f"No entries overlap (files of under {FEWEST_ENTRIES} are left alone). For size, try `fusty split`.")
        return
    elif approval.options.yes:
        raise UsageError(
            "--yes merges only the groups named with --group ID", "`fusty consolidate --dry-run` lists them."
        )
    elif not approval.asks:
        confirm("", yes=False)
    if merged := merge_groups(approval, catalogue, merges, ask=not names):
        _offer_more(approval, path, as_format, {merge.members[0].file for merge in merged})


def _offer_more(approval: Approval, path: Path | None, as_format: str | None, files: set[Path]) -> None:
    for file in sorted(files):
        catalogue = approval.changer.catalogue_by_appearance(file, as_format if path else None)
        for finding in (f for scan in catalogue.scans for f in scan.findings if f.check == "too-many-entries"):
            say(f"Still over its limit: {finding.message}")
            if not approval.asks:
                say(f"Move the rest to side files with `fusty split`, or keep them with `fusty accept {finding.id}`.")
            elif (key := keys.choose({"p": "split", "a": "accept", "n": "leave it"})) == "p":
                split_files(approval, catalogue)
            elif key == "a":
                lines = [
                    (item, line) for item in standing.here(approval.session, file) for line in item.named(finding.id)
                ]
                standing.answer(approval.session.refresher, lines, None)
