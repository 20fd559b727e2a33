"""Guardrail 4: which cases run on which files, and what their results prove."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from skillsmith.execution.trials import runner as sandboxed
from skillsmith.execution.trials.starting import Seen, Trial
from skillsmith.findings import Finding
from skillsmith.formats import cases
from skillsmith.formats.cases import Case
from skillsmith.frozen import Frozen
from skillsmith.gate.versions import Version
from skillsmith.logs import ids
from skillsmith.logs.ledger import Ledger
from skillsmith.rules.scripts import suspects
from skillsmith.snapshot import CASES, Snapshot
from skillsmith.store.baseline import Baseline


class CaseReport(Frozen):
    name: str
    passed: bool
    seconds: float
    kind: str = "script"
    as_it_was: bool = False
    """The baseline's case, run beside a draft that has changed or dropped it."""
    passed_before: bool | None = None
    """On the baseline, where it was run there too."""


@dataclass
class Tested:
    reports: list[CaseReport] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    proven: set[str] = field(default_factory=set)
    """Observations with a case that failed on the baseline and passes now."""
    opened: dict[Case, frozenset[str]] = field(default_factory=dict)
    """For each new script case, the skill's own files that it read."""
    seen: dict[Case, Seen] = field(default_factory=dict)
    """Their plain runs, which the gate's own tests need not make again."""
    notes: list[str] = field(default_factory=list)
    """Lines for the changelog: what else was tried, and what was not run."""


def covered(case: Case, ledger: Ledger) -> set[str]:
    known = [row.id for row in ledger.observations]
    return {id for typed in case.covers for id in ids.resolve(typed, known)}


def trial_for(baseline: Baseline, old: Version, new: Version) -> Callable[[Case, Snapshot], Trial]:
    """A factory for trials under the new policy, with decoys from the past lists and the changed code."""
    earlier = tuple(dict.fromkeys(seal.lists for seal in baseline.seals))
    spelt_out = suspects.brought_in(old.files, new.files)
    return partial(Trial, policy=new.policy, earlier=earlier, suspects=spelt_out.alike, named=spelt_out.named)


def run_scripts(
    baseline: Baseline,
    ledger: Ledger,
    olds: Sequence[Version],
    new: Version,
    *,
    retired: Collection[str] = (),
    prove: Collection[str] = (),
) -> Tested:
    """Run the new cases, the old ones as they were, and on the baseline those that cover `prove`."""
    trial = trial_for(baseline, olds[0] if olds else Version(Snapshot.of({})), new)
    own = [trial(case, new.files) for case in _scripted(new.cases)]
    inherited = [
        trial(case, new.under_tests_of(old))
        for old in olds
        for case in _scripted(new.fates_of(old, retired).held)
        if not (case in new.cases and _same_fixtures(old, new))
    ]
    proofs = [
        Trial(case, old.under_tests_of(new), old.policy, among_decoys=False)
        for old in olds[:1]
        for case in _scripted(new.cases)
        if not covered(case, ledger).isdisjoint(prove)
    ]
    results = iter(sandboxed.run_trials([*own, *inherited, *proofs], installed=baseline.skill.folder))
    now, old_now, before = (list(islice(results, len(group))) for group in (own, inherited, proofs))
    passed_before = {result.case.name: result.passed for result in before}

    tested = Tested()
    for result in now:
        case, passed_then = result.case, passed_before.get(result.case.name)
        tested.reports.append(CaseReport(case.name, result.passed, result.seconds, passed_before=passed_then))
        tested.findings += result.findings
        tested.opened[case] = result.opened
        tested.seen |= {case: result.seen} if result.seen else {}
        if result.passed and passed_then is False:
            tested.proven |= covered(case, ledger)
    said = {finding.message for finding in tested.findings}
    for result in old_now:
        if result.case not in new.cases or not result.passed:
            tested.reports.append(CaseReport(result.case.name, result.passed, result.seconds, as_it_was=True))
        unsaid = [finding for finding in result.findings if finding.message not in said]
        tested.findings += map(_of_old_case, unsaid)
    return tested


def _scripted(all_cases: Iterable[Case]) -> list[Case]:
    return [case for case in all_cases if case.prompt is None]


def _same_fixtures(old: Version, new: Version) -> bool:
    """Whether an old case would see the same files under the new tests/ as under its own."""
    changed = new.under_tests_of(old).changes_from(new.files)
    return set(changed) <= {CASES, cases.EVALS}


def _of_old_case(finding: Finding) -> Finding:
    hint = f"{finding.hint}; or ask to let the old case go, with --planned --retire {finding.subject}"
    return replace(finding, message=f"{finding.message} (as the baseline had it)", line=None, hint=hint)
