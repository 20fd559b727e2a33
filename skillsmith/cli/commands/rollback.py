from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from skillsmith.cli.approval import Accept, approve
from skillsmith.cli.options import (
    DryRun,
    Json,
    Message,
    Name,
    Skills,
    Yes,
)
from skillsmith.loop.rollback import propose_rollback
from skillsmith.store.library import Library

EXAMPLE = 'skillsmith rollback workspace-checkup --to 0.1.2 -m "The new wording misleads"'


def command(
    name: Name,
    message: Message,
    to: Annotated[
        str | None, typer.Option("--to", metavar="VERSION", help="If not the one before this.")
    ] = None,
    accept: Accept = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Go back to an earlier version, through the gate.

    The lists stay as strict as they are, cases that cover a red stay, and what is undone reopens.
    """
    judge = partial(propose_rollback, Library(skills), name, message, to=to, accept=accept or ())
    approve(judge, yes=yes, dry_run=dry_run, as_json=as_json)
