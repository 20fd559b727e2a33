"""The SDK's own client, made blocking so that a test reads from top to bottom."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types

from skillsmith.mcp.consent import Consent
from skillsmith.mcp.server import server
from tests.harness import COMMAND, rules

YES = types.ElicitResult(action="accept", content={"confirm": True})
NO = types.ElicitResult(action="decline")
ERAS = ("legacy", "2026-07-28")
"""A question comes in the middle of the call in the first, and ends the call in the second."""


class Person:
    """Answers each question, with an ElicitResult or with what a coroutine function returns."""

    def __init__(self, answer=YES):
        self.answer, self.asked = answer, []

    async def __call__(self, context, params):
        self.asked.append(params.message)
        return await self.answer() if callable(self.answer) else self.answer


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __getattr__(self, method):
        return lambda *args, **options: self.portal.call(
            partial(getattr(self.client, method), *args, **options)
        )

    def call(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert result.is_error and not result.structured_content["ok"], result.content[0].text
        return result.structured_content["findings"]

    def stopped_by(self, tool, /, **arguments):
        return rules(self.refusal(tool, **arguments))


@contextmanager
def connected(target, person=None, era="auto"):
    client = Client(target, mode=era, elicitation_callback=person, cache=None)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def in_process(project, profile="full", confirm="ask", *, person=None, era="auto", seconds=60):
    return connected(server(project.library, profile, Consent(confirm, seconds)), person, era)


def over_stdio(project, *options, person=None, era="auto", cwd=None):
    args = [*COMMAND[1:], "mcp", *map(str, options)]
    target = StdioServerParameters(
        command=COMMAND[0], args=args, env=dict(os.environ), cwd=cwd or project.root
    )
    return connected(target, person, era)


@contextmanager
def listening(project, *options, env=None):
    """A real server on a free port. Gives its URL, and the token that it printed."""
    argv = [*COMMAND, "mcp", "--http", "0", *options]
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(
        argv, cwd=project.root, env=environment, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            said = child.stderr.readline() + child.stderr.readline()
            yield re.search(r"at (\S+)\nAuthorization: Bearer (\S+)", said).groups()
        finally:
            child.terminate()
            assert "Traceback" not in child.communicate()[1]
