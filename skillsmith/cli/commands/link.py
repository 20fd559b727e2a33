from __future__ import annotations

from typing import Annotated

import typer

from skillsmith.cli.options import (
    Json,
    Names,
    Skills,
    finish,
    usage,
)
from skillsmith.cli.terminal import near, say
from skillsmith.loop.link import link
from skillsmith.store.library import Library

EXAMPLE = "skillsmith link workspace-checkup --user"


def command(
    names: Names = None,
    every: Annotated[bool, typer.Option("--all", help="Every skill in the library.")] = False,
    user: Annotated[bool, typer.Option("--user", help="For all your projects, not only this one.")] = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Make skills visible to agents.

    Puts links in .agents/skills and .claude/skills, so that there is no copy to drift.
    """
    if bool(names) == every:
        raise usage("say which skills to link", "give their names, or else --all")
    result = link(Library(skills), names or (), user=user)
    finish(
        result,
        as_json,
        lambda linked: say(
            "\n".join(f"Linked {near(path)}" for path in linked.links) or "There is no skill to link."
        ),
    )
