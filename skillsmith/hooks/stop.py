"""An agent is about to stop. Most stops pass; one is held where a skill may have something to learn."""

from __future__ import annotations

from skillsmith.hooks.conversation import Conversation
from skillsmith.hosts.host import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillsmith.hooks.conversation import Use

MAX_SKILLS = 4
"""One hold asks about this many. The others wait for the next stop."""
HOLD_OPENING = "skillsmith has questions before you stop."


def questions(event: Event) -> str:
    with Conversation(event) as talk:
        talk.catch_up()
        owing: dict[str, Use] = {}
        for folder, use in talk.uses.items():
            if not _is_running(use, event, talk.state["tasks"]):
                use["is_this_turn"] = False
                use["is_watched"] = use["is_watched"] and use["prompts_left"] > 0
                if (use["is_due"] or use["friction"]) and len(owing) < MAX_SKILLS:
                    owing[folder] = use
        talk.state["tasks"] = [task.id for task in event.background()]
        if not owing:
            return ""
        from skillsmith.hooks.hold import requests

        asked = requests(event, talk, owing)
    return f"{HOLD_OPENING}\n\n{asked}" if asked else ""


def _is_running(use: Use, event: Event, earlier: list[str]) -> bool:
    """Whether a background task may still be this use's work.

    A command that outlasts a turn and does not name the skill is taken for a server.
    """
    return any(
        task.is_agent or task.id not in earlier or use["name"] in task.words for task in event.background()
    )
