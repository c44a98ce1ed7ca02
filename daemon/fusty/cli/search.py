"""`fusty search`."""

import os
import re
from pathlib import Path

import click

from fusty.cli.console import say
from fusty.cli.options import as_option, format_option, paths_argument
from fusty.cli.progress import progress
from fusty.cli.session import open_session
from fusty.errors import UsageError
from fusty.operations.session import Session
from fusty.operations.targets import targets_for, watched_targets
from fusty.report import as_json
from fusty.search import query as searching
from fusty.search.index import MARKS
from fusty.settings.schema import FORMATS
from fusty.system.locations import resolved
from fusty.text.words import printable


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query")
@paths_argument
@as_option
@click.option("--include-archived", is_flag=True, help="Also search archived and superseded entries.")
@click.option("--all-projects", is_flag=True, help="Search every watched project.")
@click.option("--type", "types", multiple=True, help="Only entries of this type.")
@click.option("--tag", "tags", multiple=True, help="Only entries with this tag.")
@click.option("--root", "roots", multiple=True, help="Only this root: its path, or the name of its format.")
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True, help="The most results to give.")
@format_option()
def search(
    query: str,
    paths: tuple[Path, ...],
    as_format: str | None,
    include_archived: bool,
    all_projects: bool,
    types: tuple[str, ...],
    tags: tuple[str, ...],
    roots: tuple[str, ...],
    limit: int,
    output: str,
) -> None:
    """Find the entries that have every word of QUERY: under each PATH, or here and in the global roots.

    "Quoted words" must stand together, and a final * matches any ending.
    """
    session = open_session()
    if all_projects and paths:
        raise UsageError("--all-projects cannot be used with a PATH")
    if stray := next((path for path in paths if not os.path.lexists(path)), None):
        raise UsageError(
            "no such file or folder", "Check the path, or put a query of several words in quotes.", path=stray
        )
    targets = targets_for(session, paths, as_format)
    if all_projects:
        targets = list({target.scope.key: target for target in (*targets, *watched_targets(session))}.values())
    named_roots = [root if root in FORMATS else str(resolved(root)) for root in roots]
    with progress("Indexing"):
        asked = searching.Query(query, include_archived, types, tags, named_roots, limit)
        results = searching.search(session.locations, targets, session.finder, asked)
    if output == "json":
        click.echo(as_json.document(results=[result.described() for result in results]))
        return
    for result in results:
        _show(result, session)
    if not results:
        say("Nothing found." + ("" if include_archived else " --include-archived also looks in the archives."))


def _show(result: searching.SearchResult, session: Session) -> None:
    file = os.path.normpath(os.path.join(result.root, result.path))
    shown = min(os.path.relpath(file), session.locations.abbreviate(file), key=len)
    fate = result.lifecycle + (f" by {result.superseded_by}" if result.superseded_by else "")
    label = "" if result.lifecycle == "active" else click.style(f" [{printable(fate)}]", fg="yellow")
    pieces = enumerate(map(printable, re.split(f"[{MARKS}]", result.snippet)))
    click.echo(click.style(printable(result.title), bold=True) + label)
    click.secho(printable(f"  {shown}:{result.snippet_line}  {result.type or 'note'}  [{result.id}]"), dim=True)
    click.echo("  " + "".join(click.style(piece, fg="green", bold=True) if at % 2 else piece for at, piece in pieces))
