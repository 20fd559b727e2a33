"""`check`: spec, drift and the guardrails that need no run. It writes nothing into what it reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.formats.changelog import Changelog
from skillsmith.loop import inspection
from skillsmith.loop.result import Progress, Result
from skillsmith.rules import guards
from skillsmith.snapshot import Snapshot
from skillsmith.store import transaction
from skillsmith.store.baseline import Baseline, looks_governed
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


@dataclass(kw_only=True)
class Checked(Result):
    checked: int
    """How many skills."""


def check(
    library: Library, names: Sequence[str] = (), *, since: str | None = None, progress: Progress = iter
) -> Checked:
    """Check the named skills and folders, or the library. With `since`, only what is new since then."""
    selection = library.select(names)
    for home in {skill.home for skill in selection.skills}:
        transaction.settle(home)
    if since is not None:
        from skillsmith.loop import ranges

        findings = ranges.check_since(library, selection.skills, since, whole=not names, progress=progress)
        return Checked(checked=len(selection.skills), findings=findings)
    findings = [
        finding for skill in progress(selection.skills) for finding in skill.place(examine(Baseline(skill)))
    ]
    return Checked(checked=len(selection.skills), findings=selection.problems + findings)


def examine(baseline: Baseline, files: Snapshot | None = None) -> list[Finding]:
    """All that is wrong with one skill: on disk, or as `files` has it. It never raises."""
    skill: Skill = baseline.skill
    findings = []
    try:
        if files is None:
            files = skill.on_disk()
        findings += inspection.lint(files, skill.name, skill.nearby)
        findings += guards.policy_of(files)[1]
        if baseline.entries:
            findings += [*inspection.guardrails(baseline), *inspection.unreadable(baseline)]
        elif looks_governed(skill):
            findings += Changelog.of(baseline.logs).problems
    except (SkillsmithError, OSError) as error:
        findings += failure(error).findings
    return _once(findings)


def _once(findings: list[Finding]) -> list[Finding]:
    """Several rules trip over a file that can't be read. The first to say so is enough."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        kept.setdefault((finding.path, finding.line, finding.message), finding)
    return list(kept.values())
