from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli.options import Skills
from skillsmith.store.library import Library

EXAMPLE = "claude mcp add skillsmith -- skillsmith mcp"


def command(ticket: Annotated[Path, typer.Option("--ticket", hidden=True)], skills: Skills = None) -> None:
    """Serve the loop to an agent, over MCP."""
    from skillsmith.mcp import stdio
    from skillsmith.mcp.ticket import server

    stdio.serve(server(Library(skills), ticket.absolute()))
