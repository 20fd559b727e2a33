"""The arguments and options that commands share, and how every command ends."""

from __future__ import annotations

import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn, TypeVar

import typer

from skillsmith.cli import terminal
from skillsmith.findings import Finding, SkillsmithError, Unusable
from skillsmith.result import Result
from skillsmith.store.library import Library

R = TypeVar("R", bound=Result)


def _complete_name(ctx: typer.Context, incomplete: str) -> list[str]:
    """Skills that share a name are offered by their paths too."""
    try:
        library = Library(ctx.params.get("skills"), user=bool(ctx.params.get("users_own")))
        skills = library.select().skills
    except (SkillsmithError, OSError):
        return []
    names = Counter(skill.name for skill in skills)
    paths = (library.shown(skill.folder) for skill in skills if names[skill.name] > 1)
    return [word for word in (*names, *paths) if word.startswith(incomplete)]


def _or_before_the_command(ctx: typer.Context, param: typer.CallbackParam, value: Any) -> Any:
    return value or ctx.find_root().params.get(param.name or "", value)


Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A skill's name or path.", autocompletion=_complete_name)
]
OptionalName = Annotated[
    str | None,
    typer.Argument(metavar="[NAME]", help="A skill's name or path.", autocompletion=_complete_name),
]
Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME]...", help="Skills, or folders of skills.", autocompletion=_complete_name),
]
Skills = Annotated[
    Path | None,
    typer.Option(
        "--skills",
        metavar="DIR",
        help="Only the skills in this folder.",
        callback=_or_before_the_command,
    ),
]
UsersOwn = Annotated[bool, typer.Option("--user", help="Your own skills, instead of the project's.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.", callback=_or_before_the_command)]
Lang = Annotated[Literal["en", "zh"] | None, typer.Option("--lang", help="The templates' language.")]
Message = Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="What changed, and why.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask. Needed without a terminal.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Go through the gate and show the diff, but stop there.")
]
MoreIds = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")]
"""Lets an option take several IDs in a row, as in `--for O001 O002`."""


def ids(option: str, given: Iterable[str] | None, more: Iterable[str] | None) -> list[str]:
    if more and not given:
        raise usage(f"unexpected argument: {' '.join(more)}", f"IDs follow {option}; put quotes around text")
    return re.findall(r"[^\s,]+", " ".join([*(given or ()), *(more or ())]))


def day(text: str) -> datetime.date:
    from skillsmith.formats import dates

    try:
        return dates.parse(text)
    except ValueError as error:
        raise Unusable(Finding("usage/date", str(error), hint="write it as YYYY-MM-DD")) from None


def usage(message: str, hint: str) -> Unusable:
    return Unusable(Finding("usage/options", message, hint=hint))


def finish(result: R, as_json: bool, render: Callable[[R], None]) -> NoReturn:
    """Print a result and its findings, and exit with 1 if it is not ok."""
    if as_json:
        terminal.print_json(result.to_json())
    else:
        render(result)
        terminal.print_findings(result.findings, err=True)
    raise typer.Exit(0 if result.ok else 1)
