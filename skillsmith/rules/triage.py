"""When an observation is due for revision, overdue for review, or has lapsed. All of it is derived."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import Protocol

from skillsmith.logs.rows import IMPORTED, RED_CATEGORIES, MarkKind, Observation, Signal

REVIEW_DAYS = 30
LAPSE_DAYS = 30
CROWD = 3
"""This many open yellows make a skill due, whatever their kinds."""
BLOCKING_CATEGORIES = ("data-loss", "guardrail", "security")


def signal_of(category: str, asked: Signal | None = None) -> Signal:
    """A yellow category may be raised to red. A red one is never yellow."""
    return "red" if category in RED_CATEGORIES or asked == "red" else "yellow"


def review_date(signal: Signal, today: datetime.date) -> datetime.date:
    return today if signal == "red" else today + datetime.timedelta(REVIEW_DAYS)


def as_proven(observations: Iterable[Observation], closed: Container[str]) -> list[Observation]:
    """Rows as they count: `revised` stands only on a changelog entry that closes it, or on a review."""

    def is_proven(row: Observation) -> bool:
        mark = _last_mark(row, "revised", "fixed", "holds", "reopened")
        return mark == "fixed" or (mark in (None, "revised") and row.id in closed)

    return [
        replace(row, status="to-verify") if row.status == "revised" and not is_proven(row) else row
        for row in observations
    ]


def due(observations: Sequence[Observation]) -> dict[str, str]:
    """The IDs that call for a revision now, each with the reason."""
    if not (watching := [row for row in observations if row.status == "watching"]):
        return {}
    by_id = {row.id: row for row in observations}
    yellows = sum(row.signal == "yellow" and not row.is_local for row in watching)
    repeats = _repeats(watching, same_as_roots(observations))

    def reason(row: Observation) -> str | None:
        earlier = by_id.get(row.same_as or "")
        if row.signal == "red":
            return "it is red"
        if _last_mark(row, "holds", "revised") == "holds":
            return "a review found that it still holds"
        if row.is_local:  # It does not belong in a text that other projects share.
            return None
        if _last_mark(row, "left-due", "revised") == "left-due":
            return "it was due when a revision closed only others"
        if earlier and earlier.status in ("revised", "to-verify"):
            return f"it is back after {earlier.id} was fixed"
        if row.id in repeats:
            return f"its kind was seen in {repeats[row.id]} runs or notes"
        return f"{yellows} yellows are open" if yellows >= CROWD else None

    return {row.id: why for row in watching if (why := reason(row))}


def left_due(observations: Sequence[Observation], closed: Container[str]) -> list[Observation]:
    """The yellows that are due now and would not be after a revision for `closed`, or would seem to be back.

    The revision marks them, so that they stay due.
    """
    rest = [replace(row, status="to-verify") if row.id in closed else row for row in observations]
    before, after = due(observations), due(rest)
    left = (row for row in rest if row.id in before and row.status == "watching" and row.signal == "yellow")
    return [row for row in left if row.id not in after or row.same_as in closed]


def revisable(observations: Sequence[Observation]) -> set[str]:
    """The IDs that a revision may be for: those that are due, and a correction at any time."""
    return {*due(observations), *(r.id for r in observations if r.is_correction and r.status != "dropped")}


class Dated(Protocol):
    """An observation, as it is stored or as it is shown."""

    @property
    def is_open(self) -> bool: ...

    @property
    def review_by(self) -> datetime.date | None: ...


def is_overdue(row: Dated, today: datetime.date) -> bool:
    return row.is_open and (row.review_by is None or row.review_by < today)


def lapsed(observations: Sequence[Observation], today: datetime.date) -> list[Observation]:
    """Yellows that never came back. A red never lapses, nor a correction, nor a row of unknown age."""
    pressing = due(observations)
    return [
        row
        for row in observations
        if row.is_open and row.signal == "yellow" and not row.is_correction and row.id not in pressing
        if row.review_by and (today - row.review_by).days >= LAPSE_DAYS
    ]


def blocking(observations: Iterable[Observation]) -> list[Observation]:
    """Reds that make a real run unsafe until they are revised or dropped."""
    return [row for row in observations if row.is_open and row.category in BLOCKING_CATEGORIES]


def _last_mark(row: Observation, *kinds: MarkKind) -> MarkKind | None:
    return next((mark.kind for mark in reversed(row.marks) if mark.kind in kinds), None)


def same_as_roots(observations: Iterable[Observation]) -> dict[str, str]:
    """For each ID, that of the row at the end of its chain of `same_as`."""
    earlier = {row.id: row.same_as for row in observations}
    roots: dict[str, str] = {}
    for id in earlier:
        chain: dict[str, None] = {}
        while id not in roots and id not in chain and (before := earlier[id] or "") in earlier:
            chain[id] = None
            id = before
        roots.update(dict.fromkeys([*chain, id], roots.get(id, id)))
    return roots


def _repeats(watching: list[Observation], roots: dict[str, str]) -> dict[str, int]:
    """For each row whose kind came from several runs or notes, how many.

    A category does not make one kind of corrections, which are seldom about one thing, nor of imported
    rows, whose category is a guess.
    """
    sources: dict[tuple[str, str], set[str]] = defaultdict(set)
    own = {row.id: [("same-as", roots[row.id])] for row in watching}
    for row in watching:
        if not row.is_correction and row.run != IMPORTED:
            own[row.id].append(("category", row.category))
        for kind in own[row.id]:
            sources[kind].add(row.id if row.run in ("", IMPORTED) else row.run)
    counts = {id: max(len(sources[kind]) for kind in its) for id, its in own.items()}
    return {id: count for id, count in counts.items() if count > 1}
