"""`hooks run HOST`: read one event, and load the loop only if the event concerns a governed skill."""

import json
import os
import sys

from skillsmith.hooks import places
from skillsmith.hosts import HOSTS
from skillsmith.hosts.host import Event


def serve(args: list[str]) -> None:
    """Answer the event on stdin, and end the process. Never with 2, which would block the host."""
    hosts = [arg for arg in args if arg != "--json"]
    if len(hosts) != 1 or hosts[0] not in HOSTS or os.isatty(0):
        sys.exit(
            f"`skillsmith hooks run {'|'.join(HOSTS)}` is for an agent to call, with an event on stdin\n"
            "  hint: set that up with `skillsmith hooks install HOST`"
        )
    try:
        event = HOSTS[hosts[0]].event(json.loads(sys.stdin.buffer.read()))
        reply = _reply(event)
    except Exception as error:  # Whatever goes wrong here is ours, and the agent's work goes on.
        from skillsmith.hooks.context import fault

        print(json.dumps({"systemMessage": fault(error)}))
        sys.exit()
    if reply is None:
        os._exit(0)  # Nothing was written, and taking the interpreter down would cost a sixth of the time.
    if reply:
        print(json.dumps(reply))
    sys.exit()


def _reply(event: Event) -> dict[str, object] | None:
    """What to send the host, if anything. None if the event is dismissed at a glance."""
    if event.moment == "shell" and event.answers_a_question():
        from skillsmith.hooks.accept import confirmation

        return confirmation(event)
    text = answer(event)
    if text is None:
        return None
    reply = {"stop": event.hold, "edit": event.deny}.get(event.moment, event.tell)
    return reply(text) if text else {}


def answer(event: Event) -> str | None:
    """What to tell the agent. None if the event is dismissed at a glance."""
    if event.moment == "edit":
        paths = (os.path.join(event.cwd, os.path.expanduser(path)) for path in event.edited_paths() if path)
        if owned := [owner for path in paths for owner in places.owners(path)]:
            from skillsmith.hooks.edit import refusal

            return refusal(event, owned)
    elif os.environ.get("SKILLSMITH_AGENT_RUN"):
        return None  # skillsmith drives this agent, and records the run itself.
    elif event.moment == "use":
        folders = event.used_folders() or places.named(event.used_names(), event.host, event.cwd)
        skills = (places.governed(os.path.join(event.cwd, folder)) for folder in folders)
        if used := list(dict.fromkeys(filter(None, skills))):
            from skillsmith.hooks.use import handover

            return handover(event, used)
    elif event.moment == "stop" and not event.was_held:
        waiting = f"{places.conversation_folder(event.host, event.conversation)}/waiting"
        if os.path.isdir(waiting) and os.listdir(waiting):
            from skillsmith.hooks.stop import questions

            return questions(event)
    elif event.moment == "start" and event.is_new and (folders := places.libraries(event.host, event.cwd)):
        from skillsmith.hooks.start import agenda

        return agenda(event, folders)
    return None
