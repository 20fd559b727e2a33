"""Asking the person. Anything but a clear yes, in time, is a no."""

from __future__ import annotations

import secrets
import time
from dataclasses import replace
from typing import Any, Literal

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from skillsmith.findings import Finding, Refused
from skillsmith.frozen import Frozen
from skillsmith.mcp.replies import sendable
from skillsmith.mcp.tool import Confirmation, Tool
from skillsmith.patterns import printable

Mode = Literal["ask", "accept", "reject"]

ANSWER_SECONDS = 300.0
MAX_CHARACTERS = 100_000
MAX_WAITING = 32

_KEY = "confirm"
# A field that must be ticked: some clients accept a form that has none without showing it.
_FORM = {
    "type": "object",
    "properties": {_KEY: {"type": "boolean", "title": "Go ahead"}},
    "required": [_KEY],
}


class _Waiting(Frozen):
    call: Tool
    confirmation: Confirmation
    deadline: float


class Consent:
    """Gets the person's yes to a Confirmation.

    Up to protocol 2025-11-25 we ask in the middle of the call. After that the call ends with the request, and
    the client repeats it with the answer. The Confirmation waits here meanwhile, so that a yes applies only
    to what was shown.
    """

    def __init__(self, mode: Mode = "ask", seconds: float = ANSWER_SECONDS) -> None:
        self.mode, self.seconds = mode, seconds
        self._waiting: dict[str, _Waiting] = {}

    async def obtain(
        self, ctx: ServerRequestContext[Any], call: Tool, confirmation: Confirmation
    ) -> types.InputRequiredResult | None:
        """None for a yes, or the result that carries the question to the client. A no raises Refused."""
        if self.mode == "accept" and confirmation.routine and not confirmation.asks:
            return None
        if self.mode == "reject":
            raise _no("confirm/rejected", "this server was started with --confirm reject", confirmation)
        if not _can_ask(ctx):
            raise _no(
                "confirm/cannot-ask", "this needs the person's yes, and this client cannot ask", confirmation
            )
        if len(confirmation.text) > MAX_CHARACTERS:
            message = f"there is too much to show in a dialog, which takes {MAX_CHARACTERS:,} characters"
            raise _no("confirm/too-long", message, confirmation)
        form = types.ElicitRequestFormParams(message=_legible(confirmation.text), requested_schema=_FORM)
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            requests: types.InputRequests = {_KEY: types.ElicitRequest(params=form)}
            return types.InputRequiredResult(
                input_requests=requests, request_state=self._hold(call, confirmation)
            )
        try:
            with anyio.fail_after(self.seconds):
                answer = await ctx.session.elicit_form(form.message, _FORM, ctx.request_id)
        except (TimeoutError, MCPError, ValidationError):
            answer = None
        _require_yes(answer, confirmation)
        return None

    def redeem(self, call: Tool, params: types.CallToolRequestParams) -> Confirmation:
        """The Confirmation that a repeated call says yes to. Each can be answered once."""
        waiting = self._waiting.pop(params.request_state or "", None)
        if waiting is None or waiting.call != call:
            message = "this answer belongs to no open question, so nothing was done"
            raise Refused(Finding("confirm/unanswered", message, hint=f"call `{call.tool}` afresh"))
        in_time = time.monotonic() < waiting.deadline
        _require_yes((params.input_responses or {}).get(_KEY) if in_time else None, waiting.confirmation)
        return waiting.confirmation

    def _hold(self, call: Tool, confirmation: Confirmation) -> str:
        if len(self._waiting) >= MAX_WAITING:
            del self._waiting[next(iter(self._waiting))]
        state = secrets.token_urlsafe()
        self._waiting[state] = _Waiting(call, confirmation, time.monotonic() + self.seconds)
        return state


def _can_ask(ctx: ServerRequestContext[Any]) -> bool:
    """Whether the client shows forms. One that names no kind of elicitation does."""
    capabilities = ctx.session.client_capabilities
    kinds = capabilities.elicitation if capabilities else None
    return kinds is not None and (kinds.form is not None or kinds.url is None)


def _legible(text: str) -> str:
    """Control codes are spelt out, so that no line of a diff can hide another."""
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in sendable(text).split("\n"))


def _require_yes(answer: object, confirmation: Confirmation) -> None:
    if not isinstance(answer, types.ElicitResult) or answer.action == "cancel":
        raise _no("confirm/unanswered", "the question got no answer", confirmation)
    ticked = (answer.content or {}).get(_KEY)
    if answer.action == "accept" and ticked is None:
        raise _no("confirm/unanswered", f"the form came back without its box `{_KEY}` ticked", confirmation)
    if answer.action != "accept" or ticked is not True:
        hint = "ask them what they want instead; do not try another way"
        raise Refused(Finding("confirm/declined", "the person said no, so nothing was done", hint=hint))


def _no(rule: str, reason: str, confirmation: Confirmation) -> Refused:
    hint = f"leave it to the person, who can run `{confirmation.command}`"
    unasked = (replace(finding, hint=hint) for finding in confirmation.asks)
    return Refused(Finding(rule, f"{reason}, so nothing was done", hint=hint), *unasked)
