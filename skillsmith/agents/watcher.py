"""Whoever follows an agent's work."""

from __future__ import annotations

from skillsmith.agents.permissions import ToolCall
from skillsmith.agents.protocol_log import ProtocolLog


class Watcher:
    """Is told what an agent does. This one shows and confirms nothing: a front end overrides the methods."""

    def __init__(self, log: ProtocolLog | None = None) -> None:
        self.log = log

    def note(self, text: str) -> None:
        """A step begins, or something was decided."""

    def aside(self, text: str) -> None:
        """The task is over. What the agent says from here on is no part of its output."""
        self.note(text)

    def said(self, text: str) -> None:
        """The next piece of the agent's reply."""

    def used(self, call: ToolCall) -> None:
        """A tool has started."""

    async def confirm(self, question: str, seconds: float) -> bool | None:
        """None if there is nobody to ask. The question is cancelled after `seconds`."""
        return None
