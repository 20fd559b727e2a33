"""Results and errors as a client gets them, redacted. A skill's files are masked in `survey.served`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import anyio.to_thread
from mcp import MCPError, types

from skillsmith.findings import SkillsmithError, failure
from skillsmith.result import Result, plain
from skillsmith.secrets import each_text, redact

T = TypeVar("T")


def sendable(value: Any) -> Any:
    """JSON without secrets, and without the stray bytes of a file name that is not UTF-8."""
    environ = dict(os.environ)

    @cache
    def text(raw: str) -> str:
        return redact(raw, environ).encode(errors="backslashreplace").decode()

    return each_text(value, text)


def tool_result(outcome: Result | SkillsmithError) -> types.CallToolResult:
    """What `--json` prints. Only a call that was stopped is an error: `check` may well find faults."""
    stopped = isinstance(outcome, SkillsmithError)
    data = (
        outcome.to_json()
        if isinstance(outcome, Result)
        else {"ok": False, "findings": plain(outcome.findings)}
    )
    data = sendable(data)
    text = types.TextContent(text=json.dumps(data, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=data, is_error=stopped)


async def answered(work: Callable[[], T]) -> T:
    """Do blocking work for a request that is no tool call, where a refusal is a protocol error."""
    try:
        return await anyio.to_thread.run_sync(work)
    except (SkillsmithError, OSError) as error:
        findings = sendable(plain(failure(error).findings))
        message = "; ".join(filter(None, (findings[0]["message"], findings[0]["hint"])))
        raise MCPError(types.INVALID_PARAMS, message, {"findings": findings}) from None
