"""An agent has loaded a governed skill: record a run, and hand over what the ledger has learnt."""

from __future__ import annotations

from skillsmith.findings import SkillsmithError, failure
from skillsmith.hooks import conversation
from skillsmith.hooks.context import MAX_BYTES, as_typed, bullets, clipped, sentence, size
from skillsmith.hosts.host import Event
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.ledger.limit import Size
from skillsmith.logs.rows import PENDING
from skillsmith.loop.run import refusals
from skillsmith.loop.use import record_use
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

BUSY_SECONDS = 4
"""How long an event waits for other commands that are writing. After that its rows go to the inbox."""


def handover(event: Event, folders: list[str]) -> str:
    library = Library(cwd=event.cwd)
    skills = [as_typed(library, folder)[0] for folder in folders]
    try:
        with conversation.joined(event) as talk:
            records = [
                _recorded(talk, event.host.name, skill, BUSY_SECONDS / len(skills)) for skill in skills
            ]
    except OSError as error:
        records = [_unrecorded(error)] * len(skills)
    room = MAX_BYTES // len(skills) - 2
    return clipped("\n\n".join(_about(*pair, room) for pair in zip(skills, records, strict=True)))


def _about(skill: Skill, record: str, room: int) -> str:
    text = f"skillsmith governs the skill {skill.name}. {record}"
    try:
        baseline = Baseline.required(skill)
        rules = baseline.ledger.lessons
        reasons = refusals(baseline)
        for warning in skill.place(Size.of_logs(baseline.logs).findings):
            text += f"\nTell the user that {sentence(warning)}."
    except (SkillsmithError, OSError) as error:
        rules, reasons = [], failure(error).findings
    if reasons:
        text += "\n`skillsmith run` would refuse it, and this use has no safety net. Tell the user first:\n"
        text += bullets(map(sentence, skill.place(reasons)), room // 3, f"`skillsmith audit {skill.handle}`")
    if rules:
        text += "\nFollow its rules, which come from earlier runs:\n"
        text += bullets(rules, room - size(text), f"`skillsmith show {skill.handle}`")
    return text


def _recorded(talk: conversation.Conversation, host: str, skill: Skill, seconds: float) -> str:
    """Until its run is reflected on, loading a skill again in one conversation is part of that run."""
    try:
        run = talk.run_of(skill)
        runs = Ledger.of(Baseline(skill).logs).runs if run else []
        if not any(row.id == run and row.reflection == PENDING for row in runs):
            run = record_use(skill, host, "used in a conversation", seconds=seconds).id
        talk.used(skill, str(run))
    except (SkillsmithError, OSError) as error:
        return _unrecorded(error)
    return f"This use is run {run}."


def _unrecorded(error: SkillsmithError | OSError) -> str:
    return f"This use is not recorded: {failure(error).findings[0].message}."
