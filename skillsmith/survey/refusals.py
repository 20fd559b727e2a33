"""Why `run` would refuse a skill."""

from __future__ import annotations

from skillsmith.findings import Finding, errors
from skillsmith.formats import markdown
from skillsmith.rules import stale, triage
from skillsmith.snapshot import LEDGER
from skillsmith.store.baseline import Baseline
from skillsmith.survey import examine


def refusals(baseline: Baseline) -> list[Finding]:
    """Why the skill must not run for real."""
    return [
        *errors(examine.broken_guardrails(baseline)),
        *map(stale.open_red, triage.blocking(baseline.observations)),
        *(problem for problem in errors(baseline.ledger.problems) if _may_be_red(baseline, problem)),
    ]


def _may_be_red(baseline: Baseline, problem: Finding) -> bool:
    """Whether a row that can't be read may be one that blocks a run."""
    lines = markdown.lines(baseline.logs.text(problem.path or LEDGER))
    line = "".join(lines[(problem.line or 0) - 1 : problem.line]).lower()
    signs = ("🔴", *triage.BLOCKING_CATEGORIES, "误删风险", "护栏失效", "安全风险")
    return any(sign in line for sign in signs)
