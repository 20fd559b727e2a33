"""`check --since --gate`: judge edits that were made without the gate, where `check` would fail on them."""

from __future__ import annotations

from dataclasses import replace

from skillsmith.findings import Finding, SkillsmithError, errors, failure
from skillsmith.gate.candidate import Candidate
from skillsmith.gate.steps import Gate, Intent
from skillsmith.questions import Question, answer
from skillsmith.rules.guardrails.trace import Ungated
from skillsmith.store.opening import opened
from skillsmith.store.skill import Skill


def judged(skill: Skill, findings: list[Finding]) -> list[Finding]:
    """One skill's findings, with the gate's in place of the one for its ungated edits."""
    others = [finding for finding in findings if not isinstance(finding, Ungated)]
    if len(others) == len(findings):
        return findings
    try:
        with opened(skill) as baseline:
            gate = Gate(baseline, Candidate(baseline.files.without_logs().frozen()), Intent("Seal the edits"))
            found = list(map(_for_a_reviewer, answer(gate.judge(), gate.accepted_before)[0]))
    except (SkillsmithError, OSError) as error:
        found = failure(error).findings
    if not errors(found):
        hint = "`skillsmith apply {skill} --committed` seals them"
        message = f"the edits to {skill.name} pass the gate, and have no seal yet"
        found.append(Finding("gate/unsealed", message, "note", hint=hint))
    from_gate = skill.place(found)
    said = {finding.identity for finding in from_gate}
    return [*from_gate, *(finding for finding in others if finding.identity not in said)]


def _for_a_reviewer(finding: Finding) -> Finding:
    if not isinstance(finding, Question):
        return finding
    hint = (
        "only the skill's owner may answer this. After a yes, run on this branch, and push: "
        f"`skillsmith apply {{skill}} --committed --accept {finding.key}`"
    )
    return replace(finding, hint=hint)
