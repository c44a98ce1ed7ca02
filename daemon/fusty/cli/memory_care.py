"""The questions that `fusty review` asks about memory: which lessons become rules, and which memories go."""

import contextlib
from collections.abc import Sequence

import click
from msgspec.structs import replace

from fusty.cli import keys
from fusty.cli.approval import Approval
from fusty.cli.archive import archive_entries
from fusty.cli.console import say
from fusty.errors import Quit
from fusty.formats.entry_ref import EntryRef
from fusty.operations import prune
from fusty.operations.promote import rules
from fusty.operations.promote.rules import Promotion
from fusty.report.terminal import dim
from fusty.text import frontmatter
from fusty.text.words import printable, shorten

_EXCERPT_WIDTH = 300


def promote_one(approval: Approval, promotions: Sequence[Promotion]) -> None:
    """Ask about each lesson until one is made a rule. The others' files have then changed, and must be read again."""
    for proposed in promotions:
        promotion = _ask_about(approval, proposed)
        if promotion and approval.carry_out(rules.draft_promoting(approval.changer, promotion)):
            return


def _ask_about(approval: Approval, promotion: Promotion) -> Promotion | None:
    """Let the person reword a rule, and return it as they approved it, or None if they did not."""
    click.echo(err=True)
    for item in promotion.memories:
        _show(approval, item)
    while True:
        say(f"\nThe rule, for {'this project' if promotion.project else 'all your projects'}:")
        for line in promotion.text.split("\n"):
            click.secho(f"  {printable(line)}", bold=True, err=True)
        key = keys.choose({"a": "approve", "e": "edit", "n": "skip"})
        if key != "e":
            return promotion if key == "a" else None
        edited = click.edit(f"{promotion.text}\n", extension=".md", require_save=False)
        promotion = replace(promotion, text=(edited or "").strip() or promotion.text)


def archive_some(approval: Approval, candidates: Sequence[prune.SpentMemory]) -> None:
    """Ask about each memory, and archive those that the person picks as one change."""
    chosen = []
    with contextlib.suppress(Quit):  # those chosen so far are kept
        for candidate in candidates:
            click.echo(err=True)
            _show(approval, candidate.item)
            say(candidate.reason)
            if keys.choose({"y": "archive", "n": "keep"}) == "y":
                chosen.append(candidate.item)
    if chosen:
        archive_entries(approval, chosen)


def _show(approval: Approval, item: EntryRef) -> None:
    body = shorten(frontmatter.split(item.text()).body, _EXCERPT_WIDTH)
    click.echo(f"{dim(printable(approval.short_path(item.file)))}\n  {printable(body)}", err=True)
