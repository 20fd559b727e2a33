from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from skillsmith.cli import render
from skillsmith.cli.approval import Accept, asking
from skillsmith.cli.options import Json, Name, Skills, finish
from skillsmith.loop.learn import learn
from skillsmith.store.library import Library

EXAMPLE = """\
skillsmith learn open-pr "Open pull requests against develop, not main." \\
  --said "No, we target develop\""""


def command(
    name: Name,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to do from now on, in one line.")],
    said: Annotated[str, typer.Option("--said", metavar="TEXT", help="The user's own words.")] = "",
    here: Annotated[bool, typer.Option("--here", help="It holds in this project only.")] = False,
    replaces: Annotated[
        str | None,
        typer.Option("--replaces", metavar="RULE", help="Retire this rule: some of its words, or its ID."),
    ] = None,
    same_as: Annotated[
        str | None, typer.Option("--same-as", metavar="ID", help="A correction that had to be given again.")
    ] = None,
    accept: Accept = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Record a correction as a rule, in force from the next use."""
    record = partial(
        learn, Library(skills), name, text, said=said, here=here, replaces=replaces, same_as=same_as
    )
    finish(asking(record, accept, as_json), as_json, render.learnt)
