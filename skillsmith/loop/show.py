"""`list` and `show`: the library at a glance, and one skill's ledger."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.findings import SkillsmithError, failure
from skillsmith.formats.changelog import Entry
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.policy import Lists
from skillsmith.formats.rows import PENDING, PLANNED
from skillsmith.formats.skill_md import SkillMd
from skillsmith.loop import rows
from skillsmith.loop.result import Result
from skillsmith.store import transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


@dataclass(frozen=True)
class Revision:
    version: str
    date: datetime.date | None
    message: str
    notes: tuple[str, ...]
    closes: tuple[str, ...]
    lists: Lists


@dataclass(kw_only=True)
class Shown(Result):
    skill: str
    handle: str = field(repr=False)
    path: Path
    description: str
    governed: bool
    version: str | None
    sealed: bool
    draft: Path | None
    rules: list[str]
    runs: list[rows.ShownRun]
    observations: list[rows.ShownObservation]
    revisions: list[Revision]
    """Newest first. Runs and observations are oldest first, the archive's included."""


@dataclass(frozen=True)
class Summary:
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


@dataclass(kw_only=True)
class Listed(Result):
    skills: list[Summary]


def show(library: Library, name: str) -> Shown:
    skill = library.find(name)
    with skill.placing():
        transaction.settle(skill.home)
        return shown(Baseline(skill))


def list_skills(library: Library) -> Listed:
    """A skill that can't be read is a warning, and the rest are listed."""
    selection = library.select()
    result = Listed(skills=[], findings=selection.problems)
    for home in selection.homes:
        transaction.settle(home)
    for skill in selection.skills:
        try:
            one = shown(Baseline(skill))
        except (SkillsmithError, OSError) as error:
            result.findings += skill.place(replace(f, severity="warning") for f in failure(error).findings)
        else:
            result.skills.append(_summary(one))
            result.findings += one.findings
    return result


def shown(baseline: Baseline) -> Shown:
    skill: Skill = baseline.skill
    governed = bool(baseline.entries)
    skill_md = SkillMd.of(baseline.files if governed else skill.on_disk())
    ledger = Ledger.of(baseline.logs) if governed else Ledger("")
    observations = rows.counted(ledger, baseline)
    draft = Draft(skill)
    return Shown(
        skill=skill.name,
        handle=skill.handle,
        path=skill.folder,
        description=skill_md.description,
        governed=governed,
        version=baseline.newest.version if governed else skill_md.version,
        sealed=governed and baseline.sealed,
        draft=draft.folder if governed and draft.exists else None,
        rules=[rule.text for rule in ledger.rules if not rule.archived],
        runs=[rows.shown_run(run) for run in ledger.runs],
        observations=rows.shown(observations, observations),
        revisions=[_revision(entry) for entry in baseline.entries],
        findings=skill.place(replace(problem, severity="warning") for problem in ledger.problems),
    )


def is_open(row: rows.ShownObservation) -> bool:
    return row.status in ("watching", "to-verify")


def awaits_review(row: rows.ShownObservation, today: datetime.date) -> bool:
    """Whether a row is overdue, and a review is all that it calls for."""
    return is_open(row) and not row.due and (row.review_by is None or row.review_by < today)


def _revision(entry: Entry) -> Revision:
    date = None if entry.date == datetime.date.min else entry.date
    return Revision(entry.seal.version, date, entry.message, entry.notes, entry.seal.closes, entry.seal.lists)


def _summary(one: Shown) -> Summary:
    return Summary(
        name=one.skill,
        path=one.path,
        description=one.description,
        governed=one.governed,
        version=one.version,
        sealed=one.sealed,
        draft=one.draft,
        open=sum(map(is_open, one.observations)),
        due=sum(row.due for row in one.observations),
        overdue=sum(awaits_review(row, datetime.date.today()) for row in one.observations),
        unreflected=sum(run.reflection == PENDING for run in one.runs),
        last_run=max(
            (run.date for run in one.runs if run.date and not run.trigger.startswith(PLANNED)), default=None
        ),
    )
