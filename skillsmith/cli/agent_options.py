"""What the commands that start agents share. It imports none of the code that does."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from skillsmith.cli.options import usage

Debug = Annotated[bool, typer.Option("--debug", help="Keep a redacted log of all messages with the agents.")]


def agent_option(flag: str, help: str) -> Any:
    return typer.Option(flag, metavar="AGENT", help=help)


def require_agent(agent: str | None, **given: object) -> None:
    """Options that mean nothing without --agent are refused, not ignored."""
    for name, value in given.items():
        if value and agent is None:
            raise usage(f"--{name} needs an agent", "add --agent AGENT, such as claude, codex or gemini")
