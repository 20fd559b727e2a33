from __future__ import annotations

from functools import partial

from skillsmith.cli.options import Json, Name, Skills, Yes
from skillsmith.cli.parting import part
from skillsmith.loop.removal import release
from skillsmith.store.library import Library

EXAMPLE = "skillsmith release workspace-checkup"


def command(name: Name, yes: Yes = False, skills: Skills = None, as_json: Json = False) -> None:
    """Stop governing a skill, and leave it in place.

    It loses the Self-reflection section and its seals. Its logs stay, as plain text.
    """
    act = partial(release, Library(skills), name)
    part(act, "Stop governing {}?", "To govern it again: skillsmith adopt {}", yes=yes, as_json=as_json)
