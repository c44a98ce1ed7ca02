"""`fusty report`."""

from datetime import date
from pathlib import Path

import click

from fusty.cli.console import say
from fusty.cli.options import Output, format_option, paths_argument, today_option
from fusty.cli.progress import progress
from fusty.cli.session import find_room_for_exports, open_session
from fusty.operations.report import projects_exposed, subjects_to_report
from fusty.report import as_json
from fusty.report.html.gather import gather_page
from fusty.report.html.render import render
from fusty.store.state import State
from fusty.system.files import replace_file
from fusty.text.words import plural


@click.command()
@paths_argument
@click.option(
    "--output",
    "-o",
    "file",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    default="fusty-report.html",
    show_default=True,
    help="Where to write it; - is stdout.",
)
@format_option()
@today_option
def report(paths: tuple[Path, ...], file: Path, output: Output, today: date | None) -> None:
    """Write a health report, as one HTML file: of each PATH, or of this project and all that are watched."""
    session = open_session(today)
    find_room_for_exports(session.locations)
    subjects = subjects_to_report(session, paths)
    if not subjects:
        say("Found nothing to report on. Run this in a project, or watch one with `fusty add PATH`.")
    with progress("Drawing"), State(session.locations) as state:
        page = render(gather_page(subjects, state, session))
    if str(file) == "-":
        click.echo(page.encode())
        return
    replace_file(file, page.encode(), durable=False)
    if others := projects_exposed(session, subjects, file):
        say(f"Do not commit {file}: it tells of {plural(len(others), 'other project')}, and git does not ignore it.")
    click.echo(as_json.document(path=file.absolute()) if output == "json" else file.absolute())
