"""What a revision must not bring in, and what a reviewer should see before the diff."""

from __future__ import annotations

from collections.abc import Iterable

from skillsmith.findings import Finding
from skillsmith.formats.skill_md import SEMANTIC_VERSION, SkillMd


def brought_in(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Faults that are new. An old one that has moved to another file is still old."""
    known = {(finding.rule, finding.subject or finding.message) for finding in before}
    return [finding for finding in after if (finding.rule, finding.subject or finding.message) not in known]


def lost_section(before: SkillMd, after: SkillMd) -> list[Finding]:
    if after.section or not before.section:
        return []
    message = "the Self-reflection section is gone, so agents would stop reflecting"
    hint = "put it back as it is in the live SKILL.md"
    return [Finding("gate/section", message, path=after.path, hint=hint)]


def worth_a_look(before: SkillMd, after: SkillMd) -> list[Finding]:
    """Changes that are allowed, and that are more often accidents than not."""
    findings = []
    if before.description != after.description:
        message = "the description changed, and with it when agents pick this skill"
        detail = f"was: {before.description}\nnow: {after.description}"
        findings.append(Finding("gate/description", message, "note", path=after.path, detail=detail))
    old, new = _own_size(before), _own_size(after)
    if new * 2 <= old:
        message = f"its own text is cut by half or more, from {old:,} characters to {new:,}"
        findings.append(Finding("gate/shrunk", message, "warning", path=after.path))
    return findings


def version_key(version: str) -> tuple[int, ...]:
    match = SEMANTIC_VERSION.fullmatch(version)
    return tuple(map(int, match.groups())) if match else (0, 0, 0)


def next_version(used: Iterable[str], written: str | None) -> str:
    """One patch above all so far, unless the change itself has raised the frontmatter's version."""
    major, minor, patch = newest = max(map(version_key, used))
    return written if written and version_key(written) > newest else f"{major}.{minor}.{patch + 1}"


def _own_size(skill_md: SkillMd) -> int:
    return len(skill_md.text) - len(skill_md.section or "")
