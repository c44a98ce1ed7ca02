"""`fusty context`."""

from functools import partial

import click

from fusty.agents import AGENTS
from fusty.cli.console import say, short_path
from fusty.cli.options import Output, format_option
from fusty.cli.session import open_session
from fusty.operations.context import contexts_here
from fusty.report import as_json
from fusty.report.context import as_keys, as_text, comparison


@click.command()
@click.argument("agent_name", required=False, type=click.Choice(list(AGENTS)), metavar="[AGENT]")
@click.option("--ci", is_flag=True, help="Look at the repository alone, and at none of your own files.")
@format_option()
def context(agent_name: str | None, ci: bool, output: Output) -> None:
    """Show what AGENT loads when it is started in this folder, in order, and what it never sees.

    With no AGENT, compare those in use.
    """
    session = open_session(None, repository_only=ci)
    contexts = contexts_here(session, agent_name)
    name = partial(short_path, locations=session.locations)
    if output == "json":
        click.echo(as_json.document(agents=[as_keys(found) for found in contexts]))
    elif len(contexts) == 1:
        click.echo("\n".join(as_text(contexts[0], name)))
    elif contexts:
        click.echo("\n".join(comparison(contexts, name)))
    else:
        say(f"There is no sign of any agent. Name one: {', '.join(AGENTS)}.")
