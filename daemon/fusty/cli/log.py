"""`fusty log`."""

from datetime import date
from functools import cache, partial
from pathlib import Path

import click

from fusty.cli.console import say, short_path
from fusty.cli.options import Output, format_option, path_argument, today_option
from fusty.cli.session import find_room_for_exports, open_session
from fusty.operations.change_log import DEFAULT_DAYS, list_changes
from fusty.report import as_json
from fusty.report.changes import as_keys, as_markdown, as_text


@click.command()
@path_argument
@click.option("--since", metavar="7d|DATE|REF", help=f"Where to begin.  [default: {DEFAULT_DAYS}d]")
@click.option("--patch", "-p", "with_text", is_flag=True, help="Show the text that was removed and written.")
@click.option("--ci", is_flag=True, help="Ask git alone, and read none of your settings or history.")
@format_option("markdown")
@today_option
def log(path: Path | None, since: str | None, with_text: bool, ci: bool, output: Output, today: date | None) -> None:
    """Show what was added, changed, removed and moved, newest first: under PATH, or here and in the global roots.

    With --ci and --since REF, --format markdown gives the net change, as a summary for a pull request.
    """
    session = open_session(today, repository_only=ci)
    find_room_for_exports(session.locations)
    changes = list_changes(session, path, since, ci=ci, net=output == "markdown")
    name = cache(partial(short_path, locations=session.locations))
    if output == "json":
        click.echo(as_json.document(changes=[as_keys(change, with_text=with_text) for change in changes]))
    elif output == "markdown":
        click.echo(as_markdown(changes, name, with_text=with_text), nl=False)
    elif changes:
        click.echo("\n".join(as_text(changes, name, with_text=with_text)))
    elif since:
        say(f"No changes since {since}.")
    else:
        say(f"No changes in the last {DEFAULT_DAYS} days. `fusty log --since 1y` looks further back.")
