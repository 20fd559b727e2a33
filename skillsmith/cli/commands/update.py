from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from skillsmith.cli.commands.restore import show_draft
from skillsmith.cli.options import Json, Name, Skills, finish
from skillsmith.cli.terminal import near, say, tell
from skillsmith.loop.update import Updated, update
from skillsmith.store.library import Library

EXAMPLE = "skillsmith update pdf --from ../their-skills"


def command(
    name: Name,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="The author's new version, or a checkout that holds it."),
    ] = None,
    base: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The author's version that yours was made from, if not the last taken."
        ),
    ] = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Merge the author's new version with yours, into a draft.

    Without --from, it takes what an installer has just written over the skill or its links, and puts yours
    back. Your version stays in force until you apply the draft. It exits 1 if the draft has conflicts.
    """

    def show(result: Updated) -> None:
        if result.restored:
            tell(f"Wrote {', '.join(result.restored)}; {result.version} is in force.")
        for link in result.links:
            tell(f"{near(link.parent)}/{link.name} leads to {result.skill} again.")
        if result.draft is None:
            say(f"{result.skill} {result.version} has all of the author's changes already.")
        show_draft(result)

    finish(update(Library(skills), name, source=source, base=base), as_json, show)
