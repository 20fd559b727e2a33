"""`test`: run the cases as the gate would, on the draft if there is one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.gate import doubts, prompt_cases, script_cases
from skillsmith.gate.candidate import Candidate, candidate
from skillsmith.gate.script_cases import CaseReport
from skillsmith.gate.versions import Version, sealed_versions
from skillsmith.questions import Question
from skillsmith.result import Result
from skillsmith.snapshot import CASES
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.opening import opened


@dataclass(kw_only=True)
class CasesRun(Result):
    skill: str
    draft: Path | None
    cases: list[CaseReport]


def run_cases(
    library: Library,
    name: str,
    runner: prompt_cases.PromptRunner | None = None,
    read: Callable[[Baseline, Candidate], None] | None = None,
) -> CasesRun:
    """Script cases run in the sandbox, and prompt cases where there is a `runner`.

    `read` has a reviewer read the change.
    """
    skill = library.find(name)
    with opened(skill, governed=read is not None) as baseline:
        ledger = baseline.ledger
        change = candidate(baseline)
        olds = sealed_versions(baseline)
    with skill.placing(change.draft):
        new = Version(change.files)
        changed = bool(olds) and olds[0].files.digest != new.files.digest
        watched = {row.id for row in ledger.observations if changed and row.status == "watching"}
        scripts = script_cases.run_scripts(baseline, ledger, olds, new, prove=watched)
        if runner:
            prompt_cases.run(skill, olds, new, runner)
        prompted = prompt_cases.results(skill, ledger, olds, new)
        if read:
            read(baseline, change)
        doubted = _doubted(baseline, change, was_asked_for=read is not None) if baseline.entries else []
        let_go = [f for old in olds for f in new.fates_of(old).findings]
    findings = [
        *scripts.findings,
        *map(_as_warning, let_go),
        *(
            replace(f, severity="warning") if isinstance(f, prompt_cases.NotRun) else f
            for f in prompted.findings
        ),
        *doubted,
    ]
    if not new.cases and not findings:
        findings = [Finding("cases/none", "there is no case to run", "note", hint=f"write some in {CASES}")]
    reports = scripts.reports + prompted.reports
    placed = skill.place(findings, change.draft)
    return CasesRun(skill=skill.name, draft=change.draft, cases=reports, findings=placed)


def _doubted(baseline: Baseline, change: Candidate, *, was_asked_for: bool) -> list[Finding]:
    """What the gate will make of a reviewer's reading. `test` itself asks nothing, and refuses nothing."""
    skill, sealed = baseline.skill, baseline.newest
    found = doubts.findings(skill, sealed, change)
    if was_asked_for and not found:
        reading = doubts.kept(skill, sealed, change)
        message = f"{reading.reviewer} has no doubt about the change" if reading else "nothing has changed"
        return [Finding("gate/reviewed", message, "note")]
    return [
        _as_doubt(one) if isinstance(one, Question) else replace(one, severity="warning") for one in found
    ]


def _as_doubt(asked: Question) -> Finding:
    place, hint = asked.changes[0], "mend it, or `apply` will ask the owner"
    return Finding(
        "gate/doubted",
        asked.message,
        "warning",
        path=place.path,
        line=place.line,
        hint=hint,
        detail=asked.listing(),
    )


def _as_warning(finding: Finding) -> Finding:
    """A question as a warning that `apply` will ask it. `test` itself asks nothing."""
    if not isinstance(finding, Question):
        return finding
    message = f"`apply` will ask about {finding.changes[0].old}: {finding.changes[0].new}"
    return Finding("cases/let-go", message, "warning", path=finding.changes[0].path, hint=finding.hint)
