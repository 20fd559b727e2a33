"""The five guardrails. `broken` puts together those that need no run, for the gate, `run` and `check`.

1, 2  lists.py                        protection only grows, and deletion only narrows
3     history.py                      knowledge is never rewritten
4     kept_cases.py, reached_code.py  sandbox first; `gate/script_cases.py` and `made_tests/` run them
5     trace.py                        every change leaves a trace; `gate/log_entry.py` writes it
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from skillsmith.findings import Finding, Unusable
from skillsmith.formats.policy import Policy
from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.changelog import Changelog
from skillsmith.logs.seal import Seal
from skillsmith.rules.guardrails import history, lists
from skillsmith.snapshot import Snapshot


def policy_of(files: Snapshot) -> tuple[Policy | None, list[Finding]]:
    """The policy, or None and why it can't be read."""
    try:
        return SkillMd.of(files).policy, []
    except Unusable as error:
        return None, error.findings


def broken(seals: Iterable[Seal], committed: Snapshot, after: Snapshot) -> list[Finding]:
    """Guardrails 1 to 3: `after` is as strict as every seal, and its logs hold all of `committed`."""
    policy, findings = policy_of(after)
    if policy:
        findings += loosened(seals, policy, after.main)
    return [*findings, *Changelog.of(after).problems, *history.rewritten(committed, after)]


def loosened(seals: Iterable[Seal], policy: Policy, path: str) -> list[Finding]:
    """For each finding ID, how the policy is looser than the newest seal that is stricter."""
    findings: list[Finding] = []
    judged = {policy.lists}
    for seal in seals:
        if seal.lists not in judged:
            judged.add(seal.lists)
            said = {finding.rule for finding in findings}
            findings += [
                replace(finding, message=f"{finding.message} (sealed in {seal.version})")
                for finding in lists.loosened(seal.lists, policy, path)
                if finding.rule not in said
            ]
    return findings
