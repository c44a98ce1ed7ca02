"""`fusty mcp`."""

import click

from fusty.cli.session import open_session
from fusty.errors import FustyError


@click.command()
def mcp() -> None:
    """Serve search, entries, findings and the audit worksheet to an agent, read-only, over stdio."""
    try:
        from fusty.mcp import build_server
    except ModuleNotFoundError:
        raise FustyError("the MCP server needs the `mcp` extra", "Install fusty as `fusty[mcp]`.") from None
    build_server(open_session(forgiving=True)).run()
