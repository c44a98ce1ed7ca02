"""`fusty compact`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from fusty.catalogue import Catalogue
from fusty.cli import keys
from fusty.cli.approval import Approval, ChangeOptions, change_options
from fusty.cli.console import say
from fusty.cli.options import as_option, path_argument
from fusty.edits.draft import Draft
from fusty.errors import Quit, UsageError
from fusty.operations import compact as compacting
from fusty.operations import marks
from fusty.operations.compact import Candidate
from fusty.report.terminal import dim
from fusty.text.words import plural, printable, shorten

_RECENT_DAYS = 30
_LISTED = 15


def candidates(approval: Approval, catalogue: Catalogue, *, force: bool = False) -> list[Candidate]:
    searched = marks.marked(approval.session, "searched", within_days=_RECENT_DAYS)
    return list(compacting.candidates(catalogue, approval.session.today, searched, force=force))


def _list(found: Sequence[Candidate], most: int) -> None:
    for candidate in found[:most]:
        item = candidate.item
        details = dim(f"{candidate.reason} ({item.entry.path}:{item.entry.line}) [{item.id}]")
        click.echo(f"{printable(shorten(item.entry.title, 70))} {details}")
    if len(found) > most:
        say(f"… and {len(found) - most:,} more, which `fusty compact --dry-run` lists.")


def compact_these(approval: Approval, found: Sequence[Candidate]) -> bool:
    if approval.options.output == "text":
        _list(found, len(found) if approval.options.dry_run else _LISTED)
    chosen = list(found)
    lessons = any(candidate.item.entry.type == "lesson" for candidate in found)
    if approval.asks and (found[1:] or lessons) and keys.choose({"a": "all of them", "o": "one by one"}) == "o":
        chosen = []
        with contextlib.suppress(Quit):
            for candidate in found:
                say(f"\n{shorten(candidate.item.text(), 400)}\n{candidate.reason}")
                renewable = {"r": "renew"} if candidate.item.entry.type == "lesson" else {}
                if (key := keys.choose({"y": "archive", **renewable, "n": "keep"})) != "n":
                    chosen.append(replace(candidate, renew=key == "r"))
    draft = Draft(f"Compact {plural(len(chosen), 'entry')}")
    compacting.compact(draft, chosen, approval.changer.now)
    described = [c.item.described() | {"reason": c.reason, "action": "renew" if c.renew else "archive"} for c in chosen]
    return approval.carry_out(draft, "Nothing to compact.", candidates=described)


@click.command()
@path_argument
@as_option
@click.option("--only", multiple=True, metavar="ID", help="Only this candidate.")
@click.option("--renew", multiple=True, metavar="ID", help="Renew this lesson instead of archiving it.")
@click.option("--force", is_flag=True, help="Compact a playbook even if it has under 20 lessons.")
@change_options
def compact(
    path: Path | None,
    as_format: str | None,
    only: tuple[str, ...],
    renew: tuple[str, ...],
    force: bool,
    options: ChangeOptions,
) -> None:
    """Archive what has served its purpose, by each format's own rule. Age alone never counts."""
    approval = Approval(options)
    found = candidates(approval, approval.changer.catalogue(path, as_format=as_format), force=force)
    if unknown := {*only, *renew} - {candidate.item.id for candidate in found}:
        raise UsageError(
            f"there is no candidate {', '.join(sorted(unknown))} now", "`fusty compact --dry-run` lists them."
        )
    named = (candidate for candidate in found if not only or candidate.item.id in (*only, *renew))
    compact_these(approval, [replace(c, renew=True) if c.item.id in renew else c for c in named])
