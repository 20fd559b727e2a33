"""A ledger's rows as they count and as they are shown, and new rows as every operation writes them."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skillsmith.formats.ledger import Ledger
from skillsmith.formats.rows import OPEN, Mark, Observation, Run, Signal, Status
from skillsmith.rules import triage
from skillsmith.secrets import masking_report, redact
from skillsmith.store.baseline import Baseline
from skillsmith.store.ledgers import LedgerEdit

MAX_TRIGGER = 500


@dataclass(frozen=True)
class ShownRun:
    id: str
    date: datetime.date | None
    version: str
    trigger: str
    result: str
    reflection: str


@dataclass(frozen=True)
class ShownObservation:
    id: str
    date: datetime.date | None
    run: str | None
    signal: Signal
    category: str
    text: str
    evidence: str
    action: str
    status: Status
    review_by: datetime.date | None
    due: bool
    due_because: str | None
    same_as: str | None
    history: tuple[Mark, ...]

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    def awaits_review(self, today: datetime.date) -> bool:
        """Whether it is overdue, and a review is all that it calls for."""
        return not self.due and triage.is_overdue(self, today)


def counted(ledger: Ledger, baseline: Baseline) -> list[Observation]:
    """The observations, with `revised` only where something stands behind it."""
    return triage.as_proven(ledger.observations, baseline.closed)


def shown_run(run: Run) -> ShownRun:
    return ShownRun(run.id, run.date, run.version, run.trigger, run.result, run.reflection)


def shown(rows: Iterable[Observation], among: Sequence[Observation]) -> list[ShownObservation]:
    """`among` is all of the skill's observations, which together decide what is due."""
    due = triage.due(among)
    return [
        ShownObservation(
            id=row.id,
            date=row.date,
            run=row.run or None,
            signal=row.signal,
            category=row.category,
            text=row.text,
            evidence=row.evidence,
            action=row.action,
            status=row.status,
            review_by=row.review_by,
            due=row.id in due and row.status == "watching",
            due_because=due.get(row.id),
            same_as=row.same_as,
            history=row.marks,
        )
        for row in rows
    ]


def due_now(baseline: Baseline) -> list[ShownObservation]:
    observations = counted(Ledger.of(baseline.logs), baseline)
    return [row for row in shown(observations, observations) if row.due]


def shown_after(edit: LedgerEdit, ids: Iterable[str]) -> list[ShownObservation]:
    wanted = set(ids)
    everything = counted(edit.ledger, edit.baseline)
    return shown((row for row in everything if row.id in wanted), everything)


def masked(edit: LedgerEdit, field: str, text: str) -> str:
    """What somebody typed, fit to store. If that changes it, the edit's findings say so."""
    report = edit.skill.place(masking_report(field, text))
    edit.findings += [finding for finding in report if finding not in edit.findings]
    return redact(text)


def new_run(edit: LedgerEdit, trigger: str, result: str) -> Run:
    trigger = masked(edit, "the trigger", trigger)[:MAX_TRIGGER]
    return Run(edit.new_id("R"), datetime.date.today(), edit.baseline.newest.version, trigger, redact(result))


def new_observation(
    id: str,
    category: str,
    text: str,
    evidence: str,
    *,
    run: str = "",
    action: str = "",
    signal: Signal | None = None,
    review_by: datetime.date | None = None,
    same_as: str | None = None,
) -> Observation:
    today = datetime.date.today()
    signal = triage.signal_of(category, signal)
    return Observation(
        id=id,
        date=today,
        run=run,
        signal=signal,
        category=category,
        text=redact(text),
        evidence=redact(evidence),
        action=redact(action),
        review_by=review_by or triage.review_date(signal, today),
        marks=(Mark(today, "same-as", same_as),) if same_as else (),
    )
