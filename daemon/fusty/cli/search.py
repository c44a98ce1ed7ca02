"""`fusty search`."""

import os
import re

import click

from fusty.cli.console import say, short_path
from fusty.cli.options import Output, as_option, format_option
from fusty.cli.session import open_session
from fusty.operations import search as searching
from fusty.report import as_json
from fusty.search.index import MARKS
from fusty.search.query import Query, SearchResult
from fusty.system.locations import Locations
from fusty.text.words import printable


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query")
@click.argument("others", nargs=-1, metavar="[WORD|PATH]...")
@as_option
@click.option("--include-archived", is_flag=True, help="Also search archived and superseded entries.")
@click.option("--all-projects", is_flag=True, help="Search every watched project.")
@click.option("--type", "types", multiple=True, help="Only entries of this type.")
@click.option("--tag", "tags", multiple=True, help="Only entries with this tag.")
@click.option("--root", "roots", multiple=True, help="Only this root: its path, or the name of its format.")
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True, help="The most results to give.")
@click.option("--partial", is_flag=True, help="In JSON too, give partial matches if no entry has every word.")
@format_option()
def search(
    query: str,
    others: tuple[str, ...],
    as_format: str | None,
    include_archived: bool,
    all_projects: bool,
    types: tuple[str, ...],
    tags: tuple[str, ...],
    roots: tuple[str, ...],
    limit: int,
    partial: bool,
    output: Output,
) -> None:
    """Find the entries that have every word of QUERY: under each PATH, or here and in the global roots.

    Type words or a question, with or without quotes around them. If no entry has them all, the best partial matches
    are shown. "Quoted words" inside QUERY must stand together, and a final * matches any ending.
    """
    session = open_session()
    words, paths = searching.words_and_paths(others)
    targets = searching.targets_to_search(session, paths, as_format=as_format, all_projects=all_projects)
    asked = Query(
        " ".join([query, *words]),
        include_archived=include_archived,
        types=types,
        tags=tags,
        roots=searching.root_filters(roots),
        limit=limit,
        allows_partial=partial or output == "text",
    )
    results = searching.search(session, targets, asked)
    if output == "json":
        click.echo(as_json.document(results=[result.described() for result in results]))
        return
    if paths and (words or not results):
        names = ", ".join(f"`{path}`" for path in paths)
        say(f"Searched only in {names}. If you meant that as a word, put the whole query in quotes.")
    if results:
        if results[0].partial:
            say("No entry has every word. These are the best partial matches.")
        for result in results:
            _print_result(result, session.locations)
    elif include_archived:
        say("Nothing found.")
    else:
        say("Nothing found. --include-archived also looks in the archives.")


def _print_result(result: SearchResult, locations: Locations) -> None:
    file = short_path(os.path.normpath(os.path.join(result.root, result.path)), locations)
    click.echo(click.style(printable(result.title), bold=True) + _lifecycle_label(result))
    click.secho(printable(f"  {file}:{result.snippet_line}  {result.type or 'note'}  [{result.id}]"), dim=True)
    click.echo(f"  {_highlighted(result.snippet)}")


def _lifecycle_label(result: SearchResult) -> str:
    if result.lifecycle == "active":
        return ""
    successor = f" by {result.superseded_by}" if result.superseded_by else ""
    return click.style(printable(f" [{result.lifecycle}{successor}]"), fg="yellow")


def _highlighted(snippet: str) -> str:
    """Return the snippet with what matched in colour. Marks come in pairs, so every second piece is a match."""
    pieces = [printable(piece) for piece in re.split(f"[{MARKS}]", snippet)]
    pieces[1::2] = [click.style(match, fg="green", bold=True) for match in pieces[1::2]]
    return "".join(pieces)
