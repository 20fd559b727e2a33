from __future__ import annotations

from typing import Annotated

import typer

from skillsmith.cli import render
from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
    usage,
)
from skillsmith.loop.review import Verdict, review
from skillsmith.store.library import Library

EXAMPLE = 'skillsmith review workspace-checkup O003 --holds --note "still flagged today"'


def command(
    name: Name,
    id: Annotated[str, typer.Argument(metavar="ID", help="An observation, such as O003 or o3.")],
    holds: Annotated[bool, typer.Option("--holds", help="The fault is still there, so it is due.")] = False,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="A revision has cured it, be that a planned one.")
    ] = False,
    drop: Annotated[bool, typer.Option("--drop", help="It does not matter; archive it.")] = False,
    extend: Annotated[
        str | None, typer.Option("--extend", metavar="DATE", help="Look again by this day.")
    ] = None,
    same_as: Annotated[
        str | None, typer.Option("--same-as", metavar="ID", help="It repeats that one. Takes no note.")
    ] = None,
    note: Annotated[str, typer.Option("--note", metavar="TEXT", help="What you saw.")] = "",
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Settle an observation's review."""
    given: dict[Verdict, object] = {
        "holds": holds,
        "fixed": fixed,
        "drop": drop,
        "extend": extend,
        "same-as": same_as,
    }
    verdicts = [verdict for verdict, value in given.items() if value]
    if len(verdicts) != 1:
        raise usage(
            "a review has one verdict", "give one of --holds, --fixed, --drop, --extend and --same-as"
        )
    if same_as and note:
        raise usage("--same-as takes no note, and this one would be lost", "leave out --note")
    result = review(Library(skills), name, id, verdicts[0], same_as or note, until=extend)
    finish(result, as_json, lambda reviewed: render.observations([reviewed.observation]))
