"""`fusty show`."""

import click

from fusty.catalogue import digests_of
from fusty.cli.console import short_path
from fusty.cli.options import Output, format_option
from fusty.cli.session import open_session
from fusty.operations.changing import Changer
from fusty.operations.named_entries import catalogue_for
from fusty.report import as_json
from fusty.report.terminal import dim
from fusty.text.credentials import masked_lines, masked_within
from fusty.text.words import printable


@click.command()
@click.argument("name", metavar="ENTRY")
@format_option()
def show(name: str, output: Output) -> None:
    """Print one ENTRY whole: an id from `search`, a finding's id, a title, FILE:LINE or FILE:FIRST-LAST."""
    session = open_session(forgiving=True)
    item = catalogue_for(Changer(session), [name]).find(name, archived=False)
    entry = item.entry
    # The whole file is masked, since a range of lines may begin in the middle of a key.
    lines = masked_lines(item.file_lines())[entry.line - 1 : entry.end]
    if output == "json":
        facts = {"end": entry.end, "type": entry.type, "tags": entry.tags, "lifecycle": entry.lifecycle}
        described = masked_within(item.described() | facts | {"text": "\n".join(lines)})
        click.echo(as_json.document(entry=described, files=digests_of([item])))
        return
    place = f"{short_path(item.file, session.locations)}:{entry.line}-{entry.end}"
    lifecycle = "" if entry.lifecycle == "active" else f" ({entry.lifecycle})"
    click.echo(dim(printable(f"{place} [{item.id}]{lifecycle}")), err=True)
    click.echo("\n".join(map(_printable_with_tabs, lines)).rstrip("\n"))


def _printable_with_tabs(line: str) -> str:
    """Return a line that is safe to print, and can still be copied into a plan's `old`."""
    return "\t".join(map(printable, line.split("\t")))
