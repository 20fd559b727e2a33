from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.approval import Accept, approve
from skillsmith.cli.options import (
    DryRun,
    Json,
    MoreIds,
    OptionalName,
    Skills,
    Yes,
    finish,
    ids,
    usage,
)
from skillsmith.loop.amend import propose_amendment
from skillsmith.loop.apply import propose
from skillsmith.loop.committed import SealedEdits, apply_committed
from skillsmith.store.library import Library

EXAMPLE = 'skillsmith apply workspace-checkup --for O001 -m "Match only numbered dumps"'


def command(
    name: OptionalName = None,
    more: MoreIds = None,
    message: Annotated[
        str | None, typer.Option("--message", "-m", metavar="TEXT", help="What changed, and why.")
    ] = None,
    closes: Annotated[
        list[str] | None, typer.Option("--for", metavar="ID...", help="The due observations that it answers.")
    ] = None,
    planned: Annotated[bool, typer.Option("--planned", help="It is the owner's own change.")] = False,
    amend: Annotated[
        bool,
        typer.Option("--amend", help="Replace the newest revision, if it is not yet shared or run."),
    ] = False,
    committed: Annotated[
        bool,
        typer.Option(
            "--committed", help="Seal the committed edits of NAME, or of all skills. Nobody is asked."
        ),
    ] = False,
    version: Annotated[
        str | None, typer.Option("--version", metavar="V", help="If not the next patch version.")
    ] = None,
    retire: Annotated[
        list[str] | None,
        typer.Option("--retire", metavar="CASE", help="Ask to let an old case go. Only with --planned."),
    ] = None,
    accept: Accept = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Take a change through the gate, as one commit.

    The change is the draft or, with none, the edits made in place. No option overrides a guardrail.
    """
    library, answered = Library(skills), ids("--for", closes, more)
    if committed:
        if answered or amend or message or version or retire:
            raise usage(
                "--committed takes its messages from the commits", "give it only NAME, --accept or --dry-run"
            )
        names = [name] if name else []
        result = apply_committed(
            library, names, accept=accept or (), dry_run=dry_run, progress=terminal.progress
        )
        finish(result, as_json, _sealed)
    if name is None:
        raise usage("say which skill to apply", "give its NAME, or --committed")
    if amend:
        change = partial(propose_amendment, library, name, message)
    elif message is None:
        raise usage("the change has no message", "say what changed and why with -m TEXT")
    else:
        change = partial(propose, library, name, message, planned=planned)
    judge = partial(change, closes=answered, version=version, retire=retire or (), accept=accept or ())
    approve(judge, yes=yes, dry_run=dry_run, as_json=as_json)


def _sealed(result: SealedEdits) -> None:
    for one in result.sealed:
        done = f"Committed {one.commit[:7]}" if one.commit else "Would seal"
        terminal.tell(f"{done}: {one.skill} {one.version}, {one.message}", hang="    ", colour="green")
    if result.unsealed:
        terminal.say(f"Not sealed: {', '.join(result.unsealed)}", colour="red")
    elif not result.sealed:
        terminal.say("Every skill is sealed.")
