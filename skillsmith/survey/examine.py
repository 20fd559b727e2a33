"""Work out how a governed skill stands against its past, without running it."""

from __future__ import annotations

from dataclasses import replace

from skillsmith.findings import Finding, SkillsmithError, Unusable, failure
from skillsmith.formats import cases
from skillsmith.logs.changelog import Changelog
from skillsmith.logs.rows import Activity
from skillsmith.rules import guardrails
from skillsmith.rules.growth import size
from skillsmith.rules.guardrails import trace
from skillsmith.rules.guardrails.lists import Loosened
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed
from skillsmith.survey.facts import Standing


def standing(baseline: Baseline) -> Standing:
    """It never raises: what can't be read is a fault."""
    faults: list[Finding] = []
    version, sealed, activity, lineage = None, False, None, ""
    try:
        if baseline.entries:
            version, lineage = baseline.newest.version, baseline.newest.skill
            ledger = baseline.ledger
            activity = Activity(ledger.runs, baseline.observations)
            sealed = baseline.sealed
            faults = [*broken_guardrails(baseline), *ledger.problems, *_broken_cases(baseline)]
            faults += size.rules(ledger.rules)
        elif looks_governed(baseline.skill):
            faults = Changelog.of(baseline.logs).problems
    except (SkillsmithError, OSError) as error:
        faults = failure(error).findings
    return Standing(faults, version, sealed, activity, lineage)


def broken_guardrails(baseline: Baseline) -> list[Finding]:
    """What is broken of the guardrails that need no run."""
    findings = [
        _with_reseal_hint(baseline, f)
        for f in guardrails.broken(baseline.seals, baseline.committed_logs, baseline.files)
    ]
    if not baseline.sealed:
        findings.append(_ungated(baseline))
    return _with_update_hint(baseline, findings) if findings else []


def _with_update_hint(baseline: Baseline, findings: list[Finding]) -> list[Finding]:
    """If an installer has replaced the skill, every finding's hint is to run `update`."""
    from skillsmith.store.author import installed

    if not (installed.lost_its_logs(baseline) and installed.is_overwritten(baseline)):
        return findings
    hint = "an installer has replaced the skill: `skillsmith update {skill}` merges its version with yours"
    return [replace(finding, hint=hint) for finding in findings]


def _broken_cases(baseline: Baseline) -> list[Finding]:
    try:
        cases.of(baseline.files)
    except Unusable as error:
        return error.findings
    return []


def _ungated(baseline: Baseline) -> Finding:
    """The finding for files that no seal covers. After a merge, it advises sealing and not restoring."""
    finding = trace.ungated(baseline.newest, baseline.files_of(baseline.newest), baseline.files)
    seal = "seal the result with `skillsmith apply {skill} --planned -m TEXT`"
    if len(baseline.tips) > 1:
        versions = " and ".join(tip.version for tip in baseline.tips)
        finding = replace(finding, message=f"two revisions were merged: {versions}", hint=seal)
    repository = baseline.skill.home.repository
    if work := repository and repository.under_way:
        finding = replace(finding, hint=f"finish with `git {work} --continue`, then {seal}")
    return finding


def _with_reseal_hint(baseline: Baseline, finding: Finding) -> Finding:
    """A looser list in sealed files came by a revert or a merge, so `restore` would not help."""
    if not isinstance(finding, Loosened) or not baseline.sealed:
        return finding
    return replace(
        finding, hint="make the list as strict again, then `skillsmith apply {skill} --planned -m TEXT`"
    )
