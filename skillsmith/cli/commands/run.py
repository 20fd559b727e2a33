from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import render, terminal
from skillsmith.cli.agent_options import Debug, agent_option, require_agent
from skillsmith.cli.options import Name, Skills, usage
from skillsmith.cli.terminal import say
from skillsmith.execution.process import TIMED_OUT
from skillsmith.findings import SkillsmithError, failure
from skillsmith.kinds import Kind
from skillsmith.logs.rows import PENDING
from skillsmith.loop.run import REFUSED, Ran, run
from skillsmith.loop.run.runners import Script
from skillsmith.store.library import Library

EXAMPLE = """\
skillsmith run workspace-checkup --trigger weekly -- --clean
skillsmith run meeting-notes --agent claude -- "Write up call.txt\""""


def command(
    name: Name,
    args: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]...", help="For the script, or the agent's task.")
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
    agent: Annotated[str | None, agent_option("--agent", "Have this agent follow the skill.")] = None,
    debug: Debug = False,
    skills: Skills = None,
) -> None:
    """Run a skill behind the safety net, and record it.

    Exits with the skill's code; 124 on a time-out; 125 if skillsmith refused, or the net stepped in.
    """
    library = Library(skills)
    try:
        require_agent(agent, debug=debug)
        if agent is None:
            runner = Script(args or (), script, timeout, attached=True)
            ran = run(library, name, runner, trigger=trigger, workspace=workspace)
        elif script:
            raise usage("a run is either a script's or an agent's", "leave out --script or --agent")
        else:
            from skillsmith.agents import running
            from skillsmith.cli.stream import streaming

            task = " ".join(args or ())
            with streaming(library.find(name).home, debug=debug, replies=True) as stream:
                ran = running.run(
                    library,
                    name,
                    agent,
                    task,
                    trigger=trigger,
                    workspace=workspace,
                    timeout=timeout,
                    watcher=stream,
                )
    except (SkillsmithError, OSError) as error:
        findings = failure(error).findings
        terminal.print_findings(findings, err=True)
        raise typer.Exit(TIMED_OUT if findings[0].is_(Kind.TIMED_OUT) else REFUSED) from None
    terminal.print_findings(ran.findings, err=True)
    if agent and ran.run:
        result = f"{ran.run.result}; net: {ran.net}; reflection: {ran.run.reflection}"
        terminal.tell(f"{ran.run.id}: {result}", err=True, bold=True)
    render.observations(ran.observations, err=True)
    _offer_reflection(library, name, ran)
    if ran.losses:
        counts = ", ".join(f"{terminal.plural(count, 'file')} {verb}" for verb, count in ran.losses.items())
        which = f" --run {ran.run.id}" if ran.run else ""
        say(
            f"{counts}. To put back: skillsmith undo {library.find(name).handle}{which}",
            err=True,
            colour="yellow",
        )
    raise typer.Exit(ran.exit_code)


def _offer_reflection(library: Library, name: str, ran: Ran) -> None:
    if ran.run is None or ran.run.reflection != PENDING:
        return
    handle, recorded = library.find(name).handle, f"Recorded {ran.run.id} (net: {ran.net}). "
    if terminal.is_interactive() and sys.stdout.isatty() and not ran.interrupted:
        from skillsmith.cli.interview import interview

        question, recorded = f"\n{recorded}Reflect on it now?", ""
        with suppress(typer.Abort):
            if terminal.confirm(question, default=True):
                try:
                    render.recorded(interview(library, name, [ran.run.id], recap=False), handle, err=True)
                    return
                except (SkillsmithError, OSError) as error:
                    terminal.print_findings(failure(error).findings, err=True)
    say(f"{recorded}Reflect on it with: skillsmith reflect {handle}", err=True, dim=True)
