"""The four questions for a stop that is held, with the friction that led to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skillsmith.findings import SkillsmithError
from skillsmith.hooks.context import MAX_BYTES, clipped, size
from skillsmith.hooks.use import how_to_learn
from skillsmith.hosts.host import Event
from skillsmith.hosts.transcripts import Friction, recent
from skillsmith.hosts.transcripts.conversation import FAILED, INTERRUPTED, REJECTED
from skillsmith.logs.rows import PENDING
from skillsmith.loop.hooked.handover import is_ready
from skillsmith.secrets import redact
from skillsmith.store.library import Library
from skillsmith.survey.briefing import Briefing, brief

if TYPE_CHECKING:
    from skillsmith.hooks.conversation import Conversation, Use

MAX_QUOTE_BYTES = 400
_WHAT_HAPPENED = {
    REJECTED: "The user rejected a tool call",
    INTERRUPTED: "The user interrupted you",
    FAILED: "A command of the skill's own failed",
}


def requests(event: Event, talk: Conversation, owing: dict[str, Use]) -> str:
    library = Library(cwd=event.cwd)
    asked: list[tuple[Briefing, str]] = []
    for folder, use in owing.items():
        if not is_ready(library, folder):
            continue  # Ask at the next stop.
        quotes = _quotes(event, use)
        is_due, use["is_due"], use["friction"] = use["is_due"], False, []
        try:
            briefing = brief(library, library.as_typed(folder)[1], runs=[use["id"]])
        except SkillsmithError:
            continue  # The skill is gone.
        is_owed = quotes or (is_due and briefing.runs[-1].reflection == PENDING)
        if is_owed and (use["reflect"] != "daily" or talk.is_first_today(folder)):
            use["was_held"] = True
            asked.append((briefing, quotes))
    return clipped("\n\n".join(_fitted(*one, MAX_BYTES // len(asked) - 2) for one in asked))


def _quotes(event: Event, use: Use) -> str:
    if not use["friction"]:
        return ""
    found = recent(event.host.name, event.transcript, use["friction_from"]).frictions
    lines = [_quote(one) for one in found if one.key in use["friction"]]
    if not lines:
        return ""
    advice = f"If the user corrected how the skill works, record that first: {how_to_learn(use['handle'])}."
    return "\n".join([advice, "Since it was loaded:", *lines])


def _quote(friction: Friction) -> str:
    call, said = (
        clipped(" ".join(redact(t).split()), MAX_QUOTE_BYTES) for t in (friction.call, friction.said)
    )
    return (
        f"- {_WHAT_HAPPENED[friction.kind]}"
        + f": {call}" * bool(call)
        + f'. They said: "{said}"' * bool(said)
    )


def _fitted(briefing: Briefing, quotes: str, room: int) -> str:
    """The request, cut to `room`. Only the evidence is cut, so the questions and the command stay whole."""
    evidence = briefing.context()
    rest = size(briefing.prompt) - size(evidence)
    shown = "\n\n".join(filter(None, (quotes, redact(evidence))))
    return briefing.prompt.replace(evidence, clipped(shown, room - rest), 1)
