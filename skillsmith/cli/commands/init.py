from __future__ import annotations

from collections import Counter
from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.approval import Accept, can_ask, require_yes
from skillsmith.cli.options import Json, Skills, UsersOwn, Yes, finish, usage
from skillsmith.cli.overview import Overview
from skillsmith.cli.terminal import near, plural, say, tell
from skillsmith.findings import errors, some_of
from skillsmith.onboarding import Initialised, init
from skillsmith.store.library import Library

EXAMPLE = "skillsmith init"


def command(
    yes: Yes = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    accept: Accept = None,
    skills: Skills = None,
    users_own: UsersOwn = False,
    as_json: Json = False,
) -> None:
    """Set up a project in one step.

    Adopts and links its skills, installs the hooks for git and for your agents, and reads past conversations.
    """
    library = Library(skills, user=users_own)
    if dry_run:
        finish(init(library, dry_run=True), as_json, _plan)
    if not yes and not (plan := init(library, dry_run=True)).changes_nothing:
        if not as_json:
            _plan(plan)
        if not can_ask(as_json):
            raise usage("there is nobody to ask", "add --yes to go ahead")
        require_yes("Go ahead?")
    result = init(library, accept=accept or (), progress=terminal.progress)
    if as_json:
        terminal.print_json(result.to_json())
    else:
        Overview(library.scope(), err=True).print(f for f in result.findings if f.severity != "error")
        terminal.print_findings(errors(result.findings), err=True)
        _done(result)
    raise typer.Exit(0 if result.ok else 1)


def _plan(plan: Initialised) -> None:
    say(
        f"Found {plural(plan.skills, 'skill')}. "
        + ("All is set up." if plan.changes_nothing else "This will:")
    )
    if plan.adopted:
        tell(f"  adopt {some_of(plan.adopted)}: add a section and two logs to each, and commit", hang="    ")
    for folder, count in Counter(path.parent for path in plan.links).items():
        say(f"  link {plural(count, 'skill')} into {near(folder)}")
    for host, path in plan.hooks.items():
        say(f"  install the hooks for {host}" + (f" in {near(path)}" if path else ", in a new repository"))
    if not plan.changes_nothing:
        say("  read past conversations, on this machine only, for what went wrong")


def _done(result: Initialised) -> None:
    deeds = (
        result.adopted and f"adopted {plural(len(result.adopted), 'skill')}",
        result.links and f"made {plural(len(result.links), 'link')}",
        result.hooks and f"installed the hooks for {', '.join(result.hooks)}",
        result.transcripts and f"read {plural(result.transcripts, 'conversation')}",
    )
    done = "; ".join(deed for deed in deeds if isinstance(deed, str))
    tell(f"{done[0].upper()}{done[1:]}." if done else "Nothing needed setting up.", colour="green")
    if result.next:
        say()
        say("Most worth doing:", bold=True)
    for number, step in enumerate(result.next, 1):
        tell(f"{number}. {step.why}", hang="   ")
        say(f"   {step.command}", bold=True)
