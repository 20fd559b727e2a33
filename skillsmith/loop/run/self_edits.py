"""An agent that follows a skill must not change that skill behind the gate."""

from __future__ import annotations

from skillsmith.findings import Finding
from skillsmith.loop.run.safety import listed
from skillsmith.rules.guardrails import history
from skillsmith.snapshot import LEDGER, Snapshot
from skillsmith.store.opening import current
from skillsmith.store.skill import Skill


def edits(skill: Skill, before: Snapshot) -> list[Finding]:
    """A finding if the live skill changed since `before`. New rows and gated revisions don't count."""
    now = current(skill, governed=False)
    changed = now.files.without_logs().changes_from(before.without_logs())
    lost = {finding.path or LEDGER for finding in history.rewritten(before, now.logs)}
    if not (edited := sorted(lost if now.entries and now.sealed else {*changed, *lost})):
        return []
    message = f"the live skill was edited during an agent's run: {listed(edited)}"
    hint = "`skillsmith restore {skill}` puts it back, and keeps the edit as a draft"
    return [Finding("guard/trace", message, path=edited[0], hint=hint)]
