"""`audit`: all that `check` finds and every stalled ledger, most urgent first, against the last audit."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from skillsmith.findings import Finding, Severity
from skillsmith.kinds import Kind, kind_of
from skillsmith.logs.rows import Activity
from skillsmith.result import Progress, Result
from skillsmith.rules import stale
from skillsmith.rules.growth import unused
from skillsmith.rules.unseen import unseen
from skillsmith.store import reports
from skillsmith.store.home import Home
from skillsmith.store.library import Library, Selection
from skillsmith.store.opening import settle
from skillsmith.store.skill import Skill
from skillsmith.survey import growth, library_faults
from skillsmith.survey.audit.waiting import Waiting, waiting
from skillsmith.survey.cached import Reader
from skillsmith.survey.check import settings_faults
from skillsmith.survey.facts import Facts

if TYPE_CHECKING:
    from skillsmith.survey.audit.dossiers import Dossier

_SEVERITIES = ("error", "warning", "note")
_ByPath = Mapping[Path, Sequence[Finding]]


@dataclass(kw_only=True)
class Audited(Result):
    date: datetime.date
    audited: int
    """How many skills."""
    previous: datetime.date | None
    """The day of the audit that this one is compared with."""
    gone: list[Finding]
    drafts: list[Waiting]
    new: set[Finding] = field(repr=False)
    dossiers: list[Dossier] = field(repr=False)
    """Empty unless they were asked for."""

    @property
    def ok(self) -> bool:
        return not any(map(calls_for_action, self.findings))

    @property
    def news(self) -> list[Finding]:
        """All that cron should hear of: what is new, and calls for action or concerns a skill's trace."""
        new = (finding for finding in self.findings if finding in self.new)
        return [finding for finding in new if calls_for_action(finding) or finding.is_(Kind.TRACE)]

    def to_json(self) -> dict[str, Any]:
        findings = [{**finding.to_json(), "new": finding in self.new} for finding in self.findings]
        return {**super().to_json(), "findings": findings}


def audit(
    library: Library,
    names: Sequence[str] = (),
    *,
    as_of: datetime.date | None = None,
    store: bool = True,
    dossiers: bool = False,
    progress: Progress = iter,
) -> Audited:
    """Audit the named skills, or the library. With `as_of`, or without `store`, no report is kept."""
    today = as_of or datetime.date.today()
    selection, removed = library_faults.select_with_gone(library, names)
    settle(*selection.homes)
    skills = {skill.folder: skill for skill in selection.skills}
    found, entries = _examine(selection, today, progress)
    twins = growth.twins(selection.skills, entries)
    clashes = library_faults.clashes(library, selection, [entry.governed for entry in entries])
    for skill, own in (*clashes.items(), *twins.items(), *removed.items()):
        found.setdefault(skill.folder, []).extend(own)
        skills.setdefault(skill.folder, skill)
    placed = {folder: skills[folder].place(own) for folder, own in found.items()}
    whole = (
        []
        if names
        else [*settings_faults(selection.homes), *growth.overflows(library, selection.skills, entries)]
    )
    for problem in (*selection.problems, *whole):
        path = library.cwd / (problem.path or "")
        found.setdefault(path, []).append(replace(problem, path="."))
        placed.setdefault(path, []).append(problem)

    home = _home(library, selection, named=bool(names))
    last = reports.newest(home)
    current = reports.storable(found, last)
    earlier, changed = _differences(last.findings if last else {}, current)
    beyond = _carried_over(earlier, current, selection.folders)
    new = {
        placed[path][index] for path, own in changed.items() for index in _lacking(own, earlier.get(path, ()))
    }
    kept = {**current, **{path: [*current.get(path, ()), *own] for path, own in beyond.items()}}
    unresolved = {skill.folder for skill in removed}  # Their findings went with them, and were not mended.
    gone = [
        finding
        for path, own in earlier.items()
        if path not in unresolved
        for finding in (skills.get(path) or Skill(path, home, library.cwd)).place(
            own[index] for index in _lacking(own, kept.get(path, ()), any_severity=True)
        )
    ]

    findings = [finding for own in placed.values() for finding in own]
    if store and as_of is None:
        findings += _save(home, reports.Report(today, kept))
    return Audited(
        date=today,
        audited=len(selection.skills),
        previous=last.date if last else None,
        findings=sorted(findings, key=urgency),
        new=new,
        gone=gone,
        drafts=waiting(selection.skills),
        dossiers=_dossiers(selection.skills, placed, progress) if dossiers else [],
    )


def calls_for_action(finding: Finding) -> bool:
    return finding.severity == "error" or finding.is_(Kind.DUE | Kind.OVERDUE)


def urgency(finding: Finding) -> tuple[int, int]:
    """Reds, broken guardrails, what is due or overdue, and then the rest by severity, ledgers first."""
    return _rank(finding.rule, finding.severity, stale.is_first_run(finding))


