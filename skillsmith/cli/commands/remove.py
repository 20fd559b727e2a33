from __future__ import annotations

from functools import partial

from skillsmith.cli.options import Json, Name, Skills, Yes
from skillsmith.cli.parting import part
from skillsmith.loop.removal import remove
from skillsmith.store.library import Library

EXAMPLE = "skillsmith remove workspace-checkup"


def command(name: Name, yes: Yes = False, skills: Skills = None, as_json: Json = False) -> None:
    """Take a skill and its links out of the library.

    Git keeps its past, and its name keeps its lists.
    """
    act = partial(remove, Library(skills), name)
    part(act, "Remove {}?", "To bring it back: skillsmith restore {}", yes=yes, as_json=as_json)
