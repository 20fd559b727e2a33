"""An agent that follows a skill must not change that skill behind the gate."""

from __future__ import annotations

from skillsmith.findings import Finding
from skillsmith.loop.safety import listed
from skillsmith.rules import history
from skillsmith.snapshot import LEDGER, Snapshot
from skillsmith.store.baseline import Baseline
from skillsmith.store.skill import Skill


def edits(skill: Skill, before: Snapshot) -> list[Finding]:
    """New ledger rows are no edit, and nor is a revision that came through the gate meanwhile."""
    skill.home.forget()
    now = Baseline(skill)
    changed = now.files.without_logs().changes_from(before.without_logs())
    lost = {finding.path or LEDGER for finding in history.rewritten(before, now.logs)}
    if not (edited := sorted(lost if now.entries and now.sealed else {*changed, *lost})):
        return []
    message = f"the live skill was edited during an agent's run: {listed(edited)}"
    hint = "`skillsmith restore {skill}` puts it back, and keeps the edit as a draft"
    return [Finding("guard/trace", message, path=edited[0], hint=hint)]
