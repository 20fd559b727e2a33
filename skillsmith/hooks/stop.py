"""An agent is about to stop: hold it, once, for the reflections that its conversation owes."""

from __future__ import annotations

from pathlib import Path

from skillsmith.findings import SkillsmithError
from skillsmith.hooks import conversation
from skillsmith.hooks.context import MAX_BYTES, as_typed, clipped, size
from skillsmith.hosts.host import Event
from skillsmith.secrets import redact
from skillsmith.store.library import Library
from skillsmith.store.opening import settle
from skillsmith.survey.briefing import Briefing, brief

MAX_SKILLS = 4
"""One hold asks about this many. The others wait for the next stop."""


def questions(event: Event) -> str:
    library = Library(cwd=event.cwd)
    briefings: list[Briefing] = []
    with conversation.joined(event) as talk:
        for folder in talk.waiting():
            if len(briefings) == MAX_SKILLS:
                break
            try:
                settle(library.skill_at(Path(folder)).home, orphan_seconds=0)
            except SkillsmithError:
                continue  # Git is still at work for a command that was killed. Ask at the next stop.
            talk.stop_waiting(folder)
            try:
                skill, name = as_typed(library, folder)
                briefing = brief(library, name, runs=[talk.run_of(skill) or ""])
            except SkillsmithError:
                continue  # It is reflected on already, or the run or the skill is gone.
            if talk.claim_hold(skill):
                briefings.append(briefing)
    return clipped("\n\n".join(_fitted(one, MAX_BYTES // len(briefings) - 2) for one in briefings))


def _fitted(briefing: Briefing, room: int) -> str:
    """The evidence gives way, so that the questions and the command always arrive whole."""
    evidence = briefing.context()
    rest = size(briefing.prompt) - size(evidence)
    return briefing.prompt.replace(evidence, clipped(redact(evidence), room - rest), 1)
