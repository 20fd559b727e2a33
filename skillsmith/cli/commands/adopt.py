from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.options import (
    Json,
    Lang,
    Names,
    Skills,
    finish,
    usage,
)
from skillsmith.cli.terminal import plural, say, tell
from skillsmith.loop.adopt import Adopted, adopt
from skillsmith.store.library import Library

EXAMPLE = "skillsmith adopt --all\nskillsmith adopt pdf --import .learnings/LEARNINGS.md"


def command(
    names: Names = None,
    every: Annotated[bool, typer.Option("--all", help="Every skill in the library.")] = False,
    import_from: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE", help="Take in the open entries of a .learnings file."),
    ] = None,
    lang: Lang = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Govern existing skills as they are.

    Adds the Self-reflection section and the logs, seals the files, and commits.
    """
    if bool(names) == every:
        raise usage("say which skills to adopt", "give their names, or else --all")
    result = adopt(
        Library(skills), names or (), language=lang, import_from=import_from, progress=terminal.progress
    )
    finish(result, as_json, _show)


def _show(result: Adopted) -> None:
    count = len(result.adopted)
    if count:
        which = ", ".join(result.adopted) if count <= 5 else plural(count, "skill")
        tell(f"Adopted {which} (commit {', '.join(commit[:7] for commit in result.commits)}).")
    if result.already or not count:
        say(f"{plural(len(result.already), 'skill')} governed already.")
    if result.imported:
        say(f"Imported {plural(result.imported, 'observation')}.")
    if count:
        say("Next: skillsmith audit", bold=True)
