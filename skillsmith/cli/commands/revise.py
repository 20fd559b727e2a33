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

    finish(
        revise(library, name, discard=discard),
        as_json,
        lambda result: _show(result, library.find(name).handle),
    )


def _show(result: Revising, handle: str) -> None:
    if result.draft is None:
        aside = result.set_aside
        say(f"The draft is set aside in {near(aside)}" if aside else "There is no draft.")
        return
    say(str(result.draft))
    render.observations([*result.due, *result.foldable], err=True)
    if waiting := result.suggestion:
        say(f"`evolve` left this draft, {waiting.state}. To apply it: {waiting.apply}", err=True)
        return
    ids = [] if result.is_update else [row.id for row in result.due or result.foldable]
    if len(ids) > 1 and not result.due:
        ids = ["ID"]  # Only the one who edits knows which of them.
    why = f"--for {' '.join(ids)}" if ids else "--planned"
    say(f"Edit it there, then: skillsmith apply {handle} {why} -m TEXT", err=True, dim=True)
    if result.is_update and (result.due or result.foldable):
        say("It holds the author's new version, so fix those in a later draft.", err=True, dim=True)
    if ids and not result.due:
        say("For a change that folds in no correction, give --planned instead.", err=True, dim=True)
