from __future__ import annotations

from collections import Counter

from skillsmith.cli import terminal
from skillsmith.cli.options import Json, Skills, UsersOwn
from skillsmith.cli.overview import Overview
from skillsmith.cli.terminal import near, say
from skillsmith.store.library import Library
from skillsmith.survey.listing import Listed, Summary, list_skills

EXAMPLE = "skillsmith list --user"


def command(skills: Skills = None, users_own: UsersOwn = False, as_json: Json = False) -> None:
    """Show the library at a glance."""
    library = Library(skills, user=users_own)
    result = list_skills(library, progress=terminal.progress)
    if as_json:
        terminal.print_json(result.to_json())
    else:
        _show(result)
        Overview(library.scope(), err=True).print(result.findings)


def _show(result: Listed) -> None:
    if not result.skills:
        say("No skills yet. Make one with: skillsmith new NAME --description TEXT")
        return
    names = Counter(one.name for one in result.skills)
    rows = [
        [
            one.name if names[one.name] == 1 else near(one.path),
            one.version or "",
            str(one.last_run or "") if one.ever_used else "",
            *_counts(one),
            _state(one),
        ]
        for one in result.skills
    ]
    terminal.print_table([["SKILL", "VERSION", "LAST RUN", "USES", "CORRECTED", "STATE"], *rows])
    if any(one.friction or one.repeated for one in result.skills):
        say("In brackets: uses with friction, and corrections given again.", err=True, dim=True)


def _counts(skill: Summary) -> list[str]:
    """The newest version's uses and corrections, each with its share of trouble in brackets."""
    pairs = ((skill.uses, skill.friction), (skill.corrections, skill.repeated))
    return [f"{whole or ''}" + f" ({part})" * bool(part) for whole, part in pairs]


def _state(skill: Summary) -> str:
    if not skill.governed:
        return "not governed"
    counts = {
        "due": skill.due,
        "overdue": skill.overdue,
        "open": skill.open - skill.due - skill.overdue,
        "unreflected": skill.unreflected if skill.ever_used else 0,
    }
    parts = [
        *["cannot run"] * bool(skill.blocking),
        *["ungated changes"] * (not skill.sealed),
        *(f"{count} {word}" for word, count in counts.items() if count),
        *["draft"] * bool(skill.draft),
    ]
    return ", ".join(parts) or "ok"
