"""An agent is about to write inside a governed skill: send it to the draft."""

from __future__ import annotations

from skillsmith.hooks.context import clipped
from skillsmith.hosts.host import Event
from skillsmith.snapshot import CHANGELOG
from skillsmith.store.library import Library
from skillsmith.survey.guarded import Guarded, first_guarded


def refusal(event: Event, owned: list[tuple[str, str]]) -> str:
    """Why the edit is denied, or nothing. `owned` holds a skill's folder and a path in it, for each file."""
    library = Library(cwd=event.cwd)
    by_skill = {folder: [path for owner, path in owned if owner == folder] for folder in dict(owned)}
    guarded = (first_guarded(library, folder, paths) for folder, paths in by_skill.items())
    return clipped("\n\n".join(_reason(file) for file in guarded if file))


def _reason(file: Guarded) -> str:
    name = file.handle
    if file.path == CHANGELOG:
        return f"The changelog of {file.skill} is written by `skillsmith apply {name} -m TEXT` alone."
    opening = (
        "A draft is open, so" if file.has_draft else f"Run `skillsmith revise {name}` to open a draft, and"
    )
    return (
        f"{file.skill} is a governed skill, so its files change only through skillsmith's gate.\n"
        f"1. {opening} make this edit there: {file.in_draft}\n"
        f"2. Run `skillsmith test {name}`.\n"
        f"3. Run `skillsmith apply {name} -m TEXT --dry-run`, with `--for ID` for an observation that is "
        "due, or `--planned` for a change that the user asked for. When the user agrees to the diff, "
        "run it with `--yes` instead.\n"
        "To note a fault and leave the skill as it is: "
        f"`skillsmith observe {name} TEXT --category C --evidence TEXT`."
    )
