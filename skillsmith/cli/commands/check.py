from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal

import typer

from skillsmith.cli import terminal
from skillsmith.cli.options import Json, Names, Skills, UsersOwn
from skillsmith.cli.overview import print_check
from skillsmith.cli.terminal import plural, say
from skillsmith.findings import Finding
from skillsmith.questions import Question
from skillsmith.store.library import Library
from skillsmith.survey.check import Checked, check

EXAMPLE = "skillsmith check\nskillsmith check --since origin/main --format github"


def command(
    names: Names = None,
    since: Annotated[
        str | None, typer.Option("--since", metavar="REF", help="Only what is new since that commit.")
    ] = None,
    gate: Annotated[
        bool, typer.Option("--gate", help="With --since: judge unsealed edits by the gate, not as faults.")
    ] = False,
    form: Annotated[
        Literal["text", "json", "sarif", "github"],
        typer.Option("--format", help="How to print the findings."),
    ] = "text",
    notes: Annotated[bool, typer.Option("--notes", help="List each note, not a line for each kind.")] = False,
    skills: Skills = None,
    users_own: UsersOwn = False,
    as_json: Json = False,
) -> None:
    """Find spec errors, drift and broken guardrails.

    It writes nothing, runs nothing unless given --gate, and works on any skill, governed or not.
    """
    library = Library(skills, user=users_own)
    result = check(library, names or (), since=since, gate=gate, progress=terminal.progress)
    if as_json or form == "json":
        terminal.print_json(result.to_json())
    elif form == "sarif":
        from skillsmith.reports import sarif

        print(sarif.log(_spelt_out(result.findings), cwd=library.cwd, root=result.root))
    else:
        if form == "github":
            from skillsmith.reports import github

            for line in github.commands(_spelt_out(result.findings), cwd=library.cwd, root=result.root):
                say(line)
        elif notes:
            terminal.print_findings(result.findings)
        else:
            print_check(
                result.findings,
                library.scope(names or ()) + f" --since {shlex.quote(since or '')}" * bool(since),
            )
        say(_summary(result), bold=True)
    raise typer.Exit(0 if result.ok else 1)


def _spelt_out(findings: list[Finding]) -> list[Finding]:
    """A code host shows only a finding's text, so a question's old and new words go into that."""
    return [replace(one, detail=one.listing(5)) if isinstance(one, Question) else one for one in findings]


def _summary(result: Checked) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    found = ", ".join(plural(counts[level], level) for level in ("error", "warning", "note") if counts[level])
    return f"{plural(result.checked, 'skill')} checked: {found or 'nothing found'}."
