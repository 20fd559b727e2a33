"""The guardrails that need no run. `apply`, `rollback`, `run` and `check` all ask here."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from skillsmith.findings import Finding, Unusable, some_of
from skillsmith.formats.changelog import Changelog, Seal
from skillsmith.formats.policy import Policy
from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules import history, lists
from skillsmith.snapshot import Snapshot


def policy_of(files: Snapshot) -> tuple[Policy | None, list[Finding]]:
    """The policy, or None and why it can't be read."""
    try:
        return SkillMd.of(files).policy, []
    except Unusable as error:
        return None, error.findings


def guards(seals: Iterable[Seal], record: Snapshot, after: Snapshot) -> list[Finding]:
    """Guardrails 1 to 3: `after` is as strict as every seal, and its logs hold all of `record`."""
    policy, findings = policy_of(after)
    if policy:
        findings += loosened(seals, policy, after.main)
    return [*findings, *Changelog.of(after).problems, *history.rewritten(record, after)]


def loosened(seals: Iterable[Seal], policy: Policy, path: str) -> list[Finding]:
    """For each rule, what the newest seal that is stricter than the policy has to say."""
    findings: list[Finding] = []
    judged = {policy.lists}
    for seal in seals:
        if seal.lists not in judged:
            judged.add(seal.lists)
            broken = {finding.rule for finding in findings}
            findings += [
                replace(finding, message=f"{finding.message} (sealed in {seal.version})")
                for finding in lists.loosened(seal.lists, policy, path)
                if finding.rule not in broken
            ]
    return findings


def ungated(newest: Seal, sealed: Snapshot | None, now: Snapshot) -> Finding:
    """Guardrail 5, for files that are known not to match their seal."""
    keep = "keep them with `skillsmith apply {skill} --planned -m TEXT`"
    if sealed is None:
        message = f"the files don't match the seal of {newest.version}, whose own files are not in git"
        return Finding("guard/trace", message, path=now.main, hint=keep, subject=now.seal)
    changed = now.without_logs().changes_from(sealed)
    message = f"ungated changes since {newest.version}: {some_of(changed)}"
    hint = f"{keep}, or undo them with `skillsmith restore {{skill}}`"
    path = next((path for path in changed if path in now), now.main)
    return Finding("guard/trace", message, path=path, hint=hint, subject=now.seal)
