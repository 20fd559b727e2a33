"""Guardrail 4: which cases run on which files, and what their results prove."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from skillsmith.execution import cases as sandboxed
from skillsmith.execution.cases import Trial
from skillsmith.execution.decoys import named_in
from skillsmith.findings import Finding, Unusable
from skillsmith.formats import cases, ids
from skillsmith.formats.cases import Case
from skillsmith.formats.changelog import Seal
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.policy import Policy
from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules import coverage
from skillsmith.rules.drift.scripts import Script, is_script
from skillsmith.snapshot import CASES, Snapshot
from skillsmith.store.baseline import Baseline


@dataclass(frozen=True)
class Version:
    """A skill's files, with the policy and the cases that they hold."""

    files: Snapshot

    @cached_property
    def policy(self) -> Policy:
        return SkillMd.of(self.files).policy

    @cached_property
    def cases(self) -> list[Case]:
        return cases.of(self.files)

    def under_tests_of(self, other: Version) -> Snapshot:
        """These files, with the tests and fixtures of `other` in place of their own."""
        fixtures = {path for case in other.cases for path in case.fixture_files(other.files).values()}
        fixtures = {path for path in fixtures if not is_script(other.files, path)}
        tests = other.files.only(lambda path: coverage.is_test(path) or path in fixtures)
        return self.files.only(lambda path: not coverage.is_test(path)).overlaid(tests)


class SealedVersion(Version):
    @cached_property
    def cases(self) -> list[Case]:
        """Adoption takes a skill with its faults. An unreadable file must not block its own repair."""
        for broken in ((), (cases.EVALS,), (CASES,)):
            with suppress(Unusable):
                return cases.of(self.files.without(broken))
        return []


@dataclass(frozen=True)
class CaseReport:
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


def sealed_versions(baseline: Baseline) -> list[Version]:
    """The baseline, or both after a merge; less any that can't be found."""
    found = (baseline.files_of(tip) for tip in baseline.tips)
    return [SealedVersion(files) for files in found if files is not None]


def covered(case: Case, ledger: Ledger) -> set[str]:
    known = [row.id for row in ledger.observations]
    return {id for typed in case.covers for id in ids.resolve(typed, known)}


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
    earlier = tuple(dict.fromkeys(seal.lists for seal in baseline.seals))
    suspects = _suspects(olds[0].files if olds else Snapshot.of({}), new.files)
    own = [Trial(case, new.files, new.policy, earlier, suspects=suspects) for case in _scripted(new.cases)]
    inherited = [
        Trial(case, new.under_tests_of(old), new.policy, earlier, suspects=suspects)
        for old in olds
        for case in _scripted(old.cases)
        if case.name not in retired and not (case in new.cases and _same_fixtures(old, new))
    ]
    proofs = [
        Trial(case, old.under_tests_of(new), old.policy, earlier, among_decoys=False)
        for old in olds[:1]
        for case in _scripted(new.cases)
        if not covered(case, ledger).isdisjoint(prove)
    ]
    results = sandboxed.run_trials([*own, *inherited, *proofs], installed=baseline.skill.folder)
    now, old_now, before = (
        results[: len(own)],
        results[len(own) : len(own) + len(inherited)],
        results[len(own) + len(inherited) :],
    )
    passed_before = {result.case.name: result.passed for result in before}

    tested = Tested()
    for result in now:
        case = result.case
        tested.reports.append(
            CaseReport(case.name, result.passed, result.seconds, passed_before=passed_before.get(case.name))
        )
        tested.findings += result.findings
        if result.passed and passed_before.get(case.name) is False:
            tested.proven |= covered(case, ledger)
    said = {finding.message for finding in tested.findings}
    for result in old_now:
        if result.case not in new.cases or not result.passed:
            tested.reports.append(CaseReport(result.case.name, result.passed, result.seconds, as_it_was=True))
        tested.findings += [
            _of_old_case(finding) for finding in result.findings if finding.message not in said
        ]
    return tested


def orphaned_reds(
    baseline: Baseline, ledger: Ledger, olds: Sequence[Version], new: Version, retired: Collection[str]
) -> list[Finding]:
    """A retired case that covers a red needs an heir, which must catch the fault as the old one did."""
    reds = {row.id for row in ledger.observations if row.signal == "red"}
    findings = []
    for old in olds:
        for case in (case for case in old.cases if case.name in retired):
            for red in sorted(covered(case, ledger) & reds):
                heirs = [heir for heir in new.cases if red in covered(heir, ledger)]
                heirs = [heir for heir in heirs if (heir.prompt is None) == (case.prompt is None)]
                if not heirs:
                    why = "no other case covers it"
                elif _only_elder_catches(baseline, red, (old, case), new, heirs):
                    why = f"`{heirs[0].name}` passes even on the version that had the fault"
                else:
                    continue
                message = f"`{case.name}` covers the red {red} and cannot be retired: {why}"
                hint = f"add a case with `covers: {red}` that fails if the fault comes back"
                findings.append(
                    Finding("guard/sandbox", message, path=case.path, hint=hint, subject=case.name)
                )
    return findings


def _only_elder_catches(
    baseline: Baseline, red: str, elder: tuple[Version, Case], new: Version, heirs: list[Case]
) -> bool:
    old, case = elder
    faulty = _before_fix(baseline, red)
    if faulty is None or case.prompt is not None:
        return False
    runs = [Trial(case, faulty.under_tests_of(old), faulty.policy, among_decoys=False)]
    runs += [Trial(heir, faulty.under_tests_of(new), faulty.policy, among_decoys=False) for heir in heirs]
    first, *others = sandboxed.run_trials(runs, installed=baseline.skill.folder)
    return not first.passed and all(result.passed for result in others)


def _before_fix(baseline: Baseline, id: str) -> Version | None:
    seals: list[Seal] = [entry.seal for entry in baseline.entries]
    fix = next((seal for seal in seals if id in seal.closes), None)
    parent = next((seal for seal in seals if fix and seal.digest in fix.after), None)
    files = parent and baseline.files_of(parent)
    return SealedVersion(files) if files else None


def _suspects(before: Snapshot, after: Snapshot) -> tuple[str, ...]:
    """Decoys for what the changed scripts newly spell out."""
    scripts = [
        path for path in after.changes_from(before) if is_script(after, path) and not coverage.is_test(path)
    ]
    was = {name for path in scripts if path in before for name in named_in(Script(before, path).source)}
    return tuple(sorted({name for path in scripts for name in named_in(Script(after, path).source)} - was))


def _scripted(all_cases: Iterable[Case]) -> list[Case]:
    return [case for case in all_cases if case.prompt is None]


def _same_fixtures(old: Version, new: Version) -> bool:
    """Whether an old case would see the same files under the new tests/ as under its own."""
    changed = new.under_tests_of(old).changes_from(new.files)
    return set(changed) <= {CASES, cases.EVALS}


def _of_old_case(finding: Finding) -> Finding:
    return replace(finding, message=f"{finding.message} (as the baseline had it)", line=None)
