"""`tidy`: keep a ledger short without losing a row."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from skillsmith.findings import SkillsmithError, failure
from skillsmith.formats.rows import PENDING, Activity, Mark, Observation, Run
from skillsmith.loop import rows
from skillsmith.loop.readings import standing
from skillsmith.loop.result import Result
from skillsmith.loop.spread import spread
from skillsmith.rules import triage
from skillsmith.store import ledgers, transaction
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

KEPT_RUNS = 12


@dataclass(frozen=True)
class Tidying:
    skill: str
    archived: list[str]
    lapsed: list[str]
    renamed: list[str]
    """The new IDs of rows that shared one with another row."""


@dataclass(kw_only=True)
class Tidied(Result):
    skills: list[Tidying] = field(default_factory=list)
    """Those in which something moved."""


def tidy(library: Library, names: Sequence[str] = ()) -> Tidied:
    """Archive revised rows and all but the last runs, and lapse the yellows that never came back."""
    result = Tidied()
    selection = library.select(names)
    transaction.settle(*selection.homes)
    skills = selection.skills
    for skill in skills if names else compress(skills, spread(_is_untidy, skills)):
        try:
            with ledgers.editing(skill) as edit:
                tidying = _tidy(edit)
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(failure(error).findings)
            continue
        result.findings += edit.findings
        if ledgers.as_files(edit.ledger) != ledgers.as_files(edit.before):
            result.skills.append(tidying)
    return result


def _is_untidy(skill: Skill) -> bool:
    """Whether it is worth taking the lock."""
    if not looks_governed(skill):
        return False
    now = standing(skill)
    return now.activity is None or bool(now.faults) or any(_to_archive(now.activity))


def _to_archive(activity: Activity) -> tuple[list[Observation], list[Observation], list[Run]]:
    """The closed rows, those that lapse, and the old runs."""
    today, observations = datetime.date.today(), activity.observations
    reason = Mark(
        today, "dropped", f"lapsed: not seen again within {triage.LAPSE_DAYS} days of its review date"
    )
    return (
        [row for row in observations if not row.is_open and not row.archived],
        [row.moved_on(reason, "dropped", row.review_by) for row in triage.lapsed(observations, today)],
        [run for run in activity.runs[:-KEPT_RUNS] if run.reflection != PENDING and not run.archived],
    )


def _tidy(edit: ledgers.LedgerEdit) -> Tidying:
    edit.ledger = edit.ledger.with_distinct_ids(ledgers.tail)
    closed, lapsed, old_runs = _to_archive(
        Activity(edit.ledger.runs, rows.counted(edit.ledger, edit.baseline))
    )
    edit.put(
        *(replace(row, archived=True) for row in [*closed, *lapsed]),
        *(replace(run, archived=True) for run in old_runs),
    )
    edit.subject = "tidy the ledger"
    archived = [*(row.id for row in closed), *(run.id for run in old_runs)]
    return Tidying(
        edit.skill.name, archived, [row.id for row in lapsed], sorted(edit.ledger.ids - edit.before.ids)
    )
