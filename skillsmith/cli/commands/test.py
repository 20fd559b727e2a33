from __future__ import annotations

from skillsmith.cli import render
from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
)
from skillsmith.cli.terminal import plural, say
from skillsmith.loop.testing import CasesRun, run_cases
from skillsmith.store.library import Library

EXAMPLE = "skillsmith test workspace-checkup"


def command(name: Name, skills: Skills = None, as_json: Json = False) -> None:
    """Run the cases, on the draft if there is one."""
    finish(run_cases(Library(skills), name), as_json, _show)


def _show(result: CasesRun) -> None:
    if result.cases:
        render.cases(result.cases)
        passed = sum(case.passed for case in result.cases)
        where = "the draft" if result.draft else result.skill
        say(f"{passed} of {plural(len(result.cases), 'case')} passed on {where}.", bold=True)
