"""`tidy`: keep a ledger short without losing a row."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from skillsmith.findings import SkillsmithError, failure
from skillsmith.formats.rows import PENDING, Mark
from skillsmith.loop import rows
from skillsmith.loop.result import Result
from skillsmith.rules import triage
from skillsmith.store import ledgers
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library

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
    for skill in library.select(names).skills:
        if not names and not looks_governed(skill):
            continue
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


def _tidy(edit: ledgers.LedgerEdit) -> Tidying:
    today = datetime.date.today()
    edit.ledger = edit.ledger.with_distinct_ids(ledgers.tail)
    observations = rows.counted(edit.ledger, edit.baseline)
    reason = Mark(
        today, "dropped", f"lapsed: not seen again within {triage.LAPSE_DAYS} days of its review date"
    )
    lapsed = [row.moved_on(reason, "dropped", row.review_by) for row in triage.lapsed(observations, today)]
    closed = [row for row in observations if not row.is_open and not row.archived]
    old_runs = [
        run for run in edit.ledger.runs[:-KEPT_RUNS] if run.reflection != PENDING and not run.archived
    ]
    edit.put(
        *(replace(row, archived=True) for row in [*closed, *lapsed]),
        *(replace(run, archived=True) for run in old_runs),
    )
    edit.subject = "tidy the ledger"
    archived = [*(row.id for row in closed), *(run.id for run in old_runs)]
    return Tidying(
        edit.skill.name, archived, [row.id for row in lapsed], sorted(edit.ledger.ids - edit.before.ids)
    )
