"""Spec and drift: what a skill's own files say, whether it is governed or not."""

from __future__ import annotations

from collections.abc import Callable

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.formats.skill_md import SkillMd
from skillsmith.loop.readings import Text
from skillsmith.rules import drift, spec
from skillsmith.snapshot import Snapshot
from skillsmith.store.skill import Skill


def lint(files: Snapshot, name: str, nearby: Callable[[str], bool]) -> list[Finding]:
    return [*spec.check(files, name), *drift.check(files, name, nearby)]


def text(skill: Skill, files: Snapshot | None = None) -> Text:
    """On disk, or as `files` has it. It never raises: what can't be read is a fault."""
    asked: dict[str, bool] = {}

    def nearby(path: str) -> bool:
        return asked.setdefault(path, skill.nearby(path))

    faults: list[Finding] = []
    main, description, version = "SKILL.md", "", None
    try:
        files = skill.on_disk() if files is None else files
        main = files.main
        faults = lint(files, skill.name, nearby)
        skill_md = SkillMd.of(files)
        description, version = skill_md.description, skill_md.version
        skill_md.policy  # noqa: B018 (it raises its own faults)
    except (SkillsmithError, OSError) as error:
        faults += failure(error).findings
    return Text(faults, main, description, version, asked)
