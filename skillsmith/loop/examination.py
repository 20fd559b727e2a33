"""All that is wrong with one skill. Nothing here raises: what can't be read is a fault."""

from __future__ import annotations

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.formats.changelog import Changelog
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.rows import Activity
from skillsmith.formats.skill_md import SkillMd
from skillsmith.loop import inspection, rows
from skillsmith.loop.readings import Standing, Text, once
from skillsmith.rules import guards
from skillsmith.snapshot import Snapshot
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed
from skillsmith.store.skill import Skill


def examine(baseline: Baseline, files: Snapshot | None = None) -> list[Finding]:
    """On disk, or as `files` has it."""
    return once([*text(baseline.skill, files).faults, *standing(baseline).faults])


def text(skill: Skill, files: Snapshot | None = None) -> Text:
    asked: dict[str, bool] = {}

    def nearby(path: str) -> bool:
        return asked.setdefault(path, skill.nearby(path))

    faults, main = [], "SKILL.md"
    try:
        files = skill.on_disk() if files is None else files
        main = files.main
        faults = [*inspection.lint(files, skill.name, nearby), *guards.policy_of(files)[1]]
        skill_md = SkillMd.of(files)
    except (SkillsmithError, OSError) as error:
        return Text([*faults, *failure(error).findings], main, "", None, asked)
    return Text(faults, main, skill_md.description, skill_md.version, asked)


def standing(baseline: Baseline) -> Standing:
    faults: list[Finding] = []
    version, sealed, activity = None, False, None
    try:
        if baseline.entries:
            version = baseline.newest.version
            ledger = Ledger.of(baseline.logs)
            activity = Activity(ledger.runs, rows.counted(ledger, baseline))
            sealed = baseline.sealed
            faults = [*inspection.guardrails(baseline), *ledger.problems, *inspection.broken_cases(baseline)]
        elif looks_governed(baseline.skill):
            faults = Changelog.of(baseline.logs).problems
    except (SkillsmithError, OSError) as error:
        faults = failure(error).findings
    return Standing(faults, version, sealed, activity)
