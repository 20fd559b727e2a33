"""`size/*`: text that takes more of an agent's context than it should."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from skillsmith.findings import Finding
from skillsmith.rules.growth import severity
from skillsmith.snapshot import LEDGER

if TYPE_CHECKING:
    from skillsmith.formats.skill_md import SkillMd
    from skillsmith.logs.rows import Rule

BODY_LINES = 500
BODY_TOKENS = 5_000
"""Both are the specification's advice."""
LEEWAY = 1.1
"""Advice is no limit and tokens are estimated, so a text that is only just past it goes unremarked."""
SECTION_LINES = 25
SECTION_CHARACTERS = 2_000
"""The most of the Self-reflection section that is ours. It comes last, so what is appended lands in it."""
RULES = 12
RULES_TOKENS = 500
ENTRY_CHARACTERS = 1_536
"""Where Claude Code cuts one description."""


def tokens(text: str) -> int:
    """An estimate. Counting bytes makes it fit Chinese about as well as English."""
    return len(text.encode(errors="replace")) // 4


def body(skill_md: SkillMd) -> list[Finding]:
    """A finding if SKILL.md is too long. Our section does not count, so adopting a skill never causes one."""
    text = (skill_md.body.replace("\r\n", "\n") if "\r" in skill_md.body else skill_md.body).strip()
    if not _excess(text):
        return []
    section = (skill_md.section or "").replace("\r\n", "\n").strip()
    ours = "\n".join(section.split("\n")[:SECTION_LINES])[:SECTION_CHARACTERS]
    if not (excess := _excess(text.replace(ours, "", 1).strip())):
        return []
    message = f"each use loads {excess}"
    hint = "move what only some uses need into references/, and link to it"
    level = severity(governed=bool(section))
    return [Finding("size/body", message, level, path=skill_md.path, hint=hint, subject="body")]


def rules(all_rules: Sequence[Rule]) -> list[Finding]:
    """A finding if there are too many rules. They cost tokens on every use, and only hooks hand them over."""
    live = [rule for rule in all_rules if not rule.archived]
    cost = sum(tokens(rule.text) for rule in live)
    if len(live) <= RULES and cost <= RULES_TOKENS:
        return []
    message = f"it is time to fold its rules into the text: there are {len(live):,}, of about {cost:,} tokens"
    hint = (
        "write them into a draft from `skillsmith revise {skill}`, then `skillsmith apply {skill} --for ID "
        "-m TEXT`; retire any that are left with `skillsmith rule {skill} WORDS --retire`"
    )
    return [
        Finding("size/rules", message, "warning", path=LEDGER, line=live[0].line, hint=hint, subject="rules")
    ]


def listing(descriptions: Mapping[str, str], budget: int, *, governed: bool) -> list[Finding]:
    """`descriptions` are those of the skills that are offered together, by name."""
    costs = {
        name: len(f"- {name}: {text[:ENTRY_CHARACTERS]}\n") for name, text in descriptions.items() if text
    }
    if (total := sum(costs.values())) <= budget:
        return []
    longest = ", ".join(sorted(costs, key=lambda name: -costs[name])[:3])
    message = (
        f"listing these {len(costs):,} skills takes {total:,} characters, and a host has about {budget:,}: "
        "with all installed, some lose their description and are not picked"
    )
    hint = (
        f"shorten the longest ({longest}), or set `disable-model-invocation: true` in those that you start "
        "by name; if your host has more room, set `listing_characters` in skillsmith.yaml"
    )
    return [Finding("size/listing", message, severity(governed), hint=hint, subject="listing")]


def _excess(text: str) -> str | None:
    lines, cost = text.count("\n") + 1, tokens(text)
    if lines <= BODY_LINES * LEEWAY and cost <= BODY_TOKENS * LEEWAY:
        return None
    return (
        f"{lines:,} lines, about {round(cost, -2):,} tokens; "
        f"the specification advises at most {BODY_LINES} lines and {BODY_TOKENS:,} tokens"
    )
