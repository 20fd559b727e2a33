from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import render, terminal
from skillsmith.cli.options import (
    Name,
    Skills,
)
from skillsmith.cli.terminal import say
from skillsmith.findings import SkillsmithError, failure
from skillsmith.loop.run import REFUSED, Ran, Script, run
from skillsmith.store.library import Library

EXAMPLE = "skillsmith run workspace-checkup --trigger weekly -- --clean"


def command(
    name: Name,
    args: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]...", help="Passed on to the skill.")
    ] = None,
    trigger: Annotated[
        str, typer.Option("--trigger", metavar="TEXT", help="Why it runs, for the ledger.")
    ] = "manual",
    workspace: Annotated[
        Path | None, typer.Option("--workspace", metavar="DIR", help="Where it runs, if not here.")
    ] = None,
    script: Annotated[
        str | None, typer.Option("--script", metavar="PATH", help="Run this script of the skill's instead.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option("--timeout", metavar="SECONDS", min=0.001, help="End it after this long.")
    ] = None,
    skills: Skills = None,
) -> None:
    """Run a skill behind the safety net, and record it.

    Exits with the skill's code; 124 on a time-out; 125 if skillsmith refused, or had to rescue a file.
    """
    library = Library(skills)
    try:
        ran = run(
            library,
            name,
            Script(args or (), script, timeout, attached=True),
            trigger=trigger,
            workspace=workspace,
        )
    except (SkillsmithError, OSError) as error:
        terminal.print_findings(failure(error).findings, err=True)
        raise typer.Exit(REFUSED) from None
    terminal.print_findings(ran.findings, err=True)
    render.observations(ran.observations, err=True)
    _offer_reflection(library, name, ran)
    raise typer.Exit(ran.exit_code)


def _offer_reflection(library: Library, name: str, ran: Ran) -> None:
    if ran.run is None or ran.run.reflection != "pending":
        return
    handle = library.find(name).handle
    if terminal.is_interactive() and sys.stdout.isatty() and not ran.run.result.startswith("interrupted"):
        from skillsmith.cli.interview import interview

        with suppress(typer.Abort):
            if terminal.confirm(f"\nRecorded {ran.run.id}. Reflect on it now?", default=True):
                try:
                    render.recorded(interview(library, name, [ran.run.id], recap=False), handle, err=True)
                    return
                except (SkillsmithError, OSError) as error:
                    terminal.print_findings(failure(error).findings, err=True)
    say(f"Recorded {ran.run.id}. Reflect on it with: skillsmith reflect {handle}", err=True, dim=True)
