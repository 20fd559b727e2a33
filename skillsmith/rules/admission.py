"""What a row must pass to get into a ledger, whether a command brings it or an inbox."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from skillsmith.findings import Finding
from skillsmith.logs.ledger import Ledger, fold
from skillsmith.logs.ledger.cells import Row
from skillsmith.logs.rows import Observation, Rule
from skillsmith.questions import Change, Question, answer, put
from skillsmith.rules.text import destructive
from skillsmith.secrets import redact
from skillsmith.snapshot import LEDGER

MAX_RULE = 500


def form_faults(words: str) -> list[Finding]:
    """What is wrong with the form of a rule."""
    if 0 < len(words) <= MAX_RULE:
        return []
    hint = f"say it in one line of at most {MAX_RULE} characters"
    message = f"the rule has {len(words):,} characters" if words else "the rule is empty"
    return [Finding("usage/rule", message, hint=hint)]


def questions_about(rules: Iterable[Rule], skill: str) -> list[Finding]:
    """A rule is an instruction, so the owner is asked about a destructive command that it orders."""
    message, hint = "this rule tells agents to run a destructive command", "leave the command out"
    changes = (Change(LEDGER, new=rule.words) for rule in rules if destructive.commands(rule.words))
    return put((Question("ask/power", message, hint=hint, changes=(change,)) for change in changes), skill)


def check(
    rows: Iterable[Row], ledger: Ledger, skill: str, accepted: Collection[str]
) -> tuple[list[Row], list[Finding]]:
    """The rows with their secrets masked, and their faults. What `ledger` has already is let through."""
    known = {fold.name(row.value): row.value for row in ledger.folded}
    masked = [_masked(row, known.get(fold.name(row))) for row in rows]
    fresh = [
        row for row in masked if isinstance(row, Rule) and not row.archived and fold.name(row) not in known
    ]
    faults = [fault for rule in fresh for fault in form_faults(rule.words)]
    return masked, faults or answer(questions_about(fresh, skill), accepted)[0]


def _masked(row: Row, known: Row | None) -> Row:
    """The row with its secrets masked.

    A cell that the ledger has already is left, so that it still matches.
    """
    changed: dict[str, Any] = {
        cell: redact(getattr(row, cell))
        for cell in ("text", "evidence", "action", "trigger", "result")
        if hasattr(row, cell) and getattr(row, cell) != getattr(known, cell, None)
    }
    if isinstance(row, Observation):
        old = known.marks if isinstance(known, Observation) else ()
        changed["marks"] = tuple(m if m in old else replace(m, note=redact(m.note)) for m in row.marks)
    return replace(row, **changed)
