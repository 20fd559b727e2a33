"""The hook events that come all the time, for a project with the governed skill `counter`."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.measure import Timing, ours

TARGETS = {
    "an edit that concerns no skill": 2,
    "a prompt that concerns no skill": 2,
    "a stop that concerns no skill": 2,
    "a use": 4,
    "a stop that is not held": 4,
    "a reminder": 4,
}
"""In times `python -c pass`."""

_OUTPUT = {
    "type": "tool_result",
    "tool_use_id": "1",
    "is_error": False,
    "content": "a line of output\n" * 300,
}
_TURN = (json.dumps({"type": "user", "message": {"content": [_OUTPUT]}}) + "\n") * 20
"""About 100 KB. The transcript grows by this much before each event."""


def runners(root: Path) -> dict[str, Callable[[], Timing]]:
    """To be run in turn, again and again. Each round is one use of the skill in one long conversation."""
    transcript = root.parent / "transcript.jsonl"

    def send(session: str, name: str, **fields: object) -> Timing:
        with transcript.open("a") as file:
            file.write(_TURN)
        event = {"session_id": session, "cwd": str(root), "transcript_path": str(transcript), **fields}
        return ours(root, "hooks", "run", "claude", stdin=json.dumps({"hook_event_name": name, **event}))

    edit, skill = {"file_path": f"{root}/src/a.py"}, {"skill": "counter"}
    events = (
        partial(send, "other", "PreToolUse", tool_name="Write", tool_input=edit),
        partial(send, "other", "UserPromptSubmit", prompt="Go on."),
        partial(send, "other", "Stop"),
        partial(send, "ours", "PostToolUse", tool_name="Skill", tool_input=skill),
        partial(send, "ours", "Stop"),  # One in ten is held, which does not move the median.
        partial(send, "ours", "UserPromptSubmit", prompt="Go on."),
    )
    return dict(zip(TARGETS, events, strict=True))
