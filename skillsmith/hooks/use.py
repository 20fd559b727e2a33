"""An agent has loaded a governed skill: record a run, and hand over what the ledger has learnt."""

from __future__ import annotations

from skillsmith.findings import SkillsmithError, failure
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.rows import PENDING
from skillsmith.hooks import conversation
from skillsmith.hooks.hosts import Event
from skillsmith.hooks.wording import MAX_BYTES, as_typed, bullets, clipped, sentence, size
from skillsmith.loop.run import record_use, refusals
from skillsmith.store import transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

BUSY_SECONDS = 5
"""How long the agent is kept waiting for another command that is writing to the library."""


def handover(event: Event, folders: list[str]) -> str:
    library = Library(cwd=event.cwd)
    skills = [as_typed(library, folder)[0] for folder in folders]
    return clipped("\n\n".join(_about(event, skill, MAX_BYTES // len(skills) - 2) for skill in skills))


def _about(event: Event, skill: Skill, room: int) -> str:
    text = f"skillsmith governs the skill {skill.name}. {_recorded(event, skill)}"
    try:
        baseline = Baseline.required(skill)
        rules = Ledger.of(baseline.logs).lessons
        reasons = refusals(baseline)
    except (SkillsmithError, OSError) as error:
        rules, reasons = [], failure(error).findings
    if reasons:
        text += "\n`skillsmith run` would refuse it, and this use has no safety net. Tell the user first:\n"
        text += bullets(map(sentence, skill.place(reasons)), room // 3, f"`skillsmith audit {skill.handle}`")
    if rules:
        text += "\nFollow its rules, which come from earlier runs:\n"
        text += bullets(rules, room - size(text), f"`skillsmith show {skill.handle}`")
    return text


def _recorded(event: Event, skill: Skill) -> str:
    """Until its run is reflected on, loading a skill again in one conversation is part of that run."""
    try:
        with conversation.joined(event) as talk:
            run = talk.run_of(skill)
            if not any(row.id == run and row.reflection == PENDING for row in Ledger.of(skill.logs()).runs):
                with transaction.locked(skill.home, BUSY_SECONDS):
                    pass  # Recording would wait for minutes.
                run = record_use(skill, event.host, "used in a conversation").id
            talk.used(skill, str(run))
    except (SkillsmithError, OSError) as error:
        return f"This use is not recorded: {failure(error).findings[0].message}."
    return f"This use is run {run}."
