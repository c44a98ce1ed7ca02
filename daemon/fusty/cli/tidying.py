"""`fusty split` and `fusty compact`."""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from fusty.catalogue import Catalogue, entries_in
from fusty.changes import compact as compacting
from fusty.changes import split as splitting
from fusty.changes.compact import Candidate
from fusty.changes.draft import Draft
from fusty.changes.split import Part
from fusty.cli import keys
from fusty.cli.changing import Changer, change_options
from fusty.cli.session import as_option, path_argument, say
from fusty.errors import Quit, UsageError
from fusty.model import Level
from fusty.report.terminal import dim
from fusty.text.source import plain
from fusty.text.words import plural, printable, shorten

_RECENT_DAYS = 30


def catalogue_of(changer: Changer, path: Path | None, as_format: str | None) -> Catalogue:
    """A file or a partial `.context` that no root covers is read as what it looks like."""
    catalogue = changer.catalogue(path, as_format=as_format)
    if not path or as_format or any(catalogue.documents()):
        return catalogue
    real = changer.session.existing(path)
    in_context = real.parent.name == ".context" and real.name in ("LEARNINGS.md", "DECISIONS.md")
    if in_context or real.name == ".context" or (real / ".context").is_dir():
        return changer.catalogue(path, as_format="ctx")
    return changer.catalogue(path, as_format="log") if real.suffix == ".md" and real.is_file() else catalogue


def _parts(catalogue: Catalogue, today: date, least: Level, *, regardless: bool) -> Iterator[Part]:
    reasons = {pair[1].root: splitting.reasons(*pair, today) for pair in catalogue.snapshots()}
    for scan, snapshot, document in catalogue.documents():
        own = [
            finding for finding in reasons[snapshot.root] if finding.path == document.path and finding.level >= least
        ]
        if own or regardless:
            yield from splitting.proposals(entries_in(scan, snapshot, document), own)


def split_files(
    changer: Changer,
    catalogue: Catalogue,
    names: Sequence[str] = (),
    *,
    least: Level = Level.INFO,
    regardless: bool = False,
) -> bool:
    """Only limits whose findings are at the `least` level or above are aimed for."""
    parts = list(_parts(catalogue, changer.session.today, least, regardless=regardless))
    if unknown := set(names) - {part.id for part in parts}:
        raise UsageError(f"there is no group {', '.join(sorted(unknown))} now", "`fusty split --dry-run` lists them.")
    parts = [part for part in parts if not names or part.id in names]
    for part in parts if changer.output == "text" else ():
        titles = shorten("; ".join(item.entry.title for item in part.members), 90) if part.members[1:] else ""
        count = f"{plural(len(part.members), 'entry')} from " if titles else ""
        details = dim(f"{count}{part.members[0].entry.path} [{part.id}] {titles}")
        click.echo(f"{click.style(printable(part.name), bold=True)} {details}")
    if (
        parts[1:]
        and changer.asks
        and not names
        and keys.choose({"a": "move all of these", "o": "choose one by one"}) == "o"
    ):
        parts = list(_chosen(parts))
    draft = Draft(
        f"Move {plural(sum(len(part.members) for part in parts), 'entry')} to {plural(len(parts), 'side file')}"
    )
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
        before, after = (len(plain(data or b"")) for data in (file.read_bytes(), draft.content(file)))
        saved += before - after
        change = f"{after:,} characters instead of {before:,} ({after / before - 1:+.0%})"
        draft.notes.append(f"{changer.name(file)}: the agent loads {change}.")
    files = catalogue.digests(part.members[0] for part in parts)
    nothing = "No file here is over a limit that a split would help with. Name one to split it anyway."
    return changer.carry_out(draft, nothing, groups=groups, characters_saved=saved, files=files)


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
def split(path: Path | None, as_format: str | None, names: tuple[str, ...], **options: Any) -> None:
    """Move entries or sections of a file that is too big, unchanged, to side files, leaving a pointer to each."""
    changer = Changer(**options)
    split_files(changer, catalogue_of(changer, path, as_format), names, regardless=bool(path and path.is_file()))


def candidates(changer: Changer, catalogue: Catalogue, *, force: bool = False) -> list[Candidate]:
    searched = changer.session.marks("searched", _RECENT_DAYS)
    return list(compacting.candidates(catalogue, changer.session.today, searched, force=force))


def compact_these(changer: Changer, found: Sequence[Candidate]) -> bool:
    for candidate in found[: None if changer.dry_run else 15] if changer.output == "text" else ():
        item = candidate.item
        details = dim(f"{candidate.reason} ({item.entry.path}:{item.entry.line}) [{item.id}]")
        click.echo(f"{printable(shorten(item.entry.title, 70))} {details}")
    if found[15:] and not changer.dry_run:
        say(f"… and {len(found) - 15:,} more, which `fusty compact --dry-run` lists.")
    chosen = list(found)
    lessons = any(candidate.item.entry.type == "lesson" for candidate in found)
    if changer.asks and (found[1:] or lessons) and keys.choose({"a": "all of them", "o": "one by one"}) == "o":
        chosen = []
        with contextlib.suppress(Quit):
            for candidate in found:
                say(f"\n{shorten(candidate.item.text(), 400)}\n{candidate.reason}")
                renewable = {"r": "renew"} if candidate.item.entry.type == "lesson" else {}
                if (key := keys.choose({"y": "archive", **renewable, "n": "keep"})) != "n":
                    chosen.append(replace(candidate, renew=key == "r"))
    draft = Draft(f"Compact {plural(len(chosen), 'entry')}")
    compacting.compact(draft, chosen, changer.now)
    described = [c.item.described() | {"reason": c.reason, "action": "renew" if c.renew else "archive"} for c in chosen]
    return changer.carry_out(draft, "Nothing to compact.", candidates=described)


@click.command()
@path_argument
@as_option
@click.option("--only", multiple=True, metavar="ID", help="Only this candidate.")
@click.option("--renew", multiple=True, metavar="ID", help="Renew this lesson instead of archiving it.")
@click.option("--force", is_flag=True, help="Compact a playbook even if it has under 20 lessons.")
@change_options
def compact(
    path: Path | None, as_format: str | None, only: tuple[str, ...], renew: tuple[str, ...], force: bool, **options: Any
) -> None:
    """Archive what has served its purpose, by each format's own rule. Age alone never counts."""
    changer = Changer(**options)
    found = candidates(changer, changer.catalogue(path, as_format=as_format), force=force)
    if unknown := {*only, *renew} - {candidate.item.id for candidate in found}:
        raise UsageError(
            f"there is no candidate {', '.join(sorted(unknown))} now", "`fusty compact --dry-run` lists them."
        )
    named = (candidate for candidate in found if not only or candidate.item.id in (*only, *renew))
    compact_these(changer, [replace(c, renew=True) if c.item.id in renew else c for c in named])
