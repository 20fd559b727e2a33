"""An agent is about to answer one of the gate's questions. That is for the person to do."""

import os

from skillsmith.hosts.host import Event

_FOR_THE_PERSON = (
    "With --accept, this command says yes in your name to a question that skillsmith has for a skill's "
    "owner. Allow it only if you have seen that question, and your answer is yes."
)
_FOR_THE_AGENT = (
    "Only the skill's owner may answer skillsmith's questions, and here they cannot be asked to confirm "
    "`--accept`. Show your user the question, and give them the command to run in a terminal of their own. "
    "Do not try another way."
)


def confirmation(event: Event) -> dict[str, object]:
    """Have the host ask its user or, where nobody would be asked, deny the command."""
    asks = event.can_ask and not os.environ.get("SKILLSMITH_AGENT_RUN")
    return event.ask(_FOR_THE_PERSON) if asks else event.deny(_FOR_THE_AGENT)
