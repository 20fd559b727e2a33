"""The user has spoken, soon after a use. It may be a correction, which only the agent can tell."""

from __future__ import annotations

from skillsmith.hooks.conversation import Conversation
from skillsmith.hooks.stop import HOLD_OPENING
from skillsmith.hooks.use import how_to_learn, recalled
from skillsmith.hosts.host import Event

MAX_NAMED = 4


def reminder(event: Event, loading: list[str]) -> str:
    """`loading` holds the folders of the skills that this very prompt loads."""
    if not event.is_typed or event.text("prompt").startswith(HOLD_OPENING):
        return ""  # Gemini CLI hands a hold back to us as a prompt.
    with Conversation(event) as talk:
        if event.turn and event.turn == talk.state["turn"]:
            return ""
        talk.state["turn"] = event.turn
        talk.catch_up()
        handles = []
        for folder, use in reversed(talk.uses.items()):
            use["is_this_turn"], use["is_watched"] = False, use["prompts_left"] > 0
            if use["is_watched"]:
                use["prompts_left"] -= 1
                handles += [use["handle"]] * (folder not in loading)
        rules = recalled(event, talk) if talk.state["is_compacted"] else ""
    return rules or _line(handles[:MAX_NAMED])


def _line(handles: list[str]) -> str:
    if not handles:
        return ""
    command = how_to_learn("NAME" if handles[1:] else handles[0])
    return f"skillsmith: if this corrects how the skill {' or '.join(handles)} works, record it: {command}."
