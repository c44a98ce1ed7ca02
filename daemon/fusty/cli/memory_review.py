"""The questions with which `fusty review` leads through a memory folder."""

from pathlib import Path

import click

from fusty.cli import keys
from fusty.cli.approval import Approval
from fusty.cli.archive import archive_entries
from fusty.cli.console import say, say_error
from fusty.cli.review_changes import ChangeDialogue
from fusty.errors import FustyError
from fusty.model import Scope
from fusty.operations.audit.items import Item, MemoryFacts, PlacesFacts
from fusty.operations.audit.memory_review import MemoryReview
from fusty.operations.review_changes import ChangeReview
from fusty.report.terminal import dim
from fusty.report.worksheet import age_text
from fusty.text.credentials import masked
from fusty.text.words import plural, printable

_LINES_SHOWN = 25
_PLACE_KEYS = "123456789"


def review_memory(approval: Approval, scope: Scope, folder: Path) -> None:
    """Go through what changed, then what may contradict or repeat, and then each memory if that is wanted."""
    ChangeDialogue(approval, ChangeReview(approval.changer, folder)).run()
    review = MemoryReview(approval.changer, scope, folder)
    while doubt := review.next_doubt():
        _judge(approval, review, doubt)
    memories = review.memories()
    say(f"\nThe folder has {plural(len(memories), 'memory')}.")
    if memories and keys.choose({"y": "go through them, oldest first", "n": "finish"}) == "y":
        _go_through(approval, review, memories)
    review.finish()


def _judge(approval: Approval, review: MemoryReview, doubt: Item) -> None:
    """Show the places of a contradiction or a repeat, and open the one that the person wants to edit."""
    assert isinstance(doubt.facts, PlacesFacts)
    click.secho(f"\n{doubt.summary}", bold=True, err=True)
    places = {}
    for key, place, text in zip(_PLACE_KEYS, doubt.facts.places, doubt.text.split("\n"), strict=False):
        file, _, line = place.rpartition(":")
        places[key] = (Path(file), int(line))
        name = printable(f"{approval.short_path(Path(file))}:{line}")
        click.echo(f"  {key}  {dim(name)}\n     {printable(text)}", err=True)
    key = keys.choose({key: f"edit {key}" for key in places} | {"n": "leave them"})
    if key in places:
        keys.edit_file(*places[key])
        review.rescan()
    else:
        review.leave(doubt)


def _go_through(approval: Approval, review: MemoryReview, memories: list[Item]) -> None:
    for number, memory in enumerate(memories, 1):
        _show(memory, f"{number:,} of {len(memories):,}")
        key = keys.choose({"k": "keep", "e": "edit", "x": "archive", "a": "keep the rest"})
        if key == "a":
            return
        try:
            if key == "e":
                keys.edit_file(Path(memory.path), None)
            elif key == "x":
                archive_entries(approval, [review.entry(memory)])
        except (FustyError, OSError) as error:
            say_error(error)


def _show(memory: Item, position: str) -> None:
    assert isinstance(memory.facts, MemoryFacts)
    title = click.style(printable(memory.summary), bold=True)
    click.echo(f"\n{title}  {dim(f'{age_text(memory.facts)}  ({position})')}", err=True)
    lines = masked(memory.text).split("\n")
    for line in lines[:_LINES_SHOWN]:
        click.echo(f"  {printable(line)}", err=True)
    if len(lines) > _LINES_SHOWN:
        click.echo(dim(f"  … and {plural(len(lines) - _LINES_SHOWN, 'more line')}"), err=True)
