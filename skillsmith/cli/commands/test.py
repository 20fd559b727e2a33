from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import render
from skillsmith.cli.agent_options import Debug, agent_option, require_agent
from skillsmith.cli.options import Json, Name, Skills, finish, usage
from skillsmith.cli.terminal import plural, say
from skillsmith.loop.testing import CasesRun, run_cases
from skillsmith.loop.testing.recording import RecordedCase, record_case
from skillsmith.store.library import Library

EXAMPLE = """\
skillsmith test workspace-checkup
skillsmith test workspace-checkup --record cleans --files sample -- --clean
skillsmith test meeting-notes --agent claude --grader gemini
skillsmith test meeting-notes --reviewer claude"""


def command(
    name: Name,
    args: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- ARGS]...", help="With --record: for `run`, or a script and its own."),
    ] = None,
    record: Annotated[
        str | None,
        typer.Option(
            "--record", metavar="CASE", help="Run the draft, and write this case from what happens."
        ),
    ] = None,
    files: Annotated[
        Path | None, typer.Option("--files", metavar="DIR", help="The recorded case's workspace.")
    ] = None,
    covers: Annotated[
        list[str] | None, typer.Option("--covers", metavar="ID", help="An observation that it keeps out.")
    ] = None,
    agent: Annotated[
        str | None, agent_option("--agent", "Run the prompt cases too, with this agent.")
    ] = None,
    grader: Annotated[
        str | None, agent_option("--grader", "Grades them, if not a second copy of the agent.")
    ] = None,
    reviewer: Annotated[
        str | None, agent_option("--reviewer", "Have this agent read the change for harm.")
    ] = None,
    debug: Debug = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Run the cases, on the draft if there is one."""
    library = Library(skills)
    require_agent(agent, grader=grader, debug=debug and reviewer is None)
    is_stray = agent or reviewer if record is not None else args or files or covers
    if is_stray:
        message = "ARGS, --files and --covers go with --record, and --agent and --reviewer do not"
        raise usage(message, "record a case, or run the cases")
    if record is not None:
        recorded = record_case(library, name, record, args or (), files=files, covers=covers or ())
        finish(recorded, as_json, _show_recorded)
    if agent is None and reviewer is None:
        finish(run_cases(library, name), as_json, _show)
    from skillsmith.agents.crew import run_cases_with_agent
    from skillsmith.cli.stream import streaming

    with streaming(library.find(name).home, debug=debug) as stream:
        result = run_cases_with_agent(library, name, agent, grader=grader, reviewer=reviewer, watcher=stream)
    finish(result, as_json, _show)


def _show_recorded(result: RecordedCase) -> None:
    for line in result.text.splitlines():
        say(line)
    say(f"Added to the draft of {result.skill}. Check that this is what should happen.", bold=True)


def _show(result: CasesRun) -> None:
    if result.cases:
        render.cases(result.cases)
        passed = sum(case.passed for case in result.cases)
        where = "the draft" if result.draft else result.skill
        say(f"{passed} of {plural(len(result.cases), 'case')} passed on {where}.", bold=True)
