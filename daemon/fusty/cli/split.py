"""`fusty split`."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import click
from msgspec.structs import replace

from fusty.catalogue import Catalogue, entries_in
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.cli.options import as_option, path_argument
from fusty.edits.draft import Draft
from fusty.errors import UsageError
from fusty.model import Level
from fusty.operations import split as splitting
from fusty.operations.split import Part
from fusty.report.terminal import dim
from fusty.text.source import decode_text
from fusty.text.words import plural, printable, shorten


def _parts(catalogue: Catalogue, today: date, least: Level, *, regardless: bool) -> Iterator[Part]:
    reasons = {pair[1].root: splitting.reasons(*pair, today) for pair in catalogue.snapshots()}
    for scan, snapshot, document in catalogue.documents():
        own = [
            finding for finding in reasons[snapshot.root] if finding.path == document.path and finding.level >= least
        ]
        if own or regardless:
            yield from splitting.proposals(entries_in(scan, snapshot, document), own)


def split_files(
    approval: Approval,
    catalogue: Catalogue,
    names: Sequence[str] = (),
    *,
    least: Level = Level.INFO,
    regardless: bool = False,
) -> bool:
    """Only limits whose findings are at the `least` level or above are aimed for."""
    parts = list(_parts(catalogue, approval.session.today, least, regardless=regardless))
    if unknown := set(names) - {part.id for part in parts}:
        raise UsageError(f"there is no group {', '.join(sorted(unknown))} now", "`fusty split --dry-run` lists them.")
    parts = [part for part in parts if not names or part.id in names]
    if approval.options.output == "text":
        for part in parts:
            click.echo(_heading(part))
    several = len(parts) > 1 and approval.asks and not names
    if several and keys.choose({"a": "move all of these", "o": "choose one by one"}) == "o":
        parts = list(_chosen(parts))
    moving = sum(len(part.members) for part in parts)
    draft = Draft(f"Move {plural(moving, 'entry')} to {plural(len(parts), 'side file')}")
    groups = [
        {
            "id": part.id,
            "title": part.name,
            "to": splitting.split(draft, part),
            "paths": part.paths,
            "entries": [m.described() for m in part.members],
        }
        for part in parts
    ]
    saved = 0
    for file in dict.fromkeys(part.members[0].file for part in parts):
        before, after = (len(decode_text(data or b"")) for data in (file.read_bytes(), draft.content(file)))
        saved += before - after
        change = f"{after:,} characters instead of {before:,} ({after / before - 1:+.0%})"
        draft.notes.append(f"{approval.short_path(file)}: the agent loads {change}.")
    files = catalogue.digests(part.members[0] for part in parts)
    nothing = "No file here is over a limit that a split would help with. Name one to split it anyway."
    return approval.carry_out(draft, nothing, groups=groups, characters_saved=saved, files=files)


def _heading(part: Part) -> str:
    where = f"{part.members[0].entry.path} [{part.id}]"
    if len(part.members) > 1:
        titles = shorten("; ".join(item.entry.title for item in part.members), 90)
        where = f"{len(part.members)} entries from {where} {titles}"
    return f"{click.style(printable(part.name), bold=True)} {dim(where)}"


def _chosen(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        say("\n".join((part.name, *(f"  {item.entry.title}" for item in part.members))))
        if (key := keys.choose({"y": "move", "r": "rename and move", "n": "leave"})) != "n":
            yield replace(part, name=keys.ask("Title", part.name)) if key == "r" else part


@click.command()
@path_argument
@as_option
@click.option("--group", "names", multiple=True, metavar="ID", help="Move only this group.")
@change_options
def split(path: Path | None, as_format: str | None, names: tuple[str, ...], options: ChangeOptions) -> None:
    """Move entries or sections of a file that is too big, unchanged, to side files, leaving a pointer to each."""
    approval = Approval(options)
    split_files(
        approval,
        approval.changer.catalogue_by_appearance(path, as_format),
        names,
        regardless=bool(path and path.is_file()),
    )
