"""`show`: one skill's rules, rows and revisions."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.formats.policy import Lists
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.logs.changelog import Entry
from skillsmith.result import Result
from skillsmith.rules.progress import Counts
from skillsmith.store import inbox
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.opening import opened
from skillsmith.survey import views
from skillsmith.survey.net_records import Undoable, undoable, unreported
from skillsmith.survey.rules import JournalPointer, journal_of, rules_here, with_lost_rows
from skillsmith.survey.versions import every_version

_LOST_LOGS = Finding(
    "guard/history",
    "its folder has lost the changelog; these rules and rows are from git and the spare copy",
    "warning",
    hint="after an installer, run `skillsmith update {skill}`; otherwise `skillsmith restore {skill}`",
)


class Revision(Frozen):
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
    """Those in force in this project, oldest first."""
    rules_elsewhere: list[str] = field(default_factory=list)
    """Those that hold only in other projects."""
    journal: JournalPointer | None = None
    runs: list[views.ShownRun]
    observations: list[views.ShownObservation]
    revisions: list[Revision]
    """Newest first. Runs and observations are oldest first, the archive's included."""
    versions: list[Counts]
    """Oldest first, with the uses that only hooks have seen."""
    undoable: list[Undoable] = field(default_factory=list)
    has_update: bool = field(default=False, repr=False)
    """Whether the draft holds the author's new version, which goes in as a planned change of its own."""


def show(library: Library, name: str) -> Shown:
    skill = library.find(name, to_read=True)
    with opened(skill, governed=False) as baseline:
        whole = with_lost_rows(baseline)
        result = shown(whole)
        if whole is not baseline:
            result.journal = None
            result.findings += skill.place([_LOST_LOGS])
        result.findings += skill.place(inbox.refusals(skill, baseline.logs))
    result.undoable = undoable(skill)
    late = (finding for seen in unreported(skill) for finding in seen.findings())
    result.findings += skill.place(replace(finding, severity="warning") for finding in late)
    return result


def observation(library: Library, name: str, id: str) -> views.ShownObservation:
    """One row, by its ID as somebody typed it."""
    with opened(library.find(name)) as baseline:
        wanted, rows = baseline.ledger.observation(id).id, baseline.observations
        return views.shown((row for row in rows if row.id == wanted), rows)[0]


def shown(baseline: Baseline) -> Shown:
    skill = baseline.skill
    governed = bool(baseline.entries)
    skill_md = SkillMd.of(baseline.files if governed else skill.on_disk())
    ledger = baseline.ledger
    observations = baseline.observations
    draft = Draft(skill)
    here = rules_here(baseline)[::-1]
    return Shown(
        skill=skill.name,
        handle=skill.handle,
        path=skill.folder,
        description=skill_md.description,
        governed=governed,
        version=baseline.newest.version if governed else skill_md.version,
        sealed=governed and baseline.sealed,
        draft=draft.folder if governed and draft.exists else None,
        has_update=governed and draft.authors is not None,
        rules=[rule.text for rule in here],
        rules_elsewhere=[r.text for r in ledger.rules if r.project and not r.archived and r not in here],
        journal=journal_of(baseline),
        runs=[views.shown_run(run) for run in ledger.runs],
        observations=views.shown(observations, observations),
        revisions=[_revision(entry) for entry in baseline.entries],
        versions=every_version(baseline),
        findings=skill.place(replace(problem, severity="warning") for problem in ledger.problems),
    )


def _revision(entry: Entry) -> Revision:
    seal = entry.seal
    return Revision(seal.version, entry.known_date, entry.message, entry.notes, seal.closes, seal.lists)
