"""What an audit has to say about ledgers: the loop has stalled, or calls for a revision."""

from __future__ import annotations

import datetime
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from skillsmith.findings import Finding, Severity
from skillsmith.logs import tallies
from skillsmith.logs.rows import CLEAR, PENDING, PLANNED, Activity, Observation, Run, Status
from skillsmith.rules import triage
from skillsmith.snapshot import ARCHIVE, LEDGER

ALL_CLEAR_STREAK = 5
IDLE_DAYS = 90
PATTERN_RUNS = 3
"""A skill that fails in one way this many times, among its last RECENT_RUNS, has a pattern."""
RECENT_RUNS = 12
EXCERPT = 100
FIRST_RUN = "first run"
"""The subject of `ledger/unreflected` where only the making or adopting of the skill waits."""

_SHARED = "shared: "


class Reviewable(Protocol):
    """An observation, as it is stored or as it is shown."""

    @property
    def id(self) -> str: ...

    @property
    def status(self) -> Status: ...


def check(activity: Activity, today: datetime.date) -> list[Finding]:
    runs = [run for run in activity.runs if not run.trigger.startswith(PLANNED)]
    real = Activity(runs, activity.observations)
    return [finding for find in _CHECKS for finding in find(real, today)]


def ungoverned(path: str) -> Finding:
    hint = "`skillsmith adopt {skill}`"
    return Finding("ledger/ungoverned", "not governed", "note", path=path, hint=hint)


def shared_failures(library: Mapping[Path, Activity]) -> dict[Path, list[Finding]]:
    """One open fault in several skills has one cause, which may lie outside all of them.

    Two faults are one if they have the same category and the same words, whatever their numbers.
    """
    faults: dict[str, dict[Path, Observation]] = defaultdict(dict)
    for folder, activity in library.items():
        for row in activity.observations:
            if row.status == "watching" and (words := re.findall(r"[^\W\d_]+", row.text.casefold())):
                faults[f"{row.category} {' '.join(words)}"][folder] = row
    findings: dict[Path, list[Finding]] = defaultdict(list)
    for fault, rows in faults.items():
        for folder, row in rows.items() if len(rows) > 1 else ():
            message = f"{len(rows)} skills share one fault: {excerpt(row.text)}"
            hint = "look for the common cause, starting with `skillsmith show {skill}`"
            subject = _SHARED + hashlib.sha256(fault.encode()).hexdigest()[:12]
            findings[folder].append(_about(row, "ledger/pattern", message, "warning", hint, subject))
    return findings


def is_shared(finding: Finding) -> bool:
    """Whether it takes the whole library to find this."""
    return (finding.subject or "").startswith(_SHARED)


def is_first_run(finding: Finding) -> bool:
    return finding.subject == FIRST_RUN


def how_to_fix(row: Observation) -> str:
    hint = f"`skillsmith revise {{skill}}`, then `skillsmith apply {{skill}} --for {row.id} -m TEXT`"
    if row.marks and row.marks[-1].kind == "left-due":
        hint += f"; if it is cured already: `skillsmith review {{skill}} {row.id} --fixed --note TEXT`"
    return hint


def how_to_review(row: Reviewable, today: datetime.date | None = None) -> str:
    """A whole command for each verdict that fits. With `today`, putting it off is one of them."""
    if row.status == "to-verify":
        verdicts = {"if its fix works": "--fixed", "if not": "--holds"}
    else:
        verdicts = {"if it is still there": "--holds", "if it does not matter": "--drop"}
    if today and (datetime.date.max - today).days >= triage.REVIEW_DAYS:
        verdicts["to look later"] = f"--extend {triage.review_date('yellow', today)}"
    review = f"skillsmith review {{skill}} {row.id}"
    return "; ".join(f"{case}: `{review} {verdict} --note TEXT`" for case, verdict in verdicts.items())


