"""A skill against its past, without running it: its seal, its lists and its logs."""

from __future__ import annotations

from dataclasses import replace

from skillsmith.findings import Finding, SkillsmithError, Unusable, failure
from skillsmith.formats import cases
from skillsmith.formats.changelog import Changelog
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.rows import Activity
from skillsmith.loop import rows
from skillsmith.loop.readings import Standing
from skillsmith.rules import guards
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed


def standing(baseline: Baseline) -> Standing:
    """It never raises: what can't be read is a fault."""
    faults: list[Finding] = []
    version, sealed, activity = None, False, None
    try:
        if baseline.entries:
            version = baseline.newest.version
            ledger = Ledger.of(baseline.logs)
            activity = Activity(ledger.runs, rows.counted(ledger, baseline))
            sealed = baseline.sealed
            faults = [*guardrails(baseline), *ledger.problems, *_broken_cases(baseline)]
        elif looks_governed(baseline.skill):
            faults = Changelog.of(baseline.logs).problems
    except (SkillsmithError, OSError) as error:
        faults = failure(error).findings
    return Standing(faults, version, sealed, activity)


def guardrails(baseline: Baseline) -> list[Finding]:
    """What is broken of the guardrails that need no run."""
    findings = [_at_rest(baseline, f) for f in guards.guards(baseline.seals, baseline.record, baseline.files)]
    if not baseline.sealed:
        findings.append(_ungated(baseline))
    return findings


def _broken_cases(baseline: Baseline) -> list[Finding]:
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
