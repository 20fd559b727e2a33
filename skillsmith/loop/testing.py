"""`test`: run the cases as the gate would, on the draft if there is one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.formats.ledger import Ledger
from skillsmith.loop import prompts, trials
from skillsmith.loop.result import Result
from skillsmith.loop.revise import candidate
from skillsmith.loop.trials import CaseReport, Version
from skillsmith.snapshot import CASES
from skillsmith.store import transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library


@dataclass(kw_only=True)
class CasesRun(Result):
    skill: str
    draft: Path | None
    cases: list[CaseReport]


def run_cases(library: Library, name: str, runner: prompts.PromptRunner | None = None) -> CasesRun:
    """Script cases run in the sandbox. Prompt cases run only where there is a `runner`."""
    skill = library.find(name)
    with skill.placing():
        transaction.settle(skill.home)
        baseline = Baseline(skill)
        ledger = Ledger.of(baseline.logs)
        change = candidate(baseline)
        olds = trials.sealed_versions(baseline)
    with skill.placing(change.draft):
        new = Version(change.files)
        changed = bool(olds) and olds[0].files.seal != new.files.seal
        watched = {row.id for row in ledger.observations if changed and row.status == "watching"}
        scripts = trials.run_scripts(baseline, ledger, olds, new, prove=watched)
        if runner:
            prompts.run(skill, olds, new, runner)
        prompted = prompts.results(skill, ledger, olds, new)
    findings = [
        *scripts.findings,
        *(replace(f, severity="warning") if f.subject == prompts.UNTESTED else f for f in prompted.findings),
    ]
    if not new.cases and not findings:
        findings = [Finding("cases/none", "there is no case to run", "note", hint=f"write some in {CASES}")]
    reports = scripts.reports + prompted.reports
    placed = skill.place(findings, change.draft)
    return CasesRun(skill=skill.name, draft=change.draft, cases=reports, findings=placed)
