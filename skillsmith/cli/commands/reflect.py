from __future__ import annotations

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from skillsmith.cli import render
from skillsmith.cli.approval import Accept, asking, can_ask
from skillsmith.cli.options import (
    Json,
    MoreIds,
    Name,
    Skills,
    finish,
    ids,
    usage,
)
from skillsmith.cli.terminal import say
from skillsmith.cli.unsent import Unsent
from skillsmith.findings import Finding, SkillsmithError, Unusable
from skillsmith.formats.yaml_text import MAX_CHARACTERS
from skillsmith.logs import answers as answer_format
from skillsmith.logs.four_questions import EXAMPLE as ANSWERS
from skillsmith.loop.reflect import Recorded, reflect
from skillsmith.snapshot import decode
from skillsmith.store.library import Library
from skillsmith.survey.briefing import brief

EXAMPLE = f"""\
skillsmith reflect workspace-checkup
skillsmith reflect workspace-checkup --answers - <<'EOF'
{ANSWERS}
EOF"""


def command(
    name: Name,
    more: MoreIds = None,
    run: Annotated[
        list[str] | None, typer.Option("--run", metavar="ID...", help="These runs, not the newest.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="All runs that are not reflected on.")] = False,
    answers: Annotated[
        str | None, typer.Option("--answers", metavar="FILE", help="JSON or YAML; - is standard input.")
    ] = None,
    accept: Accept = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Answer the four questions about a run.

    A terminal asks them one by one. With neither a terminal nor --answers, this prints them for an agent.
    """
    library, runs = Library(skills), ids("--run", run, more)
    if runs and every:
        raise usage("--run does not go with --all", "give one of the two")
    if answers is not None:
        send = partial(reflect, library, name, runs=runs, every=every)
        result = _from_file(
            library, name, answers, lambda given: asking(partial(send, given), accept, as_json)
        )
    elif can_ask(as_json):
        from skillsmith.cli.interview import interview

        result = interview(library, name, runs, every)
    else:
        finish(brief(library, name, runs=runs, every=every), as_json, lambda briefing: say(briefing.prompt))
    finish(result, as_json, lambda recorded: render.recorded(recorded, library.find(name).handle))


def _from_file(
    library: Library, name: str, path: str, send: Callable[[answer_format.Answers], Recorded]
) -> Recorded:
    skill = library.find(name)
    if path != "-":
        with Path(path).open("rb") as file:
            text = _read(file, path)
        return send(answer_format.parse(text, path))
    text = _read(sys.stdin.buffer, "standard input")
    try:
        return send(answer_format.parse(text))
    except SkillsmithError as error:
        with suppress(OSError):  # In a sandbox there may be nowhere to keep them.
            if text.strip():
                unsent = Unsent(skill, "answers.yaml")
                masked = unsent.save(text)
                last = error.findings[-1]
                again = f"your answers are kept: mend them and pass --answers {shlex.quote(str(unsent.path))}"
                error.findings[-1] = replace(last, hint=f"{last.hint}; {again}")
                error.findings += masked
        raise


def _read(file: BinaryIO, name: str) -> str:
    """Stops at the limit, since a pipe may never end. A character takes at most four bytes."""
    data = file.read(4 * MAX_CHARACTERS + 1)
    if len(data) > 4 * MAX_CHARACTERS:
        message = f"answers are limited to {MAX_CHARACTERS:,} characters"
        raise Unusable(Finding("answers/invalid", message, path=name, hint="shorten them"))
    return decode(data, name)
