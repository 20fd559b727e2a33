"""A ledger's rows as results show them, with whether each observation is due."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Sequence

from skillsmith.frozen import Frozen
from skillsmith.logs import tallies
from skillsmith.logs.rows import CLEAR, IMPORTED, OPEN, Mark, Observation, Run, Signal, Status
from skillsmith.rules import triage
from skillsmith.store.baseline import Baseline
from skillsmith.store.ledgers import LedgerEdit


class ShownRun(Frozen):
    id: str
    date: datetime.date | None
    version: str
    trigger: str
    result: str
    reflection: str
    is_use: bool
    """False for a planned change, and for the making or adopting of the skill."""
    failed: bool

    @property
    def outcome(self) -> str:
        """The reflection to show. `clear` is replaced where it would wrongly suggest a use that went well."""
        if self.reflection != CLEAR:
            return self.reflection
        if self.trigger == tallies.USES:
            return "counted"
        return "failed" if self.failed else CLEAR if self.is_use else "no use"


class ShownObservation(Frozen):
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

    @property
    def blocks_runs(self) -> bool:
        return self.is_open and self.category in triage.BLOCKING_CATEGORIES

    def days_late(self, today: datetime.date) -> int:
        return max((today - self.review_by).days, 0) if self.is_open and self.review_by else 0

    def awaits_review(self, today: datetime.date) -> bool:
        """Whether it is overdue, and a review is all that it calls for."""
        return not self.due and triage.is_overdue(self, today)


def shown_run(run: Run) -> ShownRun:
    return ShownRun(
        run.id,
        run.date,
        run.version,
        run.trigger,
        run.result,
        run.reflection,
        tallies.is_use(run),
        tallies.has_failed(run),
    )


def shown(rows: Iterable[Observation], among: Sequence[Observation]) -> list[ShownObservation]:
    """`among` is all of the skill's observations, which together decide what is due."""
    due = triage.due(among)
    return [
        ShownObservation(
            id=row.id,
            date=row.date,
            run=None if row.run in ("", IMPORTED) else row.run,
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
    observations = baseline.observations
    return [row for row in shown(observations, observations) if row.due]


def shown_after(edit: LedgerEdit, ids: Iterable[str]) -> list[ShownObservation]:
    wanted = set(ids)
    everything = edit.observations
    return shown((row for row in everything if row.id in wanted), everything)
