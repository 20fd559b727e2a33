from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from skillsmith.cli.approval import Accept, asking
from skillsmith.cli.options import Json, Name, Skills, finish
from skillsmith.cli.terminal import say
from skillsmith.gate.proposal import Proposal
from skillsmith.loop.rename import rename
from skillsmith.store.library import Library

EXAMPLE = "skillsmith rename workspace-checkup weekly-checkup"


def command(
    name: Name,
    new: Annotated[str, typer.Argument(metavar="NEW", help="Lower-case letters, digits and hyphens.")],
    accept: Accept = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Rename a skill, in its text and its links too."""
    finish(asking(partial(rename, Library(skills), name, new), accept, as_json), as_json, _show)


def _show(done: Proposal) -> None:
    say(f"Committed {(done.commit or '')[:7]}: {done.message} It is now {done.version}.", colour="green")
