from __future__ import annotations

from skillsmith.cli.options import (
    Json,
    Names,
    Skills,
    UsersOwn,
    finish,
)
from skillsmith.cli.terminal import plural, say, tell
from skillsmith.loop.tidy import Tidied, tidy
from skillsmith.snapshot import SHELF
from skillsmith.store.library import Library

EXAMPLE = "skillsmith tidy"


def command(
    names: Names = None, skills: Skills = None, users_own: UsersOwn = False, as_json: Json = False
) -> None:
    """Archive closed rows and old runs.

    A yellow that is not due lapses 30 days after its review date. A red never does.
    The oldest rows of a full ledger go to its shelf.
    """
    finish(tidy(Library(skills, user=users_own), names or ()), as_json, _show)


def _show(result: Tidied) -> None:
    for one in result.skills:
        parts = (
            one.shelved and f"put {plural(one.shelved, 'row')} in {SHELF}",
            one.archived and f"archived {plural(len(one.archived), 'row')}",
            one.counted and f"wrote down the uses of {plural(one.counted, 'version')}",
            one.lapsed and f"lapsed {', '.join(one.lapsed)}",
            one.renamed and f"told apart {', '.join(one.renamed)}",
        )
        tell(f"{one.skill}: {'; '.join(part for part in parts if part)}")
    if not result.skills:
        say("Nothing to tidy.")
