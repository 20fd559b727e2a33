"""The tools, and which profile has which. Each profile adds to the one before it."""

from __future__ import annotations

from typing import Literal

from skillsmith.findings import Finding
from skillsmith.mcp.tool import Tool
from skillsmith.mcp.tools.drafts import (
    DraftEdit,
    DraftList,
    DraftRead,
    DraftRemove,
    DraftWrite,
    New,
    Revise,
    Test,
)
from skillsmith.mcp.tools.ledger import Learn, Observe, Reflect, Review, Rule
from skillsmith.mcp.tools.live import Apply, Rollback, Run
from skillsmith.mcp.tools.looking import Audit, Check, List, Show

Profile = Literal["inspect", "develop", "full"]

_INSPECT: tuple[type[Tool], ...] = (List, Show, Check, Audit)
_DRAFT: tuple[type[Tool], ...] = (DraftList, DraftRead, DraftEdit, DraftWrite, DraftRemove)
_DEVELOP: tuple[type[Tool], ...] = (
    *_INSPECT,
    New,
    Learn,
    Reflect,
    Observe,
    Review,
    Rule,
    Revise,
    *_DRAFT,
    Test,
)
PROFILES: dict[Profile, tuple[type[Tool], ...]] = {
    "inspect": _INSPECT,
    "develop": _DEVELOP,
    "full": (*_DEVELOP, Run, Apply, Rollback),
}


def withheld(profile: Profile) -> dict[str, Finding]:
    """The refusal for each tool that only a larger profile has."""
    return {
        tool.tool: Finding(
            "mcp/profile",
            f"the `{profile}` profile has no `{tool.tool}`",
            hint=f"leave it to the person, who can also start the server with `--profile {larger}`",
        )
        for larger, tools in reversed(PROFILES.items())
        for tool in tools
        if tool not in PROFILES[profile]
    }
