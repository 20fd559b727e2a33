"""Runs that somebody else made, such as an agent that loaded the skill."""

from __future__ import annotations

from skillsmith.store import new_rows
from skillsmith.store.opening import editing
from skillsmith.store.skill import Skill
from skillsmith.survey import views


def record_use(skill: Skill, trigger: str, result: str, *, seconds: float | None = None) -> views.ShownRun:
    """`seconds` is how long the caller can wait for the lock."""
    with editing(skill, seconds) as edit:
        row = new_rows.new_run(edit, trigger, result)
        edit.put(row)
        edit.subject = f"record {row.id}"
    return views.shown_run(row)
