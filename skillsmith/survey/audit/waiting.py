"""Drafts that wait for their owner, with what the gate has to say before it runs anything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.frozen import Frozen
from skillsmith.kinds import Kind, kind_of
from skillsmith.questions import Change, answer, questions, refusals
from skillsmith.store.drafts import Draft
from skillsmith.store.skill import Skill


class Asked(Frozen):
    """A question, whether it was found now or `evolve` has handed it over."""

    rule: str
    message: str
    key: str
    changes: list[Change]

    @classmethod
    def of(cls, question: Mapping[str, Any]) -> Asked:
        changes = [Change(**change) for change in question["changes"]]
        return cls(question["rule"], question["message"], question["key"], changes)


class Waiting(Frozen):
    skill: str
    path: Path
    """The skill's folder."""
    draft: Path
    apply: str | None = None
    """The command that takes it through the gate. None if the draft or the skill can't be read."""
    message: str = ""
    """What `evolve` says of a draft of its own."""
    changed: list[str] = field(default_factory=list)
    questions: list[Asked] = field(default_factory=list)
    refusals: list[Finding] = field(default_factory=list)


def waiting(skills: Sequence[Skill]) -> list[Waiting]:
    homes = {skill.home.root: skill.home for skill in skills}
    names = {name for home in homes.values() for name in Draft.names(home)}
    drafts = (Draft(skill) for skill in skills if skill.name in names)
    return [_waiting(draft) for draft in drafts if draft.exists]


def _waiting(draft: Draft) -> Waiting:
    skill = draft.skill
    bare = Waiting(skill.name, skill.folder, draft.folder)
    try:
        return _judged(skill, bare)
    except (SkillsmithError, OSError) as error:
        return replace(bare, refusals=skill.place(failure(error).findings, draft.folder))


def _judged(skill: Skill, bare: Waiting) -> Waiting:
    from skillsmith.gate.candidate import candidate
    from skillsmith.gate.steps import Gate, Intent
    from skillsmith.store.baseline import Baseline
    from skillsmith.store.suggestions import Suggestions
    from skillsmith.survey import views

    baseline = Baseline.required(skill)
    suggestion, change = Suggestions(skill).load(), candidate(baseline)
    due = views.due_now(baseline) if change.authors is None else []  # An update is always planned.
    closes = suggestion.closes if suggestion else [row.id for row in due]
    why = f"--for {' '.join(closes)}" if closes else "--planned"
    gate = Gate(baseline, change, Intent("Apply the draft", tuple(closes)), may_run=False)
    findings = answer(skill.place(gate.judge(), bare.draft), gate.accepted_before)[0]
    asked = [question.to_json() for question in questions(findings)]
    if suggestion:
        asked += [one for one in suggestion.questions if Kind.FOUND_BY_RUNNING in kind_of(one["rule"])]
    return replace(
        bare,
        apply=suggestion.apply if suggestion else f"skillsmith apply {skill.handle} {why} -m TEXT",
        message=suggestion.message if suggestion else "",
        changed=list(change.files.changes_from(gate.before)),
        questions=list(map(Asked.of, asked)),
        refusals=refusals(findings),
    )
