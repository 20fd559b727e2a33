"""Reading one skill for faults without running it: spec, drift, and the guardrails."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import cases
from skillsmith.rules import drift, guards, spec
from skillsmith.snapshot import Snapshot
from skillsmith.store.baseline import Baseline


def lint(files: Snapshot, name: str, nearby: Callable[[str], bool]) -> list[Finding]:
    """Spec and drift."""
    return [*spec.check(files, name), *drift.check(files, name, nearby)]


def guardrails(baseline: Baseline) -> list[Finding]:
    """What is broken of the guardrails that need no run."""
    findings = [_at_rest(baseline, f) for f in guards.guards(baseline.seals, baseline.record, baseline.files)]
    if not baseline.sealed:
        findings.append(_ungated(baseline))
    return findings


def broken_cases(baseline: Baseline) -> list[Finding]:
    try:
        cases.of(baseline.files)
    except Unusable as error:
        return error.findings
    return []


def _ungated(baseline: Baseline) -> Finding:
    """A merge of two revisions matches neither seal, and restoring one of them would undo the other."""
    finding = guards.ungated(baseline.newest, baseline.files_of(baseline.newest), baseline.files)
    seal = "seal the result with `skillsmith apply {skill} --planned -m TEXT`"
    if len(baseline.tips) > 1:
        versions = " and ".join(tip.version for tip in baseline.tips)
        finding = replace(finding, message=f"two revisions were merged: {versions}", hint=seal)
    repository = baseline.skill.home.repository
    if work := repository and repository.under_way:
        finding = replace(finding, hint=f"finish with `git {work} --continue`, then {seal}")
    return finding


def _at_rest(baseline: Baseline, finding: Finding) -> Finding:
    """Sealed files with loose lists came by a revert or a merge, and there is nothing to restore."""
    if finding.rule not in ("guard/protect", "guard/delete") or not baseline.sealed:
        return finding
    return replace(
        finding, hint="make the list as strict again, then `skillsmith apply {skill} --planned -m TEXT`"
    )
