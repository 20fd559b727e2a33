"""`audit`: all that `check` finds and every stalled ledger, most urgent first, against the last audit."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from skillsmith.findings import Finding, SkillsmithError
from skillsmith.formats.ledger import Ledger
from skillsmith.loop import rows
from skillsmith.loop.check import examine
from skillsmith.loop.result import Progress, Result
from skillsmith.rules import stale
from skillsmith.store import reports, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

_CALLS_FOR_ACTION = ("ledger/due", "ledger/overdue")


@dataclass(kw_only=True)
class Audited(Result):
    date: datetime.date
    audited: int
    """How many skills."""
    previous: datetime.date | None
    """The day of the audit that this one is compared with."""
    gone: list[Finding]
    new: set[Finding] = field(repr=False)

    @property
    def ok(self) -> bool:
        return not any(map(calls_for_action, self.findings))

    @property
    def news(self) -> list[Finding]:
        """What is new and calls for action: all that cron should hear of."""
        return [finding for finding in self.findings if finding in self.new and calls_for_action(finding)]

    def to_json(self) -> dict[str, Any]:
        findings = [{**finding.to_json(), "new": finding in self.new} for finding in self.findings]
        return {**super().to_json(), "findings": findings}


def audit(
    library: Library,
    names: Sequence[str] = (),
    *,
    as_of: datetime.date | None = None,
    store: bool = True,
    progress: Progress = iter,
) -> Audited:
    """Audit the named skills, or the library. With `as_of`, or without `store`, no report is kept."""
    today = as_of or datetime.date.today()
    selection = library.select(names)
    for home in {skill.home for skill in selection.skills}:
        transaction.settle(home)
    found: dict[str, list[Finding]] = {}
    activities = {}
    for skill in progress(selection.skills):
        key, baseline = str(skill.folder), Baseline(skill)
        found[key] = examine(baseline)
        with suppress(SkillsmithError, OSError):  # `examine` has reported it.
            if baseline.entries:
                ledger = Ledger.of(baseline.logs)
                activities[key] = stale.Activity(ledger.runs, rows.counted(ledger, baseline))
                found[key] += stale.check(activities[key], today)
            else:
                found[key].append(_ungoverned(skill))
    for key, shared in stale.shared_failures(activities).items():
        found[key] += shared

    home = library.home if not names else selection.skills[0].home
    last = reports.newest(home)
    skills = {str(skill.folder): skill for skill in selection.skills}
    findings, new, gone = list(selection.problems), set(), []
    for key, own in found.items():
        earlier = last.findings_of(skills[key]) if last else []
        known, standing = {_identity(f) for f in earlier}, {_identity(f) for f in own}
        placed = skills[key].place(own)
        findings += placed
        new |= {shown for raw, shown in zip(own, placed, strict=True) if _identity(raw) not in known}
        gone += skills[key].place(finding for finding in earlier if _identity(finding) not in standing)
    if store and as_of is None:
        reports.save(home, today, {skills[key]: own for key, own in found.items()}, carried=last)
    return Audited(
        date=today,
        audited=len(skills),
        previous=last.date if last else None,
        findings=sorted(findings, key=urgency),
        new=new,
        gone=gone,
    )


def calls_for_action(finding: Finding) -> bool:
    return finding.severity == "error" or finding.rule in _CALLS_FOR_ACTION


def urgency(finding: Finding) -> tuple[int, int]:
    """Reds and broken guardrails, then what is due or overdue, then faults by severity."""
    severity = ("error", "warning", "note").index(finding.severity)
    if finding.rule == "ledger/due" or (finding.rule.startswith(("guard/", "policy/")) and not severity):
        return severity, finding.rule != "ledger/due"
    return (
        (1, 1) if finding.rule == "ledger/overdue" else (2 + severity, not finding.rule.startswith("ledger/"))
    )


def _identity(finding: Finding) -> tuple[str, str]:
    """An observation is the same one after its row has moved to another line or file."""
    return finding.rule, finding.subject or f"{finding.path}: {finding.message}"


def _ungoverned(skill: Skill) -> Finding:
    return Finding(
        "ledger/ungoverned", "not governed", "note", path="SKILL.md", hint="`skillsmith adopt {skill}`"
    )
