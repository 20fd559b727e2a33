from __future__ import annotations

from skillsmith.cli.options import (
    Json,
    Name,
    Skills,
    finish,
)
from skillsmith.cli.terminal import near, say, tell
from skillsmith.loop.restore import Restored, restore
from skillsmith.store.library import Library

EXAMPLE = "skillsmith restore workspace-checkup"


def command(name: Name, skills: Skills = None, as_json: Json = False) -> None:
    """Put back the sealed files and any lost rows.

    What they replace becomes the draft. That is how an installer's update gets through the gate.
    """
    library = Library(skills)

    def show(result: Restored) -> None:
        if result.restored:
            tell(f"Restored to {result.version}: {', '.join(result.restored)}")
        else:
            say(
                "Nothing to restore."
                if not result.ok
                else f"{result.skill} is as {result.version} sealed it."
            )
        for path in result.set_aside:
            say(f"An earlier draft or log is kept in {near(path)}")
        if result.draft:
            say(f"The change is now the draft: {near(result.draft)}")
            say(f"Next: skillsmith apply {library.find(name).handle} --planned -m TEXT", bold=True)

    finish(restore(library, name), as_json, show)
