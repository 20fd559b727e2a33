"""`revise`: open a draft, and say what the gate is to judge."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from skillsmith.findings import Finding, Severity
from skillsmith.loop import rows
from skillsmith.loop.result import Result
from skillsmith.loop.suggestions import Suggestion, Suggestions
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store import files, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library


@dataclass(kw_only=True)
class Revising(Result):
    skill: str
    draft: Path | None
    set_aside: Path | None = None
    due: list[rows.ShownObservation]
    suggestion: Suggestion | None = None
    """What `evolve` proposes, if the draft is its work."""


@dataclass(frozen=True)
class Candidate:
    """The files that would become the next version. They hold no logs."""

    files: Snapshot
    draft: Path | None = None
    """None for edits made in place."""
    left_out: tuple[str, ...] = ()
    faults: tuple[Finding, ...] = ()


def revise(library: Library, name: str, *, discard: bool = False) -> Revising:
    """Open a draft, or find the open one. `discard` sets it aside instead."""
    skill = library.find(name)
    with skill.placing(), transaction.locked(skill.home):
        baseline = Baseline.required(skill)
        draft = Draft(skill)
        due = rows.due_now(baseline)
        if discard:
            return Revising(skill=skill.name, draft=None, set_aside=draft.set_aside(), due=due)
        findings = []
        if not draft.exists:
            start = baseline.files if baseline.sealed else skill.committable()[0]
            draft.open(start, baseline.files.seal)
        elif draft.is_stale(baseline.files):
            findings.append(_stale(draft, "warning"))
    suggestion, findings = Suggestions(skill).load(), skill.place(findings)
    return Revising(skill=skill.name, draft=draft.folder, due=due, suggestion=suggestion, findings=findings)


def candidate(baseline: Baseline) -> Candidate:
    """The draft, or with none the live folder."""
    skill, draft = baseline.skill, Draft(baseline.skill)
    if not draft.exists:
        found, left_out = skill.committable()
        return Candidate(found.without_logs().frozen(), None, tuple(left_out))
    found, left_out = skill.committable(draft.folder)
    faults = [_stale(draft, "error")] if draft.is_stale(baseline.files) else []
    for log in LOGS:
        if log in found:
            message = f"a draft holds no logs, and its {log} would be lost"
            hint = "remove it from the draft: `apply` writes the logs, and `observe` adds to them"
            faults.append(Finding("guard/history", message, path=str(draft.folder / log), hint=hint))
    inner = (*files.inner_skills(found), *files.inner_skills(files.walk(skill.folder)))
    for path in {folder for folder in inner for path in found if path.startswith(folder)}:
        hint = "a skill inside a skill is its own: take it out of this draft"
        faults.append(Finding("guard/trace", "this folder is another skill", path=path, hint=hint))
    return Candidate(found.without_logs().frozen(), draft.folder, tuple(left_out), tuple(faults))


def _stale(draft: Draft, severity: Severity) -> Finding:
    message = "the skill has changed since this draft was opened"
    hint = "`skillsmith revise {skill} --discard` sets it aside; then open a new one and copy your edits over"
    return Finding("gate/stale-draft", message, severity, path=str(draft.folder), hint=hint)
