"""The `mcp` command."""

from typing import Annotated

import typer

from assistant.cli.session import session_of


def mcp(
    context: typer.Context,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer no tool that changes memories.")
    ] = False,
) -> None:
    """Serve the memory and weather tools over MCP, on stdio."""
    import anyio

    from assistant.mcp_server import MemoryServer

    anyio.run(MemoryServer(session_of(context).profile, read_only).serve_stdio)


COMMANDS = {"mcp": mcp}
