from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from skillsmith.cli.approval import Accept, asking
from skillsmith.cli.options import (
    Json,
    Lang,
    Skills,
    finish,
    usage,
)
from skillsmith.cli.terminal import near, say
from skillsmith.loop.apply import commit
from skillsmith.loop.new import Created, new
from skillsmith.loop.rename import propose_successor
from skillsmith.store.library import Library

EXAMPLE = 'skillsmith new release-notes --description "Draft release notes." --script'


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Lower-case letters, digits and hyphens.")],
    description: Annotated[
        str | None,
        typer.Option("--description", "-d", metavar="TEXT", help="What it does, and when to use it."),
    ] = None,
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
    replace: Annotated[
        bool, typer.Option("--replace", help="With --from: take its place, with its logs, lessons and links.")
    ] = False,
    accept: Accept = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Make a governed skill, and commit it."""
    library = Library(skills)

    def show(result: Created) -> None:
        handle = library.skill_at(result.path).handle
        say(f"Created {near(result.path)} {result.version} (commit {result.commit[:7]}).")
        for link in result.links:
            say(f"Linked it into {near(link.parent)}.")
        if not replace:
            say(f"Next: skillsmith revise {handle}    (opens a draft to write it in)", bold=True)

    def succeed(accept: Sequence[str]) -> Created:
        done = commit(propose_successor(library, name, source or "", description, accept=accept))
        path = done.basis.skill.folder.with_name(name)
        return Created(
            skill=name, path=path, version=done.version, commit=done.commit or "", findings=done.findings
        )

    if replace and (script or not source):
        raise usage(
            "--replace goes with --from, and not with --script", "name the skill to replace with --from"
        )
    if description is None and not source:
        raise usage(
            "the skill has no description", "say what it does, and when to use it, with --description TEXT"
        )
    create = partial(new, library, name, description, script=script, language=lang, source=source)
    finish(asking(succeed if replace else create, accept, as_json), as_json, show)
