"""`tidy`: keep a ledger short without losing a row."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from skillsmith.findings import Finding, SkillsmithError, Unusable, failure
from skillsmith.frozen import Frozen
from skillsmith.logs.ledger.limit import NEARLY_FULL, Size
from skillsmith.logs.rows import LAPSED, PENDING, Activity, Mark, Observation, Run
from skillsmith.loop.tidy.shelving import KEPT_RUNS, shelve
from skillsmith.result import Result
from skillsmith.rules import triage
from skillsmith.snapshot import LEDGER, SHELF
from skillsmith.store import ledgers, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed, may_be_governed
from skillsmith.store.library import Library
from skillsmith.store.opening import locked, settle
from skillsmith.store.skill import Skill
from skillsmith.store.uses.rows import Uses, file_counts
from skillsmith.survey.cached import standing
from skillsmith.survey.workers import in_parallel


class Tidying(Frozen):
    skill: str
    archived: list[str]
    lapsed: list[str]
    renamed: list[str]
    """The new IDs of rows that shared one with another row."""
    shelved: int = 0
    """How many rows went to the shelf."""
    counted: int = 0
    """For how many versions the uses that hooks saw were written down."""


@dataclass(kw_only=True)
class Tidied(Result):
    skills: list[Tidying] = field(default_factory=list)
    """Those in which something moved."""


def tidy(library: Library, names: Sequence[str] = ()) -> Tidied:
    """Archive revised rows and all but the last runs, and lapse the yellows that never came back.

    The uses that hooks have counted are written down. From a ledger that is nearly full or too
    large, the oldest rows first go to the shelf.
    """
    result = Tidied()
    selection = library.select(names)
    settle(*selection.homes)
    skills = selection.skills
    for skill in skills if names else compress(skills, in_parallel(_is_untidy, skills)):
        try:
            _tidy_one(skill, result)
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(failure(error).findings)
    return result


def _tidy_one(skill: Skill, result: Tidied) -> None:
    is_full = Size.of_logs(skill.logs()).fullness > NEARLY_FULL
    if not (is_full or may_be_governed(skill)):
        Baseline.required(skill)  # Refuse before the lock leaves a folder behind.
    with locked(skill.home):
        shelved = _make_room(skill, result) if is_full else 0
        if shelved and not Baseline(skill).entries:  # It was too large to be adopted.
            result.skills.append(Tidying(skill.name, [], [], [], shelved))
            return
        edit = ledgers.LedgerEdit(Baseline.required(skill))
        tidying = replace(_tidy(edit), shelved=shelved, counted=file_counts(edit))
        edit.save(moved=bool(shelved))
    result.findings += edit.findings
    if shelved or edit.ledger != edit.before:
        result.skills.append(tidying)


def _make_room(skill: Skill, result: Tidied) -> int:
    """Returns how many rows went to the shelf."""
    shelving = shelve(Baseline(skill))
    transaction.write(skill.home, skill.from_root(shelving.logs))
    if shelving.open:
        message = f"{shelving.open:,} open observations did not fit, and no longer count while on the shelf"
        hint = f"to take one up again, move its line back to {LEDGER}"
        result.findings += skill.place(
            [Finding("ledger/shelved-open", message, "warning", path=SHELF, hint=hint)]
        )
    if (size := Size.of_logs(skill.logs())).fullness > 1:
        hint = f"what is left is rules, text or unreadable rows: move the oldest lines to the end of {SHELF}"
        raise Unusable(replace(size.findings[0], hint=hint))
    return shelving.rows


def _is_untidy(skill: Skill) -> bool:
    """Whether it is worth taking the lock."""
    if not looks_governed(skill):
        return False
    now = standing(skill)
    if now.activity is None or now.faults:
        return True
    return any(_to_archive(now.activity)) or bool(Uses(skill, now.lineage, now.activity.runs).unfiled())


def _to_archive(activity: Activity) -> tuple[list[Observation], list[Observation], list[Run]]:
    """The closed rows, those that lapse, and the old runs."""
    today, observations = datetime.date.today(), activity.observations
    reason = Mark(
        today, "dropped", f"{LAPSED} not seen again within {triage.LAPSE_DAYS} days of its review date"
    )
    return (
        [row for row in observations if not row.is_open and not row.archived],
        [row.moved_on(reason, "dropped", row.review_by) for row in triage.lapsed(observations, today)],
        [run for run in activity.runs[:-KEPT_RUNS] if run.reflection != PENDING and not run.archived],
    )


def _tidy(edit: ledgers.LedgerEdit) -> Tidying:
    edit.ledger = edit.ledger.with_distinct_ids(ledgers.tail)
    closed, lapsed, old_runs = _to_archive(Activity(edit.ledger.runs, edit.observations))
    edit.put(
        *(replace(row, archived=True) for row in [*closed, *lapsed]),
        *(replace(run, archived=True) for run in old_runs),
    )
    edit.subject = "tidy the ledger"
    archived = [*(row.id for row in closed), *(run.id for run in old_runs)]
    return Tidying(
        edit.skill.name, archived, [row.id for row in lapsed], sorted(edit.ledger.ids - edit.before.ids)
    )
