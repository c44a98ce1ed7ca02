"""`fusty split`."""

from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from fusty.catalogue import Catalogue, digests_of
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.cli.options import as_option, path_argument
from fusty.formats.editor import Part
from fusty.model import Level
from fusty.operations import split as splitting
from fusty.report.terminal import dim
from fusty.text.words import printable, shorten

_TITLES_WIDTH = 90


@click.command()
@path_argument
@as_option
@click.option("--group", "ids", multiple=True, metavar="ID", help="Move only this group.")
@change_options
def split(path: Path | None, as_format: str | None, ids: tuple[str, ...], options: ChangeOptions) -> None:
    """Move entries or sections of a file that is too big, unchanged, to side files, leaving a pointer to each."""
    approval = Approval(options)
    catalogue = approval.changer.catalogue_by_appearance(path, as_format)
    names_a_file = path is not None and path.is_file()
    split_files(approval, catalogue, ids, regardless=names_a_file)


def split_files(
    approval: Approval,
    catalogue: Catalogue,
    ids: Sequence[str] = (),
    *,
    least: Level = Level.NOTICE,
    regardless: bool = False,
) -> None:
    """List the parts with these ids, or all, and move those that are approved. `proposed_parts` explains the rest."""
    proposed = splitting.proposed_parts(catalogue, approval.session.today, least=least, regardless=regardless)
    parts = splitting.select(proposed, ids)
    if approval.options.output == "text":
        for part in parts:
            click.echo(_part_text(part))
    if approval.asks and len(parts) > 1 and not ids:
        parts = _choose(parts)
    _move(approval, catalogue, parts)


def _choose(parts: list[Part]) -> list[Part]:
    """Ask which of the parts to move, and under which titles."""
    if keys.choose({"a": "move all of these", "o": "choose one by one"}) == "a":
        return parts
    chosen = []
    for part in parts:
        say(part.name)
        for item in part.members:
            say(f"  {item.entry.title}")
        key = keys.choose({"y": "move", "r": "rename and move", "n": "leave"})
        if key == "y":
            chosen.append(part)
        elif key == "r":
            chosen.append(replace(part, name=keys.ask("Title", part.name)))
    return chosen


def _move(approval: Approval, catalogue: Catalogue, parts: Sequence[Part]) -> None:
    drafted = splitting.draft_splitting(parts)
    for saving in drafted.savings:
        change = f"{saving.after:,} characters instead of {saving.before:,} ({saving.after / saving.before - 1:+.0%})"
        drafted.draft.notes.append(f"{approval.short_path(saving.file)}: the agent loads {change}.")
    approval.carry_out(
        drafted.draft,
        "No file here is over a limit that a split would help with. Name one to split it anyway.",
        groups=[_part_json(part, side_file) for part, side_file in zip(parts, drafted.side_files, strict=True)],
        characters_saved=sum(saving.before - saving.after for saving in drafted.savings),
        files=digests_of(part.members[0] for part in parts),
    )


def _part_text(part: Part) -> str:
    details = f"{part.members[0].entry.path} [{part.id}]"
    if len(part.members) > 1:
        titles = shorten("; ".join(item.entry.title for item in part.members), _TITLES_WIDTH)
        details = f"{len(part.members)} entries from {details} {titles}"
    return f"{click.style(printable(part.name), bold=True)} {dim(details)}"


def _part_json(part: Part, side_file: str) -> dict[str, object]:
    entries = [item.described() for item in part.members]
    return {"id": part.id, "title": part.name, "to": side_file, "paths": part.paths, "entries": entries}
