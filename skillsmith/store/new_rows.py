"""New runs and observations, with their secrets masked, as every operation writes them."""

from __future__ import annotations

import datetime

from skillsmith.logs.rows import Mark, Observation, Run, Signal
from skillsmith.rules import triage
from skillsmith.rules.typed import require_own_words
from skillsmith.secrets import masking_report, redact
from skillsmith.store.ledgers import LedgerEdit

MAX_TRIGGER = 500


def masked(edit: LedgerEdit, field: str, text: str) -> str:
    """What somebody typed, fit to store. If that changes it, the edit's findings say so."""
    require_own_words(field, text)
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
