from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from skillsmith.cli.approval import Accept, asking
from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
)
from skillsmith.cli.terminal import tell
from skillsmith.loop.learn import rule
from skillsmith.store.library import Library

EXAMPLE = 'skillsmith rule workspace-checkup "When unsure, report; never delete." --from O001'


def command(
    name: Name,
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="The rule; with --retire, some of its words or its ID.")
    ],
    source: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="The observation that taught it.")
    ] = None,
    retire: Annotated[bool, typer.Option("--retire", help="Move the rule to the archive.")] = False,
    accept: Accept = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Add a one-line rule for agents to read first."""
    result = asking(partial(rule, Library(skills), name, text, source=source, retire=retire), accept, as_json)
    finish(result, as_json, lambda ruled: tell(f"{'Retired' if ruled.retired else 'Rule'}: {ruled.rule}"))
