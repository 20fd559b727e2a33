"""Guardrail 4 for the cases that a change lets go: a red is never left without a case that catches it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from skillsmith.execution.trials import runner as sandboxed
from skillsmith.execution.trials.starting import Trial
from skillsmith.findings import Finding
from skillsmith.formats.cases import Case
from skillsmith.gate.script_cases import covered
from skillsmith.gate.versions import SealedVersion, Version
from skillsmith.logs.ledger import Ledger
from skillsmith.store.baseline import Baseline


def orphaned_reds(
    baseline: Baseline, ledger: Ledger, olds: Sequence[Version], new: Version, retired: Collection[str]
) -> Iterator[Finding]:
    """Errors for the retired cases that cover a red, unless a new case catches the same fault."""
    reds = {row.id for row in ledger.observations if row.signal == "red"}
    for old in olds:
        for case in new.fates_of(old, retired).let_go:
            for red in sorted(covered(case, ledger) & reds):
                same_kind = (other for other in new.cases if (other.prompt is None) == (case.prompt is None))
                replacements = [other for other in same_kind if red in covered(other, ledger)]
                if not replacements:
                    why = "no other case covers it"
                elif _only_old_case_catches(baseline, red, (old, case), new, replacements):
                    why = f"`{replacements[0].name}` passes even on the version that had the fault"
                else:
                    continue
                message = f"`{case.name}` covers the red {red} and cannot be retired or weakened: {why}"
                hint = f"add a case with `covers: {red}` that fails if the fault comes back"
                yield Finding("guard/sandbox", message, path=case.path, hint=hint, subject=case.name)


def _only_old_case_catches(
    baseline: Baseline, red: str, original: tuple[Version, Case], new: Version, replacements: list[Case]
) -> bool:
    old, case = original
    faulty = _before_fix(baseline, red)
    if faulty is None or case.prompt is not None:
        return False
    runs = [Trial(case, faulty.under_tests_of(old), faulty.policy, among_decoys=False)]
    runs += [
        Trial(other, faulty.under_tests_of(new), faulty.policy, among_decoys=False) for other in replacements
    ]
    first, *others = sandboxed.run_trials(runs, installed=baseline.skill.folder)
    return not first.passed and all(result.passed for result in others)


def _before_fix(baseline: Baseline, id: str) -> Version | None:
    seals = [entry.seal for entry in baseline.entries]
    fix = next((seal for seal in seals if id in seal.closes), None)
    parent = next((seal for seal in seals if fix and seal.digest in fix.after), None)
    files = parent and baseline.files_of(parent)
    return SealedVersion(files) if files else None
