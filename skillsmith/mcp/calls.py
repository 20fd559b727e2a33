"""One tool call from start to end: check the input, do the work, ask if need be, and reply."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from skillsmith.findings import Finding, Refused, SkillsmithError, failure
from skillsmith.mcp.consent import Consent
from skillsmith.mcp.replies import sendable, tool_result
from skillsmith.mcp.tool import Confirmation, Tool
from skillsmith.result import Result
from skillsmith.store.library import Library

T = TypeVar("T")


class Calls:
    def __init__(
        self,
        library: Library,
        tools: Sequence[type[Tool]],
        consent: Consent,
        withheld: Mapping[str, Finding] | None = None,
    ) -> None:
        """`withheld` has the refusal for each tool that exists but is not served."""
        self._library, self._consent, self._withheld = library, consent, withheld or {}
        self._tools = {tool.tool: tool for tool in tools}
        self._listing = [tool.described() for tool in tools]
        self._writing = anyio.Lock()

    async def list_tools(self, ctx: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listing)

    async def call_tool(
        self, ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        outcome: Result | SkillsmithError | types.InputRequiredResult
        try:
            outcome = await self._outcome(ctx, params)
        except (SkillsmithError, OSError) as error:
            outcome = failure(error)
        if isinstance(outcome, types.InputRequiredResult):
            return outcome
        return await anyio.to_thread.run_sync(tool_result, outcome)

    async def _outcome(
        self, ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> Result | types.InputRequiredResult:
        if params.name in self._withheld:
            raise Refused(self._withheld[params.name])
        if params.name not in self._tools:
            raise MCPError(types.INVALID_PARAMS, sendable(f"there is no tool `{params.name}`"))
        call = self._tools[params.name].given(params.arguments or {})
        if params.request_state:
            return await self._in_turn(call, self._consent.redeem(call, params).act)
        outcome = await self._in_turn(call, lambda: call.perform(self._library))
        if not isinstance(outcome, Confirmation):
            return outcome
        return await self._consent.obtain(ctx, call, outcome) or await self._in_turn(call, outcome.act)

    async def _in_turn(self, call: Tool, work: Callable[[], T]) -> T:
        """Writers go one at a time, in the order they came. Nobody waits for a person's answer."""
        async with nullcontext() if call.effect == "reads" else self._writing:
            return await anyio.to_thread.run_sync(work)
