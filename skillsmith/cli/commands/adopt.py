from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.approval import Accept, agreed, can_ask
from skillsmith.cli.options import Json, Lang, Names, Skills, UsersOwn, usage
from skillsmith.cli.overview import Overview
from skillsmith.cli.terminal import plural, say, tell
from skillsmith.findings import errors
from skillsmith.loop.adopt import Adopted, adopt
from skillsmith.store.library import Library

EXAMPLE = "skillsmith adopt --all\nskillsmith adopt pdf --import .learnings/LEARNINGS.md"
NAMED = 5


def command(
    names: Names = None,
    every: Annotated[bool, typer.Option("--all", help="Every skill in the library.")] = False,
    import_from: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE", help="Take in the open entries of a .learnings file."),
    ] = None,
    lang: Lang = None,
    accept: Accept = None,
    skills: Skills = None,
    users_own: UsersOwn = False,
    as_json: Json = False,
) -> None:
    """Govern existing skills as they are.

    Adds the Self-reflection section and the logs, seals the files, and commits.
    """
    if bool(names) == every:
        raise usage("say which skills to adopt", "give their names, or else --all")
    library = Library(skills, user=users_own)
    take = partial(
        adopt, library, names or (), language=lang, import_from=import_from, progress=terminal.progress
    )
    result = take(accept=accept or ())
    if can_ask(as_json):
        result = _after_asking(result, take)
    if as_json:
        terminal.print_json(result.to_json())
    else:
        _show(result, library.scope(names or ()), imports=import_from is not None)
    raise typer.Exit(0 if result.ok else 1)


def _after_asking(first: Adopted, take: Callable[..., Adopted]) -> Adopted:
    """Ask about each skill that only questions have kept out, and then adopt those that got a yes."""
    by_skill = groupby(errors(first.findings), lambda finding: finding.skill)
    keys = [key for _, findings in by_skill for key in agreed(list(findings))]
    if not keys:
        return first
    given = [
        question.key for question in first.accepted if question.skill not in first.adopted + first.already
    ]
    second = take(accept=[*given, *keys])
    remarks = [finding for finding in first.findings if finding.severity != "error"]
    return replace(
        second,
        adopted=first.adopted + second.adopted,
        already=[name for name in second.already if name not in first.adopted],
        commits=first.commits + second.commits,
        findings=list(dict.fromkeys(remarks + second.findings)),
    )


def _show(result: Adopted, scope: str, *, imports: bool) -> None:
    Overview(scope, err=True).print(finding for finding in result.findings if finding.severity != "error")
    refusals = errors(result.findings)
    terminal.print_findings(refusals, err=True)
    if count := len(result.adopted):
        which = ", ".join(result.adopted) if count <= NAMED else plural(count, "skill")
        tell(f"Adopted {which} (commit {', '.join(commit[:7] for commit in result.commits)}).")
    if result.already:
        say(f"{plural(len(result.already), 'skill')} governed already.")
    if refusals:
        say(f"Some skills are not adopted: see the {plural(len(refusals), 'error')} above.")
    elif imports:
        say(f"Imported {plural(result.imported, 'observation')}.")
    elif not (result.adopted or result.already):
        say("There is no skill to adopt. Make one with: skillsmith new NAME --description TEXT")
    if result.adopted or result.imported:
        say(f"Next: skillsmith audit{scope}", bold=True)
