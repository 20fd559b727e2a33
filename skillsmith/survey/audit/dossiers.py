"""What the audit's page shows of each skill, besides its findings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from skillsmith.findings import Finding, SkillsmithError, errors, failure
from skillsmith.frozen import Frozen
from skillsmith.result import Progress
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed
from skillsmith.store.skill import Skill
from skillsmith.survey.net_records import unreported
from skillsmith.survey.refusals import refusals
from skillsmith.survey.show import Shown, shown
from skillsmith.survey.workers import in_parallel


class Dossier(Frozen):
    """All that an audit knows of one skill."""

    skill: Skill
    findings: list[Finding]
    shown: Shown | None
    """None where its SKILL.md or its logs can't be read."""
    refusals: list[Finding]
    """Why `run` would refuse it, if it is governed."""


def dossiers(
    skills: Sequence[Skill], findings: Mapping[Path, list[Finding]], progress: Progress
) -> list[Dossier]:
    def read(skill: Skill) -> tuple[Shown | None, list[Finding]]:
        result = None
        with suppress(SkillsmithError, OSError):  # It is among the skill's findings.
            result = shown(Baseline(skill))
        governed = result.governed if result else looks_governed(skill)
        return result, skill.place(_refusals(skill, findings[skill.folder])) if governed else []

    results = in_parallel(read, skills, progress)
    return [Dossier(skill, findings[skill.folder], *own) for skill, own in zip(skills, results, strict=True)]


def _refusals(skill: Skill, findings: list[Finding]) -> list[Finding]:
    """Why `run` would refuse the skill.

    Only a breach after a run's end is missing from the audit's errors, so without errors no more is read.
    """
    try:
        late = errors(finding for seen in unreported(skill) for finding in seen.findings())
        return late + (refusals(Baseline.required(skill)) if errors(findings) else [])
    except (SkillsmithError, OSError) as error:
        return failure(error).findings
