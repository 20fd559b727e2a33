"""A skill and a task, put into words for the agent."""

from __future__ import annotations

from pathlib import Path

from skillsmith.formats.skill_md import SkillMd
from skillsmith.survey.rules import InForce


def handover(skill_md: SkillMd, folder: Path, rules: InForce, task: str) -> str:
    parts = (
        f"Follow the skill {folder.name} to do the task at the end, in your working directory.\n"
        f"The skill's files are in {folder} ($SKILL_DIR). Read them as you need, and change none.\n"
        "Keep to its policy block, if it has one. Leave out its Self-reflection section: that comes later.",
        f"<skill>\n{skill_md.text.strip()}\n</skill>",
        str(rules),
        f"The task:\n{task}",
    )
    return "\n\n".join(filter(None, parts))
