from __future__ import annotations

from typing import Annotated

from skillsmith.cli import render
from skillsmith.cli.agent_options import Debug, agent_option, require_agent
from skillsmith.cli.options import Json, Name, Skills, finish
from skillsmith.cli.terminal import plural, say
from skillsmith.loop.testing import CasesRun, run_cases
from skillsmith.store.library import Library

EXAMPLE = "skillsmith test workspace-checkup\nskillsmith test meeting-notes --agent claude --grader gemini"


def command(
    name: Name,
    agent: Annotated[
        str | None, agent_option("--agent", "Run the prompt cases too, with this agent.")
    ] = None,
    grader: Annotated[
        str | None, agent_option("--grader", "Grades them, if not a second copy of the agent.")
    ] = None,
    debug: Debug = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Run the cases, on the draft if there is one."""
    library = Library(skills)
    require_agent(agent, grader=grader, debug=debug)
    if agent is None:
        finish(run_cases(library, name), as_json, _show)
    from skillsmith.agents.prompt_cases import run_cases_with_agent
    from skillsmith.cli.stream import streaming

    with streaming(library.find(name).home, debug=debug) as stream:
        result = run_cases_with_agent(library, name, agent, grader=grader, watcher=stream)
    finish(result, as_json, _show)


def _show(result: CasesRun) -> None:
    if result.cases:
        render.cases(result.cases)
        passed = sum(case.passed for case in result.cases)
        where = "the draft" if result.draft else result.skill
        say(f"{passed} of {plural(len(result.cases), 'case')} passed on {where}.", bold=True)
