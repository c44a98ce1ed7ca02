"""`fusty mcp`."""

import click

from fusty.cli.session import open_session
from fusty.errors import FustyError
from fusty.operations import marks
from fusty.operations.targets import targets_for, watched_targets
from fusty.projects.scopes import Target


@click.command()
def mcp() -> None:
    """Serve search, entries, findings and the audit worksheet to an agent, read-only, over stdio."""
    try:
        from fusty.mcp import build
    except ModuleNotFoundError:
        raise FustyError("the MCP server needs the `mcp` extra", "Install fusty as `fusty[mcp]`.") from None
    first = open_session(forgiving=True)

    def targets(all_projects: bool) -> list[Target]:
        session = open_session(forgiving=True)  # afresh, so that `fusty remove` takes effect at once
        first.scanner.config = session.config
        found = [*targets_for(session), *(watched_targets(session) if all_projects else ())]
        return list({target.scope.key: target for target in found}.values())

    build(first.scanner, first.folder, targets, lambda: marks.marked(first, "declined-promotion")).run()
