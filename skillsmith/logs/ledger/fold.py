"""A union merge keeps both clones' states of a row. Here they become one row again."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import get_args

from skillsmith.logs import sameness
from skillsmith.logs.ledger import cells, marks
from skillsmith.logs.ledger.cells import Cells, Row
from skillsmith.logs.ledger.sheet import Record
from skillsmith.logs.ledger.words import RowKind
from skillsmith.logs.rows import CLEAR, PENDING, Observation, Rule, Run, Status

FIXED: dict[RowKind, tuple[str, ...]] = {
    "runs": ("result", "date", "version", "trigger"),
    "observations": ("text", "date", "run", "category", "evidence"),
    "rules": ("text",),
}
"""The columns that never change once filled, and so tell one row from another. The first tells most."""


@dataclass(frozen=True, eq=False, slots=True)
class Folded:
    """One row, and the lines that hold it. The first of them is its latest state."""

    value: Row
    cells: Cells
    records: tuple[Record, ...]

    @property
    def kind(self) -> RowKind:
        return cells.kind_of(self.value)

    @property
    def labels(self) -> dict[str, str]:
        return {key: label for row in self.records if row.table for key, label in row.table.labels.items()}


def name(row: Row) -> tuple[RowKind, str]:
    """What all states of a row share: its ID or, for a rule, its words."""
    return cells.kind_of(row), sameness.wording(row.text) if isinstance(row, Rule) else row.id


def fixed(row: Row, column: str) -> str:
    return str(getattr(row, column) or "")


def fold(records: Iterable[Record]) -> list[Folded]:
    namesakes: defaultdict[tuple[RowKind, str], list[Folded]] = defaultdict(list)
    for record in records:
        if record.value:
            namesakes[name(record.value)].append(Folded(record.value, record.cells, (record,)))
    return [row for states in namesakes.values() for row in (_fold(states) if states[1:] else states)]


def same_row(one: Row, other: Row) -> bool:
    pairs = ((fixed(one, column), fixed(other, column)) for column in FIXED[cells.kind_of(one)])
    return all(not a or not b or sameness.kept(a, b) or sameness.kept(b, a) for a, b in pairs)


def is_ahead(row: Row, twin: Row) -> bool:
    """Whether `row` is the later of two states."""
    return _progress(row, twin) > _progress(twin, row)


def action_kept(old: str, new: str) -> bool:
    return sameness.continued(old, new) or sameness.wording(f"; {old}") in sameness.wording(new)


def reflected(run: Run) -> list[str]:
    """The IDs in a run's Reflection."""
    return [] if run.reflection in (PENDING, CLEAR) else run.reflection.split(", ")


def combined(later: Folded, earlier: Folded) -> Cells:
    """The cells of `later`, with all that only `earlier` knows."""
    new, old = later.value, earlier.value
    merged = dict(later.cells)
    for column, cell in earlier.cells.items():
        if column in FIXED[later.kind]:
            mine, theirs = fixed(new, column), fixed(old, column)
            if theirs and (not mine or theirs.count(sameness.REDACTED) > mine.count(sameness.REDACTED)):
                merged[column] = cell
        elif column[0] == "+":
            merged[column] = sameness.joined(merged.get(column, ""), cell, sameness.among)
    if isinstance(new, Observation) and isinstance(old, Observation):
        if cells.read_cell("signal", earlier.cells.get("signal", "")) == "red":
            merged["signal"] = earlier.cells["signal"]
        action = sameness.joined(old.action, new.action, action_kept)
        added = marks.missing(new.marks, old.marks)
        history = new.marks if not marks.missing(old.marks, new.marks) else (*old.marks, *added)
        merged["action"] = marks.rewrite(merged.get("action", ""), action, history)
    if isinstance(new, Run) and isinstance(old, Run):
        if named := dict.fromkeys(reflected(old) + reflected(new)):
            merged["reflection"] = ", ".join(named)
        elif new.reflection == PENDING:
            merged["reflection"] = earlier.cells.get("reflection", "")
    return merged


def _fold(states: list[Folded]) -> list[Folded]:
    """Join the states of one name into rows. Only states with the same text are compared, unless redacted."""
    texts = [sameness.wording(fixed(state.value, FIXED[state.kind][0])) for state in states]
    redacted = any(sameness.REDACTED in text for text in texts)
    alike: defaultdict[str, list[list[Folded]]] = defaultdict(list)
    for text, state in zip(texts, states, strict=True):
        groups = alike["" if redacted else text]
        if group := next((group for group in groups if same_row(group[0].value, state.value)), None):
            group.append(state)
        else:
            groups.append([state])
    return [reduce(_merged, group) for groups in alike.values() for group in groups]


def _merged(one: Folded, other: Folded) -> Folded:
    later, earlier = (other, one) if is_ahead(other.value, one.value) else (one, other)
    merged = combined(later, earlier)
    value = cells.read(later.kind, merged, later.value.archived, later.value.line or 0)
    return Folded(value, merged, later.records + earlier.records)


def _progress(row: Row, twin: Row) -> tuple[object, ...]:
    """Orders two states. Where both have marks of their own the newest wins, and on one day the more open."""
    if not (isinstance(row, Observation) and isinstance(twin, Observation)):
        return (row.archived,)
    closed = get_args(Status).index(row.status)
    newest = max((mark.date for mark in marks.missing(row.marks, twin.marks)), default=None)
    review_by = row.review_by or datetime.date.min
    return (True, newest, -closed, review_by) if newest else (False, closed, review_by, row.archived)
