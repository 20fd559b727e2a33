"""`reflect` and `observe`: turn what was seen into ledger rows."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.logs import answers as answer_format
from skillsmith.logs.answers import Answers, Sighting
from skillsmith.logs.rows import CLEAR, PENDING, Observation, Run
from skillsmith.logs.tallies import SEALED
from skillsmith.loop.learn import new_rules
from skillsmith.result import Result
from skillsmith.rules import answers as answer_rules
from skillsmith.rules import stale
from skillsmith.store import ledgers, new_rows
from skillsmith.store.library import Library
from skillsmith.store.opening import editing
from skillsmith.store.uses import rows as use_rows
from skillsmith.survey import briefing, views


@dataclass(kw_only=True)
class Recorded(Result):
    skill: str
    runs: list[str]
    """The runs that are now reflected on."""
    observations: list[views.ShownObservation]
    rules: list[str]


def reflect(
    library: Library,
    name: str,
    answers: Answers | Mapping[str, Any],
    *,
    runs: Sequence[str] = (),
    every: bool = False,
    accept: Sequence[str] = (),
) -> Recorded:
    """Answer the four questions for `runs`, for `every` unreflected run, or else for the newest one.

    Where no run waits for a reflection, one is recorded. `accept` is as in `learn`.
    """
    skill = library.find(name)
    answers = answer_format.of(answers)
    if faults := answer_rules.check(answers):
        raise Refused(*skill.place(faults))
    sightings = [sighting for _, answer in answers.by_question() for sighting in answer.observations]
    with editing(skill) as edit:
        chosen = _rows_for(edit, briefing.chosen_runs(edit.baseline, runs, every))
        fresh = [_observation(edit, sighting, chosen[-1].id) for sighting in sightings]
        suggestions = list(_suggestions(edit, fresh))
        rules = new_rules(edit, answers.rules, accept)
        reflected = []
        for run in chosen:
            found = [row.id for row in edit.ledger.observations if row.run == run.id] + [
                row.id for row in fresh
            ]
            reflected.append(replace(run, reflection=", ".join(found) or CLEAR))
        edit.put(*reflected, *fresh, *rules)
        edit.subject = f"reflect on {chosen[-1].id}"
    return Recorded(
        skill=skill.name,
        runs=[run.id for run in chosen],
        observations=views.shown_after(edit, (row.id for row in fresh)),
        rules=[rule.text for rule in rules],
        findings=edit.findings + skill.place(suggestions),
    )


def observe(
    library: Library,
    name: str,
    text: str,
    *,
    category: str,
    evidence: str,
    action: str = "",
    signal: str | None = None,
    same_as: str | None = None,
    review_by: datetime.date | str | None = None,
) -> Recorded:
    """Record one observation. If a hook has just seen a use, it is taken to be about that."""
    skill = library.find(name)
    given = {"text": text, "category": category, "evidence": evidence, "action": action}
    sighting = answer_format.sighting({**given, "signal": signal, "same_as": same_as, "review_by": review_by})
    if faults := answer_rules.check_sighting(sighting):
        raise Refused(*skill.place(faults))
    with editing(skill) as edit:
        row = use_rows.brought_along(edit, _observation(edit, sighting, run=""))
        suggestions = list(_suggestions(edit, [row]))
        edit.put(row)
        edit.subject = f"observe {row.id}"
    observations = views.shown_after(edit, [row.id])
    findings = edit.findings + skill.place(suggestions)
    return Recorded(skill=skill.name, runs=[], observations=observations, rules=[], findings=findings)


def _rows_for(edit: ledgers.LedgerEdit, chosen: list[Run]) -> list[Run]:
    """The ledger rows that the reflection fills in.

    A use that only a hook saw gets its row now. Reflecting on it also clears the pending row from adoption.
    """
    if not any(use_rows.is_use_id(run.id) for run in chosen):
        return chosen or [new_rows.new_run(edit, "reflect", "not recorded")]
    first = [run for run in edit.ledger.runs if (run.result, run.reflection) == (SEALED, PENDING)]
    rows = (use_rows.as_row(edit, run) if use_rows.is_use_id(run.id) else run for run in chosen)
    return list(dict.fromkeys([*first, *rows]))


def _observation(edit: ledgers.LedgerEdit, sighting: Sighting, run: str) -> Observation:
    if sighting.review_by and sighting.review_by < datetime.date.today():
        message = f"the review date {sighting.review_by} is in the past"
        raise Unusable(Finding("answers/invalid", message, hint="give today or a later day, or none"))
    id = edit.new_id("O")
    return new_rows.new_observation(
        id,
        sighting.category,
        new_rows.masked(edit, f"the text of {id}", sighting.text),
        new_rows.masked(edit, f"the evidence of {id}", sighting.evidence),
        run=run,
        action=new_rows.masked(edit, f"the action of {id}", sighting.action),
        signal=sighting.signal,
        review_by=sighting.review_by,
        same_as=edit.ledger.observation(sighting.same_as).id if sighting.same_as else None,
    )


def _suggestions(edit: ledgers.LedgerEdit, fresh: Sequence[Observation]) -> Iterator[Finding]:
    for row in fresh:
        if not row.same_as and (twin := answer_rules.most_similar(row.text, edit.ledger.observations)):
            message = f"{row.id} reads like {twin.id} ({twin.status}): {stale.excerpt(twin.text)}"
            hint = f"if it is the same fault: `skillsmith review {{skill}} {row.id} --same-as {twin.id}`"
            yield Finding("ledger/similar", message, "note", hint=hint, subject=twin.id)
