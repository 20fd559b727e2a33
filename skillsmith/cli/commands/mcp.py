from __future__ import annotations

import os
import re
import secrets
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from skillsmith.cli.options import Skills, UsersOwn, usage
from skillsmith.cli.terminal import say
from skillsmith.folders import NO_CACHE
from skillsmith.store.library import Library

EXAMPLE = "claude mcp add skillsmith -- skillsmith mcp\nskillsmith mcp --profile inspect --http 8765"
TOKEN_VARIABLE = "SKILLSMITH_MCP_TOKEN"


def command(
    profile: Annotated[
        Literal["inspect", "develop", "full"],
        typer.Option(
            "--profile",
            help="inspect only reads; develop writes ledgers and drafts; full also runs and commits.",
        ),
    ] = "develop",
    confirm: Annotated[
        Literal["ask", "accept", "reject"],
        typer.Option(
            "--confirm",
            help="accept: commit fixes unasked, but a red's only with proof. reject: never ask; refuse.",
        ),
    ] = "ask",
    port: Annotated[
        int | None,
        typer.Option(
            "--http",
            metavar="PORT",
            min=0,
            max=65535,
            help=f"Listen on loopback. The token is ${TOKEN_VARIABLE}, or a new one.",
        ),
    ] = None,
    ticket: Annotated[Path | None, typer.Option("--ticket", hidden=True)] = None,
    skills: Skills = None,
    users_own: UsersOwn = False,
) -> None:
    """Serve the loop to an agent, over MCP.

    The agent starts this command, and talks to it on standard input and output.
    """
    from skillsmith.mcp import stdio

    library = Library(skills, user=users_own)
    if ticket:
        from skillsmith.mcp.reflection_server import server as for_one_run

        return stdio.serve(for_one_run(library, ticket.absolute()))

    from skillsmith.mcp.consent import Consent
    from skillsmith.mcp.server import server

    if profile == "inspect":  # It stores nothing, not even in the cache.
        os.environ[NO_CACHE] = "1"
    served = server(library, profile, Consent(confirm))
    if port is None:
        if sys.stdin.isatty():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or Ctrl-C would wait for a line of input.
            say("Waiting for an MCP client on standard input. An agent starts this; see --help.", err=True)
        return stdio.serve(served)

    from skillsmith.mcp import http

    given = _given_token()
    token = given or secrets.token_hex(24)

    def announce(url: str) -> None:
        folders = ", ".join(map(str, library.folders() or [library.folder]))
        say(f"Serving {folders} ({profile}) at {url}", err=True)
        say(f"Authorization: Bearer {f'${TOKEN_VARIABLE}' if given else token}", err=True)

    return http.serve(served, port, token, announce)


def _given_token() -> str:
    """Taken out of the environment, which a skill's real run inherits."""
    token = os.environ.pop(TOKEN_VARIABLE, "").strip()
    if token and not re.fullmatch(r"[!-~]{16,}", token):
        message = f"{TOKEN_VARIABLE} must be 16 or more ASCII characters, without spaces"
        raise usage(message, "make one with `openssl rand -hex 24`, or unset it to be given one")
    return token
