"""Runs that somebody else made, such as an agent that loaded the skill."""

from __future__ import annotations

from skillsmith.loop import rows
from skillsmith.store import ledgers
from skillsmith.store.skill import Skill


def record_use(skill: Skill, trigger: str, result: str, *, seconds: float | None = None) -> rows.ShownRun:
    """`seconds` is how long the caller can wait for the lock."""
    with ledgers.editing(skill, seconds) as edit:
        row = rows.new_run(edit, trigger, result)
        edit.put(row)
        edit.subject = f"record {row.id}"
    return rows.shown_run(row)
