"""The server: a profile's tools, the library as resources, and the prompts."""

from __future__ import annotations

from typing import Any

from mcp import types
from mcp.extensions.skills.server import Skills
from mcp.server import apply_extensions
from mcp.server.lowlevel import Server

from skillsmith import __version__
from skillsmith.mcp.calls import Calls
from skillsmith.mcp.consent import Consent
from skillsmith.mcp.prompts import Prompts
from skillsmith.mcp.resources import Resources
from skillsmith.mcp.tools import PROFILES, Profile, withheld
from skillsmith.store.library import Library

_INSTRUCTIONS = """\
skillsmith keeps a ledger for each agent skill, so that skills get better with use and never worse.
A tool's `name` is a skill's, as `list` gives it.
Before you use a skill, read its rules: `show`, or the resource skillsmith://NAME/rules.
{loop}
Results hold findings, each with a hint. Where a hint gives a `skillsmith` command, call the tool of \
that name; if there is none, pass the command on to the person."""

_LOOP = """\
When the person corrects what a skill had you do, call `learn` at once. After a fault or a `run`, `reflect`.
When an observation is due: `revise`, change the draft, add a case, `test`, `apply`.
Never edit a skill's own files."""


def server(library: Library, profile: Profile, consent: Consent) -> Server[Any]:
    develops = profile != "inspect"
    calls = Calls(library, PROFILES[profile], consent, withheld(profile))
    resources, prompts = Resources(library), Prompts(library, offered=develops)
    built: Server[Any] = Server(
        "skillsmith",
        version=__version__,
        instructions=_INSTRUCTIONS.format(loop=_LOOP if develops else "This server only reads."),
        on_list_tools=calls.list_tools,
        on_call_tool=calls.call_tool,
        on_list_resources=resources.list_resources,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=resources.read,
        on_completion=resources.complete,
        on_list_prompts=prompts.list_prompts,
        on_get_prompt=prompts.get_prompt,
    )
    built.add_request_handler("logging/setLevel", types.SetLevelRequestParams, _set_level)
    apply_extensions(built, [Skills(list_skills=resources.list_skills, get_skill=resources.get_skill)])
    return built


async def _set_level(ctx: object, params: types.SetLevelRequestParams) -> types.EmptyResult:
    """Some clients set a level unasked. We send no log messages, which suits any level."""
    return types.EmptyResult()
