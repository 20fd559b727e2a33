from __future__ import annotations

from typing import Annotated

import typer

from skillsmith.cli import render
from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
)
from skillsmith.cli.terminal import near, say
from skillsmith.loop.revise import Revising, revise
from skillsmith.store.library import Library

EXAMPLE = 'cd "$(skillsmith revise workspace-checkup)"'


def command(
    name: Name,
    discard: Annotated[
        bool, typer.Option("--discard", help="Set the draft aside. It is not deleted.")
    ] = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Open a draft of a skill, and print its path."""
    library = Library(skills)

    def show(result: Revising) -> None:
        if result.draft is None:
            say(
                f"The draft is set aside in {near(result.set_aside)}"
                if result.set_aside
                else "There is no draft."
            )
            return
        say(str(result.draft))
        render.observations(result.due, err=True)
        why = f"--for {' '.join(row.id for row in result.due)}" if result.due else "--planned"
        say(
            f"Edit it there, then: skillsmith apply {library.find(name).handle} {why} -m TEXT",
            err=True,
            dim=True,
        )

    finish(revise(library, name, discard=discard), as_json, show)
