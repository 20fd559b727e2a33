from __future__ import annotations

from skillsmith.cli.options import (
    Json,
    finish,
)
from skillsmith.cli.story import play

EXAMPLE = "skillsmith demo"


def command(as_json: Json = False) -> None:
    """Watch the whole loop in a scratch folder."""
    finish(play(aloud=not as_json), as_json, lambda _: None)
