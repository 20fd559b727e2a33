from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from skillsmith.cli.approval import Accept, agreed, can_ask
from skillsmith.cli.options import (
    Json,
    Lang,
    Skills,
    finish,
)
from skillsmith.cli.terminal import near, say
from skillsmith.findings import Refused
from skillsmith.loop.new import Created, new
from skillsmith.store.library import Library

EXAMPLE = 'skillsmith new release-notes --description "Draft release notes." --script'


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Lower-case letters, digits and hyphens.")],
    description: Annotated[
        str, typer.Option("--description", "-d", metavar="TEXT", help="What it does, and when to use it.")
    ],
    script: Annotated[
        bool, typer.Option("--script", help="Add a working script, a `run` line and a case.")
    ] = False,
    lang: Lang = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="OTHER",
            help="Start from that skill's draft or files. The copy may have looser lists.",
        ),
    ] = None,
    accept: Accept = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Make a governed skill, and commit it."""
    library = Library(skills)

    def show(result: Created) -> None:
        handle = library.skill_at(result.path).handle
        say(f"Created {near(result.path)} {result.version} (commit {result.commit[:7]}).")
        say(f"Next: skillsmith revise {handle}    (opens a draft to write it in)", bold=True)

    create = partial(new, library, name, description, script=script, language=lang, source=source)
    try:
        result = create(accept=accept or ())
    except Refused as stopped:
        if not (can_ask(as_json) and (keys := agreed(stopped.findings))):
            raise
        result = create(accept=[*(accept or ()), *keys])
    finish(result, as_json, show)