def open_red(row: Observation) -> Finding:
    """For a row that keeps the skill from running."""
    state = "open" if row.status == "watching" else "revised but not verified, so the skill cannot run"
    hint = how_to_fix(row) if row.status == "watching" else how_to_review(row)
    message = f"{row.id} ({row.category}) is {state}: {excerpt(row.text)}"
    return _about(row, "ledger/open-red", message, "error", hint)


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= EXCERPT else f"{line[: EXCERPT - 1]}…"


def _due(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    reasons = triage.due(activity.observations)
    for row in activity.observations:
        if row.id in reasons and row.status == "watching":
            message = f"{row.id} ({row.category}) is due, as {reasons[row.id]}: {excerpt(row.text)}"
            hint = how_to_fix(row)
            yield _about(row, "ledger/due", message, "error" if row.signal == "red" else "warning", hint)


def _unverified(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    """The blocking reds that are not due."""
    return (open_red(row) for row in triage.blocking(activity.observations) if row.status != "watching")


def _overdue(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    for row in activity.observations:
        if triage.is_overdue(row, today):
            when = f"was to be reviewed by {row.review_by}" if row.review_by else "has no review date"
            hint = how_to_review(row, today)
            yield _about(row, "ledger/overdue", f"{row.id} {when}: {excerpt(row.text)}", "warning", hint)


def _unreflected(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    if pending := [run for run in activity.runs if run.reflection == PENDING]:
        several = len(pending) > 1
        message = f"{len(pending)} runs are" if several else f"{pending[0].id} is"
        hint = f"`skillsmith reflect {{skill}}{' --all' * several}`"
        subject = FIRST_RUN if pending[-1].result == tallies.SEALED else "runs"
        severity: Severity = "warning" if any(map(tallies.is_use, activity.runs)) else "note"
        yield _about(
            pending[-1], "ledger/unreflected", f"{message} not reflected on", severity, hint, subject
        )


def _all_clear(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    reflected = (run for run in activity.runs if run.reflection != PENDING and run.trigger != tallies.USES)
    last = list(reflected)[-ALL_CLEAR_STREAK:]
    if len(last) == ALL_CLEAR_STREAK and all(
        run.reflection == CLEAR and not tallies.has_failed(run) for run in last
    ):
        message = f"the last {ALL_CLEAR_STREAK} reflections found nothing"
        hint = "hold one run's output against SKILL.md, then `skillsmith reflect {skill}`"
        yield _about(last[-1], "ledger/all-clear", message, "note", hint, "streak")


def _idle(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    last = max((run for run in activity.runs if run.date), key=lambda run: run.date or today, default=None)
    if last and last.date and (today - last.date).days >= IDLE_DAYS:
        hint = "try it with `skillsmith run {skill}` (add --agent if it has no script), or remove it"
        yield _about(last, "ledger/idle", f"no run since {last.date}", "note", hint)


def _recurring(activity: Activity, today: datetime.date) -> Iterator[Finding]:
    """Findings for a failure that keeps recurring in the newest version's recent runs."""
    recent = activity.runs[-RECENT_RUNS:]
    failures: dict[str, list[Run]] = defaultdict(list)
    for run in recent:
        if run.version == recent[-1].version and (failure := tallies.FAILURE.match(run.result)):
            failures[failure[0]].append(run)
    for kind, runs in failures.items():
        if len(runs) >= PATTERN_RUNS:
            message = f"{len(runs)} of the last {len(recent)} runs ended the same way: {kind}"
            hint = "if that is a fault, record it with `skillsmith reflect {skill}`"
            yield _about(runs[-1], "ledger/pattern", message, "warning", hint, kind)


def _about(
    row: Run | Observation, rule: str, message: str, severity: Severity, hint: str, subject: str | None = None
) -> Finding:
    path = ARCHIVE if row.archived else LEDGER
    return Finding(rule, message, severity, path=path, line=row.line, hint=hint, subject=subject or row.id)


_CHECKS: tuple[Callable[[Activity, datetime.date], Iterator[Finding]], ...] = (
    _due,
    _unverified,
    _overdue,
    _recurring,
    _unreflected,
    _all_clear,
    _idle,
)
