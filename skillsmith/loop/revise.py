"""`revise`: open a draft, or set it aside."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.gate.candidate import stale_draft
from skillsmith.result import Result
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.opening import opened
from skillsmith.store.suggestions import Suggestion, Suggestions
from skillsmith.survey import views


@dataclass(kw_only=True)
class Revising(Result):
    skill: str
    draft: Path | None
    set_aside: Path | None = None
    due: list[views.ShownObservation]
    foldable: list[views.ShownObservation] = field(default_factory=list)
    """The corrections that are not due, and that are rules still: `apply --for` takes them at any time."""
    is_update: bool = False
    """Whether the draft holds the author's new version, which `apply` takes only as a planned change."""
    suggestion: Suggestion | None = None
    """What `evolve` proposes, if the draft is its work."""


def revise(library: Library, name: str, *, discard: bool = False) -> Revising:
    """Open a draft, or find the open one. `discard` sets it aside instead."""
    skill = library.find(name)
    with opened(skill, to_write=True) as baseline:
        draft = Draft(skill)
        due = views.due_now(baseline)
        if discard:
            return Revising(skill=skill.name, draft=None, set_aside=draft.set_aside(), due=due)
        rows = baseline.observations
        general = {rule.source for rule in baseline.ledger.rules if not (rule.archived or rule.project)}
        waiting = (
            row for row in rows if row.is_correction and row.status == "watching" and row.id in general
        )
        foldable = [row for row in views.shown(waiting, rows) if not row.due]
        findings = []
        if not draft.exists:
            start = baseline.files if baseline.sealed else skill.committable()[0]
            draft.open(start, baseline.files.digest)
        elif draft.is_stale(baseline.files):
            findings.append(stale_draft(draft, "warning"))
    suggestion, findings = Suggestions(skill).load(), skill.place(findings)
    return Revising(
        skill=skill.name,
        draft=draft.folder,
        due=due,
        foldable=foldable,
        is_update=draft.authors is not None,
        suggestion=suggestion,
        findings=findings,
    )
