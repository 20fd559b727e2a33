"""What the gate is to judge: the draft, or with none the edits made in place."""

from __future__ import annotations

from pathlib import Path

from skillsmith.findings import Finding, Severity
from skillsmith.frozen import Frozen
from skillsmith.rules.merge import conflicts
from skillsmith.rules.text import debris
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store import files
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft


class Candidate(Frozen):
    """The files that would become the next version. They hold no logs."""

    files: Snapshot
    draft: Path | None = None
    """None for edits made in place."""
    left_out: tuple[str, ...] = ()
    faults: tuple[Finding, ...] = ()
    taken_from: Snapshot | None = None
    """The draft or the live folder as it was read. None if the files come from git, as in a rollback."""
    authors: Snapshot | None = None
    """The author's version that `update` merged into the draft."""


def candidate(baseline: Baseline) -> Candidate:
    """The draft, or with none the live folder."""
    skill, draft = baseline.skill, Draft(baseline.skill)
    if not draft.exists:
        found, left_out = skill.committable()
        found = found.without_logs().frozen()
        return Candidate(found, None, tuple(left_out), taken_from=found)
    found, left_out = skill.committable(draft.folder)
    faults = [stale_draft(draft, "error")] if draft.is_stale(baseline.files) else []
    for log in LOGS:
        if log in found:
            message = f"a draft holds no logs, and its {log} would be lost"
            hint = "remove it from the draft: `apply` writes the logs, and `observe` adds to them"
            faults.append(Finding("guard/history", message, path=str(draft.folder / log), hint=hint))
    inner = (*files.inner_skills(found), *files.inner_skills(files.walk(skill.folder)))
    for folder in sorted({folder for folder in inner for path in found if path.startswith(folder)}):
        hint = "a skill inside a skill is its own: take it out of this draft"
        faults.append(Finding("guard/trace", "this folder is another skill", path=folder, hint=hint))
    found = found.without_logs().frozen()
    for conflict in conflicts.unsettled(found):
        its_file = found.only({conflict.path}.__contains__)
        # The gate's own steps refuse markers as debris, except those that may be a sample or a fixture.
        if not (conflict.line and any(debris.left_behind(Snapshot.of({}), its_file))):
            faults.append(conflict)
    return Candidate(found, draft.folder, tuple(left_out), tuple(faults), found, draft.authors)


def stale_draft(draft: Draft, severity: Severity) -> Finding:
    message = "the skill has changed since this draft was opened"
    hint = "`skillsmith revise {skill} --discard` sets it aside; then open a new one and copy your edits over"
    return Finding("gate/stale-draft", message, severity, path=str(draft.folder), hint=hint)
