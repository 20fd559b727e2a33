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
        return _edit(event)
    if os.environ.get("SKILLSMITH_AGENT_RUN") or event.moment in ("", "shell"):
        return None  # Where skillsmith drives the agent, it records the run itself.
    has_deliveries = event.moment != "use" and places.has_deliveries(event.cwd)
    if has_deliveries:
        from pathlib import Path

        from skillsmith.loop.hooked.inbox import file_waiting

        file_waiting(Path(event.cwd).resolve())
    text = _MOMENTS[event.moment](event)
    return "" if has_deliveries and text is None else text


def _edit(event: Event) -> str | None:
    paths = [os.path.join(event.cwd, os.path.expanduser(path)) for path in event.edited_paths() if path]
    paths += places.ending_in(event.edited_ending(), event)
    if owned := [owner for path in paths for owner in places.owners(path)]:
        from skillsmith.hooks.edit import refusal

        return refusal(event, owned)
    return None


def _start(event: Event) -> str | None:
    if event.is_compacted and _has(event, "state"):
        from skillsmith.hooks.use import after_compaction

        return after_compaction(event)
    if event.is_new and (folders := places.libraries(event.host, event.cwd)):
        from skillsmith.hooks.start import agenda

        return agenda(event, folders)
    return None


def _compacting(event: Event) -> str | None:
    if event.text("trigger") != "auto" and _has(event, "state"):
        from skillsmith.hooks.conversation import Conversation

        with Conversation(event) as talk:
            talk.state["is_compacted"] = True
    return None


def _prompt(event: Event) -> str | None:
    """In Codex a prompt may load skills too."""
    if not _has(event, places.WATCHING):
        return _use(event)
    from skillsmith.hooks.prompt import reminder

    return "\n".join(filter(None, (reminder(event, places.loaded(event)), _use(event))))


def _use(event: Event) -> str | None:
    if folders := places.loaded(event):
        from skillsmith.hooks.use import loaded

        return loaded(event, folders)
    return None


def _stop(event: Event) -> str | None:
    if not event.was_held and _has(event, places.WATCHING):
        from skillsmith.hooks.stop import questions

        return questions(event)
    return None


def _has(event: Event, file: str) -> bool:
    return os.path.exists(f"{places.conversation_folder(event.host, event.conversation)}/{file}")


_MOMENTS = {"start": _start, "compacting": _compacting, "prompt": _prompt, "use": _use, "stop": _stop}
