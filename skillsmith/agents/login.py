"""Log an agent in with the API key in its environment, which some use only when they are told to."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import acp
from acp import schema
from acp.client import ClientSideConnection

from skillsmith.agents.presets import Agent

T = TypeVar("T")

LOGOUT_SECONDS = 2.0

_AUTHENTICATION_REQUIRED = -32000


class Login:
    """An agent stores a login in place of the one it had. So we make one only on demand, and undo it."""

    def __init__(
        self, agent: Agent, connection: ClientSideConnection, hello: schema.InitializeResponse
    ) -> None:
        self._connection = connection
        self._method = _method_for_key(agent, hello)
        auth = hello.agent_capabilities and hello.agent_capabilities.auth
        self._can_log_out = bool(auth and auth.logout is not None)
        self._is_ours = False

    async def around(self, request: Callable[[], Awaitable[T]]) -> T:
        """Make the request. If the agent wants a login first, log in and make it once more."""
        try:
            return await request()
        except acp.RequestError as error:
            if error.code != _AUTHENTICATION_REQUIRED or self._method is None:
                raise
        await self._connection.authenticate(self._method)
        self._is_ours = True
        return await request()

    async def undo(self) -> None:
        """Otherwise the key would stay on the disk, and be used even after the variable has changed."""
        if self._is_ours and self._can_log_out:
            with suppress(acp.RequestError, ValueError, ConnectionError, TimeoutError):
                await asyncio.wait_for(self._connection.logout(), LOGOUT_SECONDS)


def _method_for_key(agent: Agent, hello: schema.InitializeResponse) -> str | None:
    """`api-key`, or one named after a key that is set. Any other may open a browser and wait for a person."""
    keys = [name for name, value in agent.environment().items() if value and name.endswith("API_KEY")]
    if not keys or not agent.preset.logs_in_by_key:
        return None
    offered = (one.id for one in hello.auth_methods or ())
    return next((one for one in offered if re.sub(r"\W", "_", one).upper() in ("API_KEY", *keys)), None)
