"""`list`: the library at a glance."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.frozen import Frozen
from skillsmith.kinds import Kind
from skillsmith.logs import tallies
from skillsmith.logs.rows import PENDING, PLANNED, Activity
from skillsmith.result import Progress, Result
from skillsmith.rules import triage
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.opening import settle
from skillsmith.store.skill import Skill
from skillsmith.survey.cached import Reader
from skillsmith.survey.check import settings_faults
from skillsmith.survey.facts import Facts
from skillsmith.survey.versions import one_version


class Summary(Frozen):
    name: str
    path: Path
    description: str
    governed: bool
    version: str | None
    sealed: bool
    draft: Path | None
    open: int
    due: int
    overdue: int
    """Past their review date, and not due."""
    unreflected: int
    last_run: datetime.date | None
    ever_used: bool
    uses: int
    """Of this version, with those that only hooks have seen."""
    friction: int
    """How many of them had any."""
    corrections: int
    """Given to this version."""
    repeated: int
    """How many of them had been given before."""
    blocking: int
    """The open reds that keep it from running."""


@dataclass(kw_only=True)
class Listed(Result):
    skills: list[Summary]


def list_skills(library: Library, *, progress: Progress = iter) -> Listed:
    """A skill that can't be read is a warning, and the rest are listed."""
    selection = library.select()
    settle(*selection.homes)
    faults = [replace(fault, severity="warning") for fault in settings_faults(selection.homes)]
    result = Listed(skills=[], findings=selection.problems + faults)
    reader = Reader(selection)
    for summary, findings in reader.each(partial(_summary, reader), progress):
        result.skills += [summary] if summary else []
        result.findings += [replace(finding, severity="warning") for finding in findings]
    return result


def _summary(reader: Reader, skill: Skill, facts: Facts) -> tuple[Summary | None, list[Finding]]:
    if unreadable := [fault for fault in facts.faults if fault.is_(Kind.FILE | Kind.GIT)]:
        return None, skill.place(unreadable)
    standing, draft, today = facts.standing, Draft(skill), datetime.date.today()
    activity = reader.with_uses(skill, standing) or Activity((), ())
    due = triage.due(activity.observations)
    still_open = [row for row in activity.observations if row.is_open]
    dates = (run.date for run in activity.runs if run.date and not run.trigger.startswith(PLANNED))
    counts = one_version(skill, standing.version or "", activity)
    summary = Summary(
        name=skill.name,
        path=skill.folder,
        description=facts.text.description,
        governed=standing.version is not None,
        version=standing.version or facts.text.version,
        sealed=standing.sealed,
        draft=draft.folder if standing.version and draft.exists else None,
        open=len(still_open),
        due=len(due),
        overdue=sum(row.id not in due and triage.is_overdue(row, today) for row in still_open),
        unreflected=sum(run.reflection == PENDING for run in activity.runs),
        last_run=max(dates, default=None),
        ever_used=any(map(tallies.is_use, activity.runs)),
        uses=counts.uses,
        friction=counts.friction,
        corrections=counts.corrections,
        repeated=counts.repeated,
        blocking=len(triage.blocking(still_open)),
    )
    return summary, skill.place(fault for fault in standing.faults if fault.is_(Kind.LEDGER))
