"""`fusty split`."""

import shlex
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
from fusty.operations.entry_edits import editor_of
from fusty.operations.split import Proposal, overview
from fusty.operations.split.by_section import Chooser
from fusty.operations.split.proposals import files_over_a_limit
from fusty.report.terminal import dim
from fusty.system.locations import resolved
from fusty.text.words import printable, shorten

_TITLES_WIDTH = 90
_SECTION_WIDTH = 48


@click.command()
@path_argument
@as_option
@click.option("--group", "ids", multiple=True, metavar="ID", help="Move only this group.")
@change_options
def split(path: Path | None, as_format: str | None, ids: tuple[str, ...], options: ChangeOptions) -> None:
    """Move entries or sections of a file that is too big to side files, leaving a pointer to each."""
    approval = Approval(options)
    if path and path.is_symlink() and resolved(path).parent == resolved(path.parent):
        path = resolved(path)  # of a file and a link beside it, findings name the file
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
    """List the parts with these ids, or all, and move those that are approved. `proposals` explains the rest."""
    proposals = splitting.proposals(catalogue, least=least, regardless=regardless)
    parts = splitting.select([part for proposal in proposals for part in proposal.parts], ids)
    choosers = [proposal.chooser for proposal in proposals if proposal.chooser]
    if approval.asks and not ids:
        for chooser in choosers:
            _show_sections(approval, chooser, parts)
    if approval.options.output == "text":
        for part in parts:
            click.echo(_part_text(part))
    if approval.asks and not ids and (choosers or len(parts) > 1):
        parts = _choose(parts, choosers)
    _move(approval, catalogue, proposals, parts, is_named=regardless)


def _why_no_file_is_split(catalogue: Catalogue, *, is_named: bool) -> str:
    """Return why there is no proposal at all, and the commands that would get one."""
    if is_named:
        return "That file has no entries or sections that could move to a side file."
    minor = files_over_a_limit(catalogue)
    if not minor:
        return "No file here is over a limit that a split would help with. `fusty split FILE` splits one anyway."
    commands = [f"  fusty split {shlex.quote(_typed(file, catalogue.folder))}" for file in minor]
    return "\n".join(["A file whose size is only a minor point (`info`) is split when you name it:", *commands])


def _typed(file: Path, folder: Path) -> str:
    """Return a file's name from a folder that holds it, and otherwise in full."""
    return str(file.relative_to(folder) if file.is_relative_to(folder) else file)


def _show_sections(approval: Approval, chooser: Chooser, parts: Sequence[Part]) -> None:
    say(f"{approval.short_path(chooser.item.file)}, with the characters in each section:")
    for number, row in enumerate(overview.rows(chooser, parts), 1):
        title = "  " * row.depth + shorten(row.section.title, _SECTION_WIDTH - 2 * row.depth)
        click.echo(f"{number:>4} {row.characters:>7,}  {printable(title):<{_SECTION_WIDTH}} {dim(row.fate)}", err=True)


def _choose(parts: list[Part], choosers: Sequence[Chooser]) -> list[Part]:
    """Ask which of the parts to move, and under which titles, or which sections to move instead."""
    choices = {"a": "move all of these", "o": "choose one by one"} if parts else {"n": "leave it"}
    if choosers:
        choices["s"] = "pick sections"
    key = keys.choose(choices)
    if key == "s":
        files = {chooser.item.file for chooser in choosers}
        others = [part for part in parts if part.members[0].file not in files]
        return [*(part for chooser in choosers for part in _pick(chooser, parts)), *_one_by_one(others)]
    return _one_by_one(parts) if key == "o" else parts


def _pick(chooser: Chooser, parts: Sequence[Part]) -> list[Part]:
    """Ask for the numbers of the sections to move out of one file, until the answer is one."""
    rows = overview.rows(chooser, parts)
    proposed = " ".join(str(number) for number, row in enumerate(rows, 1) if row.is_proposed)
    question = f"Sections of {printable(chooser.item.entry.path)} to move (firm rules stay)"
    while True:
        answer = keys.ask(question, proposed or "0")
        numbers = answer.replace(",", " ").split()
        if all(number.isdecimal() and int(number) <= len(rows) for number in numbers):
            return chooser.picked(rows[int(number) - 1].section for number in numbers if int(number))
        say(f"Give numbers from 1 to {len(rows)} with spaces between them, or 0 for none.")


def _one_by_one(parts: Sequence[Part]) -> list[Part]:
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


def _move(
    approval: Approval, catalogue: Catalogue, proposals: Sequence[Proposal], parts: Sequence[Part], *, is_named: bool
) -> None:
    drafted = splitting.draft_splitting(parts)
    notes = drafted.draft.notes
    for saving in drafted.savings:
        change = f"{saving.after:,} characters instead of {saving.before:,} ({saving.after / saving.before - 1:+.0%})"
        notes.append(f"{approval.short_path(saving.file)}: the agent loads {change}.")
    choosers = [proposal.chooser for proposal in proposals if proposal.chooser]
    notes += [proposal.refusal for proposal in proposals if proposal.refusal]
    notes += [note for chooser in choosers for note in overview.shortfall(chooser, drafted.draft)]
    notes += [note for proposal in proposals if proposal.themes for note in proposal.themes.shortfall(parts)]
    if proposals:
        nothing = "\n".join(["Nothing was moved.", *notes])
    else:
        nothing = _why_no_file_is_split(catalogue, is_named=is_named)
    groups = zip(parts, drafted.side_files, strict=True)
    approval.carry_out(
        drafted.draft,
        nothing,
        groups=[_part_json(part, side_file, catalogue.folder) for part, side_file in groups],
        characters_saved=sum(saving.before - saving.after for saving in drafted.savings),
        files=digests_of([*(part.members[0] for part in parts), *(chooser.item for chooser in choosers)]),
        outlines={str(chooser.item.file): list(map(str, overview.rows(chooser, parts))) for chooser in choosers},
    )


def _part_text(part: Part) -> str:
    details = f"{part.members[0].entry.path} [{part.id}]"
    if editor_of(part.members[0]).holds_instructions(part.members[0]):
        details += " lines " + ", ".join(f"{item.entry.line}-{item.entry.end}" for item in part.members)
    elif len(part.members) > 1:
        titles = shorten("; ".join(item.entry.title for item in part.members), _TITLES_WIDTH)
        details = f"{len(part.members)} entries from {details} {titles}"
    return f"{click.style(printable(part.name), bold=True)} {dim(details)}"


def _part_json(part: Part, side_file: str, folder: Path) -> dict[str, object]:
    name = _typed(part.members[0].file, folder)
    places = [f"{name}:{item.entry.line}-{item.entry.end}" for item in part.members]
    # Lines that are only a part of an entry have no id but their place, which a plan takes just as well.
    entries = [
        item.described() if item.entry in item.document.entries else item.described() | {"id": place}
        for item, place in zip(part.members, places, strict=True)
    ]
    return {
        "id": part.id,
        "title": part.name,
        "to": side_file,
        "when": part.when,
        "paths": part.paths,
        "lines": places,
        "characters": sum(len(item.text()) + 1 for item in part.members),
        "entries": entries,
    }