@cache
def _rank(rule: str, level: Severity, is_first_run: bool) -> tuple[int, int]:
    kind, severity = kind_of(rule), _SEVERITIES.index(level)
    if kind & (Kind.DUE | Kind.BLOCKS_RUNS):
        return severity, 0
    if level == "error" and Kind.GUARDRAIL in kind:
        return 0, 1
    if Kind.OVERDUE in kind:
        return 1, 1
    if is_first_run:
        return 2 + severity, 1
    return 2 + severity, 0 if Kind.LEDGER in kind else 2


class _Examined(NamedTuple):
    """A skill's own findings, and the little that the rules on the whole library need of it."""

    findings: list[Finding]
    entry: growth.Entry
    watched: Activity | None = None
    use: unused.Record | None = None


def _examine(
    selection: Selection, today: datetime.date, progress: Progress
) -> tuple[dict[Path, list[Finding]], list[growth.Entry]]:
    skills, reader = selection.skills, Reader(selection)

    def examine(skill: Skill, facts: Facts) -> _Examined:
        faults, entry = facts.faults, growth.Entry.of(facts)
        if activity := reader.with_uses(skill, facts.standing):
            # Only what is still watched can be shared with another skill.
            rows = [row for row in activity.observations if row.status == "watching"]
            watched = Activity((), rows) if rows else None
            use = unused.Record.of(activity.runs)
            return _Examined(faults + stale.check(activity, today), entry, watched, use)
        ungoverned = facts.standing.version is None and not facts.standing.faults
        return _Examined(faults + [stale.ungoverned(facts.text.main)] * ungoverned, entry)

    results = dict(zip((skill.folder for skill in skills), reader.each(examine, progress), strict=True))
    shared = stale.shared_failures({folder: one.watched for folder, one in results.items() if one.watched})
    found = {folder: one.findings + shared.get(folder, []) for folder, one in results.items()}
    uses = {folder: one.use for folder, one in results.items() if one.use}
    for folder, finding in unused.check(uses).items():
        if results[folder].entry.offer:  # One that only a person starts takes no room in the listing.
            found[folder] = [*(other for other in found[folder] if not other.is_(Kind.IDLE)), finding]
    return found, [one.entry for one in results.values()]


def _dossiers(
    skills: Sequence[Skill], placed: Mapping[Path, list[Finding]], progress: Progress
) -> list[Dossier]:
    from skillsmith.survey.audit.dossiers import dossiers

    return dossiers(skills, {folder: sorted(own, key=urgency) for folder, own in placed.items()}, progress)


def _home(library: Library, selection: Selection, *, named: bool) -> Home:
    """Where the reports are kept: with the library, or with the named skills if there is none."""
    home = library.home
    is_there = library.folder.is_dir() or (home.repository and not named)
    return home if is_there or not selection.skills else selection.skills[0].home


def _differences(earlier: _ByPath, current: _ByPath) -> tuple[_ByPath, _ByPath]:
    """Both, without the paths whose findings are just as they were. Most are."""
    same = {path for path, own in current.items() if own == earlier.get(path, [])}
    before, now = ({p: own for p, own in side.items() if p not in same} for side in (earlier, current))
    return before, now


def _carried_over(earlier: _ByPath, current: _ByPath, whole: Sequence[Path]) -> dict[Path, list[Finding]]:
    """The earlier findings that this audit did not or could not look for. They are carried over, not gone.

    `whole` holds the library's folders if all of it was audited.
    """
    beyond = {}
    for path, own in earlier.items():
        if path in current:
            missed = [own[index] for index in _lacking(own, current[path])]
            hidden = set(unseen(missed, current[path]))
            beyond[path] = [
                old for old in missed if old in hidden or (_takes_other_skills(old) and not whole)
            ]
        elif os.path.lexists(path) and not any(map(path.is_relative_to, whole)):
            beyond[path] = list(own)
    return beyond


def _takes_other_skills(finding: Finding) -> bool:
    """Whether an audit of its skill alone would miss this finding."""
    return stale.is_shared(finding) or finding.is_(Kind.ACROSS_SKILLS)


def _lacking(findings: Sequence[Finding], others: Iterable[Finding], any_severity: bool = False) -> list[int]:
    """The indexes of those findings that are not among the others."""
    known = {_identity(other, any_severity) for other in others}
    return [index for index, finding in enumerate(findings) if _identity(finding, any_severity) not in known]


def _identity(finding: Finding, any_severity: bool) -> tuple[str, ...]:
    """What makes two findings the same from one audit to the next.

    A row that moved to the archive is the same. With `any_severity`, so is a yellow that has turned red.
    """
    rule, path, subject = finding.identity
    return rule, "" if any_severity else finding.severity, "" if finding.is_(Kind.LEDGER) else path, subject


def _save(home: Home, report: reports.Report) -> list[Finding]:
    """A library that can't be written to still gets its audit."""
    try:
        reports.save(home, report)
    except OSError as error:
        message = f"this audit is not kept, so the next can't be compared with it: {error.strerror}"
        hint = f"make {home.scratch} writable, then run the command again"
        return [Finding("file/unusable", message, "warning", hint=hint)]
    return []
