"""A conversation begins: say in a few lines what is due."""

from __future__ import annotations

from skillsmith.hooks.context import bullets
from skillsmith.hosts.host import Event
from skillsmith.secrets import redact
from skillsmith.store.library import Library
from skillsmith.survey.pressing import pressing

MAX_LINES = 5
ALL_OF_THEM = "`skillsmith audit`, with --user for the user's own"


def agenda(event: Event, folders: list[str]) -> str:
    skills = pressing(Library(cwd=event.cwd), folders)
    if not skills:
        return ""
    lines = [
        redact(f"{name}: {first}") + f" (and {len(others)} more)" * bool(others)
        for name, (first, *others) in skills[:MAX_LINES]
    ]
    if len(skills) > MAX_LINES:
        lines.append(f"and {len(skills) - MAX_LINES:,} more skills: {ALL_OF_THEM}")
    return (
        f"skillsmith: these skills need attention.\n{bullets(lines, 4_000, ALL_OF_THEM)}\n"
        "Mention it to the user when it bears on their task. `skillsmith audit NAME` gives the next steps."
    )
