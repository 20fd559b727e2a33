from __future__ import annotations

from skillsmith.cli import terminal
from skillsmith.cli.options import (
    Json,
    Skills,
    finish,
)
from skillsmith.cli.terminal import say
from skillsmith.loop.show import Listed, Summary, list_skills
from skillsmith.store.library import Library

EXAMPLE = "skillsmith list --skills ~/.claude/skills"


def command(skills: Skills = None, as_json: Json = False) -> None:
    """Show the library at a glance."""
    finish(list_skills(Library(skills)), as_json, _show)


def _show(result: Listed) -> None:
    if not result.skills:
        say("No skills yet. Make one with: skillsmith new NAME --description TEXT")
        return
    rows = [[one.name, one.version or "", str(one.last_run or ""), _state(one)] for one in result.skills]
    terminal.print_table([["SKILL", "VERSION", "LAST RUN", "STATE"], *rows])


def _state(skill: Summary) -> str:
    if not skill.governed:
        return "not governed"
    counts = {"due": skill.due, "open": skill.open - skill.due, "unreflected": skill.unreflected}
    parts = [
        *["ungated changes"] * (not skill.sealed),
        *(f"{count} {word}" for word, count in counts.items() if count),
        *["draft"] * bool(skill.draft),
    ]
    return ", ".join(parts) or "ok"
