"""What a revision must not bring in, and what a reviewer should see before the diff."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from skillsmith.findings import Finding
from skillsmith.formats.skill_md import SEMANTIC_VERSION, SkillMd
from skillsmith.kinds import Kind
from skillsmith.rules import drift
from skillsmith.rules.lint import lint
from skillsmith.rules.text import debris
from skillsmith.snapshot import Snapshot


def faults(
    before: Snapshot, after: Snapshot, nearby: Callable[[str], bool], name: str, new_name: str
) -> Iterator[Finding]:
    """What the change breaks in the skill's documents."""
    yield from debris.left_behind(before, after)
    now = lint(after, new_name, nearby)
    for finding in brought_in(lint(before, name, nearby) if now else (), now):
        yield replace(finding, severity="error") if finding.is_(Kind.DRIFT) else finding
    yield from drift.undocumented(before, after)
    yield from _lost_section(SkillMd.of(before), SkillMd.of(after))


def brought_in(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Faults that are new. An old one that has moved to another file is still old."""
    known = {(finding.rule, finding.subject or finding.message) for finding in before}
    return [finding for finding in after if (finding.rule, finding.subject or finding.message) not in known]


def _lost_section(before: SkillMd, after: SkillMd) -> list[Finding]:
    if after.section or not before.section:
        return []
    message = "the Self-reflection section is gone, so agents would stop reflecting"
    hint = "put it back as it is in the live SKILL.md"
    return [Finding("gate/section", message, path=after.path, hint=hint)]


def new_description(before: SkillMd, after: SkillMd) -> Iterator[Finding]:
    if before.description != after.description:
        message = "the description changed, and with it when agents pick this skill"
        detail = f"was: {before.description}\nnow: {after.description}"
        yield Finding("gate/description", message, "note", path=after.path, detail=detail)


def version_key(version: str) -> tuple[int, ...]:
    match = SEMANTIC_VERSION.fullmatch(version)
    return tuple(map(int, match.groups())) if match else (0, 0, 0)


def next_version(used: Iterable[str], written: str | None) -> str:
    """One patch above all so far, unless the change itself has raised the frontmatter's version."""
    major, minor, patch = newest = max(map(version_key, used))
    return written if written and version_key(written) > newest else f"{major}.{minor}.{patch + 1}"
