from __future__ import annotations

from typing import Annotated, Literal

import typer

from skillsmith.cli import render
from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
)
from skillsmith.logs.rows import RED_CATEGORIES, YELLOW_CATEGORIES
from skillsmith.loop.reflect import observe
from skillsmith.store.library import Library

EXAMPLE = """\
skillsmith observe workspace-checkup "README.md is flagged" \\
  --category false-positive --evidence "line 7 of the report\""""

_CATEGORIES = f"Red: {', '.join(RED_CATEGORIES)}. Yellow: {', '.join(YELLOW_CATEGORIES)}."


def command(
    name: Name,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What is wrong.")],
    category: Annotated[
        str,
        typer.Option(
            "--category",
            metavar="C",
            help=_CATEGORIES,
            autocompletion=lambda: [*RED_CATEGORIES, *YELLOW_CATEGORIES],
        ),
    ],
    evidence: Annotated[str, typer.Option("--evidence", metavar="TEXT", help="Where it shows.")],
    action: Annotated[str, typer.Option("--action", metavar="TEXT", help="What might be done.")] = "",
    signal: Annotated[
        Literal["red", "yellow"] | None, typer.Option("--signal", help="`red` raises a yellow category.")
    ] = None,
    same_as: Annotated[
        str | None, typer.Option("--same-as", metavar="ID", help="An earlier sighting of this fault.")
    ] = None,
    review_by: Annotated[
        str | None, typer.Option("--review-by", metavar="DATE", help="If not in 30 days.")
    ] = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Record one observation outside a run."""
    library = Library(skills)
    result = observe(
        library,
        name,
        text,
        category=category,
        evidence=evidence,
        action=action,
        signal=signal,
        same_as=same_as,
        review_by=review_by,
    )
    finish(result, as_json, lambda recorded: render.recorded(recorded, library.find(name).handle))
