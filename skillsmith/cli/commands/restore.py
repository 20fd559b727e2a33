from __future__ import annotations

from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
)
from skillsmith.cli.terminal import near, say, tell
from skillsmith.loop.restore import Restored, restore
from skillsmith.loop.shared.merging import Drafted
from skillsmith.store.library import Library

EXAMPLE = "skillsmith restore workspace-checkup"


def command(name: Name, skills: Skills = None, as_json: Json = False) -> None:
    """Put back the sealed files and any lost rows.

    What they replace becomes the draft. An installer's copy is merged with yours first, as by `update`.
    """

    def show(result: Restored) -> None:
        if result.restored:
            tell(f"Restored to {result.version}: {', '.join(result.restored)}")
        else:
            say(
                "Nothing to restore."
                if not result.ok
                else f"{result.skill} is as {result.version} sealed it."
            )
        for link in result.links:
            say(f"{near(link.parent)}/{link.name} leads to it again.")
        if result.was_removed:
            say("Its removal is in git, so add and commit it again.")
        show_draft(result)

    finish(restore(Library(skills), name), as_json, show)


def show_draft(result: Drafted) -> None:
    for path in result.set_aside:
        say(f"What made way is kept in {near(path)}")
    if result.draft:
        say(f"The change is now the draft: {near(result.draft)}")
        first = "settle the conflicts there, then " if result.conflicts else ""
        say(f"Next: {first}skillsmith apply {result.handle} --planned -m TEXT", bold=True)
