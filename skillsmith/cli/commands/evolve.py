from __future__ import annotations

from typing import Annotated

import typer

from skillsmith.cli.agent_options import Debug, agent_option
from skillsmith.cli.options import Json, Names, Skills, UsersOwn, finish, usage
from skillsmith.cli.terminal import indented, near, plural, say, tell
from skillsmith.evolving.rounds import Evolved, evolve
from skillsmith.store.library import Library

EXAMPLE = "skillsmith evolve --author claude --reviewer gemini\nskillsmith evolve --list"


def command(
    names: Names = None,
    author: Annotated[str | None, agent_option("--author", "Drafts the change and its case.")] = None,
    reviewer: Annotated[
        str | None, agent_option("--reviewer", "Reads the draft, and says yes or no.")
    ] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="Show the drafts that wait and what is due. Start no agent.")
    ] = False,
    debug: Debug = False,
    skills: Skills = None,
    users_own: UsersOwn = False,
    as_json: Json = False,
) -> None:
    """Have agents draft revisions for what is due.

    Nothing is applied: each draft waits for you, with a proposed message.
    """
    library = Library(skills, user=users_own)
    if only_list:
        finish(evolve(library, names or (), None), as_json, _show)
    if not (author and reviewer):
        hint = "give --author AGENT and --reviewer AGENT, or --list to see the drafts that wait"
        raise usage("evolve needs an author and a reviewer", hint)
    from skillsmith.agents import crew
    from skillsmith.cli.stream import streaming

    with streaming(library.home, debug=debug) as stream:
        result = crew.evolve(library, names or (), author=author, reviewer=reviewer, watcher=stream)
    finish(result, as_json, _show)


def _show(result: Evolved) -> None:
    if not result.drafts and not result.findings:
        say("Nothing is due.")
    for one in result.drafts:
        rounds = plural(one.rounds, "round")
        tell(f"{one.skill}: a draft for {', '.join(one.closes)} is {one.state}, after {rounds}", bold=True)
        say(indented("\n".join(filter(None, [near(one.draft), one.remarks]))))
        for question in one.questions:
            asked = f"{question['path']}: {question['message']} [{question['rule']}, {question['key']}]"
            tell(f"  `apply` will ask you: {asked}", hang="    ", colour="yellow")
        say(f"  {'Next' if one.state == 'ready' else 'Mend or discard it. To apply'}: {one.apply}")
