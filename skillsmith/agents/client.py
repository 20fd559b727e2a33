"""Our side of the protocol: hear what the agent says and does, and answer when it asks."""

from __future__ import annotations

import asyncio
import time
from typing import Any

from acp import schema

from skillsmith.agents.modes import Modes
from skillsmith.agents.permissions import Permissions, ToolCall
from skillsmith.agents.tokens import Meter
from skillsmith.agents.watcher import Watcher
from skillsmith.execution.process.streams import Excerpt

CONFIRM_SECONDS = 20.0
KEPT_REPLY = 2**20


class Client:
    """The ACP client. It offers no files and no terminal: agents have their own, and some fail with ours."""

    def __init__(self, permissions: Permissions, meter: Meter, watcher: Watcher) -> None:
        self.permissions = permissions
        self._calls: dict[str, ToolCall] = {}
        self.unasked: list[ToolCall] = []
        """What the agent did without asking, and would not simply have been allowed."""
        self.has_worked = False
        self.modes: Modes | None = None
        """The modes of the open session."""
        self._meter, self._watcher = meter, watcher
        self._one_question = asyncio.Lock()
        self._question: asyncio.Future[bool | None] | None = None
        self._answered_at = 0.0
        self.begin_turn()

    def begin_turn(self) -> None:
        self.reply = Excerpt(KEPT_REPLY)
        self._cancelled = self._mid_line = False

    def cancel_turn(self) -> None:
        """From here on every request is answered with `cancelled`, as the protocol demands."""
        self._cancelled = True
        if self._question:
            self._question.cancel()

    @property
    def held_until(self) -> float:
        """When the agent last waited for the person. That wait does not count towards its time-out."""
        return time.monotonic() if self._question else self._answered_at

    def tools(self, *, denied: bool = False) -> list[ToolCall]:
        """The calls that went ahead, or else those that were denied."""
        return [call for call in self._calls.values() if (call.permitted is False) == denied]

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)) if text:
                self.has_worked, self._mid_line = True, not text.endswith("\n")
                self.reply.add(text.encode(errors="replace"))
                self._meter.saw_text(text)
                self._watcher.said(text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self._meter.saw_text(text)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._follow(self._merged(update), update.status)
            case schema.CurrentModeUpdate() | schema.ConfigOptionUpdate() if self.modes:
                self.modes.saw_update(session_id, update)
            case schema.UsageUpdate(used=used, cumulative_usage=total):
                self._meter.saw_context(used, total.total_tokens if total else None)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        call = self._merged(tool_call)
        offered = {option.kind: option.option_id for option in reversed(options)}
        # Never "always": the agent would stop asking, in this conversation and perhaps in the user's own.
        refusal = await self._refusal(call) if "allow_once" in offered else "it can't be allowed just once"
        call.permitted = refusal is None
        if refusal and not self._cancelled:
            self._watcher.note(f"Denied, as {refusal}: {call}")
        choice = offered.get("reject_once" if refusal else "allow_once")
        if choice is None or self._cancelled:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        chosen = schema.AllowedOutcome(outcome="selected", option_id=choice)
        return schema.RequestPermissionResponse(outcome=chosen)

    async def _refusal(self, call: ToolCall) -> str | None:
        """Why not, or None for a yes."""
        decision = self.permissions.decide(call)
        if decision.answer == "deny":
            return decision.why
        async with self._one_question:
            if self._cancelled or self._meter.over():
                return "its work is being stopped"
            if decision.answer == "allow":
                return None
            where = f" ({', '.join(call.paths)})" if call.paths and decision.why else ""
            question = f"Allow {call}{where}?" + (f" Mind that {decision.why}." if decision.why else "")
            asked = self._question = asyncio.ensure_future(self._watcher.confirm(question, CONFIRM_SECONDS))
            try:
                answered, _ = await asyncio.wait([asked], timeout=CONFIRM_SECONDS)
            finally:
                asked.cancel()
                await asyncio.wait([asked])
                self._question, self._answered_at = None, time.monotonic()
        if not answered or asked.cancelled():
            return f"nobody answered in {CONFIRM_SECONDS:g} seconds"
        return {True: None, False: "you said no", None: "there is no terminal to confirm it"}[asked.result()]

    def _merged(
        self, news: schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
    ) -> ToolCall:
        """Each message about a call holds only what is new, a request for permission too."""
        self.has_worked = True
        call = self._calls.setdefault(news.tool_call_id, ToolCall())
        call.kind, call.title = news.kind or call.kind, news.title or call.title
        call.name = news.name or call.name
        if isinstance(news.raw_input, dict):
            call.input |= news.raw_input
        match news.field_meta, call.input:
            case {"gemini-cli": {"mcp": {"server_name": str(server), "tool_name": str(tool)}}}, _:
                call.mcp = server, tool
            case _, {"server": str(server), "tool": str(tool)} if not call.mcp:  # Codex
                call.mcp = server, tool
        diffs = (part for part in news.content or () if isinstance(part, schema.FileEditToolCallContent))
        paths = [*(place.path for place in news.locations or ()), *(diff.path for diff in diffs)]
        call.paths = list(dict.fromkeys([*call.paths, *paths]))
        return call

    def _follow(self, call: ToolCall, status: str | None) -> None:
        if self._mid_line:  # What it says after a tool starts a line of its own.
            self.reply.add(b"\n")
            self._mid_line = False
        if status is None or status in (call.status, "pending"):
            return
        if call.status == "pending" and call.permitted is not False:
            self._watcher.used(call)
        call.status = status
        if status in ("completed", "failed"):
            self._meter.saw_tool_end()
        if (
            status == "completed"
            and call.permitted is None
            and self.permissions.decide(call).answer != "allow"
        ):
            self.unasked.append(call)
            if self.permissions.place.writable is not None:  # A real run has a finding for it.
                self._watcher.note(f"The agent did not ask first, so only the sandbox limited it: {call}")
