"""`review`: move an observation on."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, replace
from typing import Literal

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.formats import dates
from skillsmith.logs.ledger import fold, marks
from skillsmith.logs.rows import Mark, Observation
from skillsmith.result import Result
from skillsmith.rules import triage
from skillsmith.store import new_rows
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.opening import editing
from skillsmith.survey import views

MAX_NOTE = 10_000

Verdict = Literal["holds", "fixed", "drop", "extend", "same-as"]


@dataclass(kw_only=True)
class Reviewed(Result):
    skill: str
    observation: views.ShownObservation


def review(
    library: Library,
    name: str,
    id: str,
    verdict: Verdict,
    note: str,
    *,
    until: datetime.date | str | None = None,
) -> Reviewed:
    """Settle a review. `extend` needs `until`; for `same-as`, `note` is the earlier observation's ID."""
    skill = library.find(name)
    note = note.strip()
    if not 0 < len(note) <= MAX_NOTE:
        message = f"a note is limited to {MAX_NOTE:,} characters" if note else "a review needs a note"
        raise Unusable(Finding("usage/note", message, hint="say what you saw, with --note TEXT"))
    with editing(skill) as edit:
        (row,) = triage.as_proven([edit.ledger.observation(id)], edit.baseline.closed)
        if not row.is_open:
            again = f"skillsmith observe {{skill}} TEXT --same-as {row.id} --category C --evidence TEXT"
            hint = f"if it is back: `{again}`"
            raise Refused(Finding("ledger/closed", f"{row.id} is {row.status} already", hint=hint))
        if verdict == "fixed" and row.status == "watching":
            _require_revision(edit.baseline, row)
        edit.put(
            _joined(row, edit.ledger.observation(note))
            if verdict == "same-as"
            else _reviewed(row, verdict, new_rows.masked(edit, "the note", note), until)
        )
        edit.subject = f"review {row.id}"
    return Reviewed(
        skill=skill.name, observation=views.shown_after(edit, [row.id])[0], findings=edit.findings
    )


def _reviewed(
    row: Observation, verdict: Verdict, note: str, until: datetime.date | str | None
) -> Observation:
    today = datetime.date.today()
    if verdict == "drop":
        return replace(row.moved_on(Mark(today, "dropped", note), "dropped", row.review_by), archived=True)
    row = replace(row, archived=False)
    if verdict == "holds":
        return row.moved_on(Mark(today, "holds", note), "watching", triage.review_date(row.signal, today))
    if verdict == "extend":
        return row.moved_on(Mark(today, "extended", note), row.status, _later_day(until, today))
    return row.moved_on(Mark(today, "fixed", note), "revised", row.review_by)


def _require_revision(baseline: Baseline, row: Observation) -> None:
    """Refuse `--fixed` unless a revision was made after the fault was last seen.

    Dates are too coarse to tell, so this looks for that sighting in the ledger committed with the revision.
    """
    version = baseline.newest.version
    then = [
        old
        for old in baseline.ledger_at(baseline.newest).observations
        if fold.same_row(old, row) and old.id == row.id
    ]
    sightings = [mark for mark in row.marks if mark.kind in ("holds", "reopened")]
    reopened_by_it = any(mark.kind == "reopened" and version in mark.note.split() for mark in sightings)
    if baseline.newest.after and then and not marks.missing(sightings, then[0].marks) and not reopened_by_it:
        return
    message = f"no revision has been made since {row.id} was last seen"
    drop = f"skillsmith review {{skill}} {row.id} --drop --note TEXT"
    hint = f"close it with `skillsmith apply {{skill}} --for {row.id} -m TEXT`, or let it go: `{drop}`"
    raise Refused(Finding("ledger/no-revision", message, hint=hint))


def _joined(row: Observation, earlier: Observation) -> Observation:
    if row.same_as or row.id == earlier.id:
        message = f"{row.id} is the same as {row.same_as or 'itself'} already"
        raise Refused(
            Finding("ledger/same-as", message, hint="see its history with `skillsmith show {skill} --json`")
        )
    return row.moved_on(Mark(datetime.date.today(), "same-as", earlier.id), row.status, row.review_by)


def _later_day(until: datetime.date | str | None, today: datetime.date) -> datetime.date:
    hint = f"give a day after today, such as {today + datetime.timedelta(triage.REVIEW_DAYS)}"
    try:
        day = until if isinstance(until, datetime.date) else dates.parse(until or "")
    except ValueError as error:
        raise Unusable(Finding("usage/date", str(error), hint=hint)) from None
    if day <= today:
        raise Unusable(Finding("usage/date", f"{day} extends nothing", hint=hint))
    return day
