"""`check`: spec, drift and the guardrails that need no run. It writes nothing into what it reads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.formats.changelog import Changelog
from skillsmith.loop import inspection
from skillsmith.loop.result import Progress, Result
from skillsmith.rules import guards
from skillsmith.snapshot import Snapshot
from skillsmith.store import transaction
from skillsmith.store.baseline import Baseline, looks_governed
from skillsmith.store.git import find_root
from skillsmith.store.library import Library


@dataclass(kw_only=True)
class Checked(Result):
    checked: int
    """How many skills."""
    root: Path = field(repr=False)
    """The top of the repository, from which a code host counts paths."""


def check(
    library: Library, names: Sequence[str] = (), *, since: str | None = None, progress: Progress = iter
) -> Checked:
    """Check the named skills and folders, or the library. With `since`, only what is new since then."""
    selection = library.select(names)
    for home in selection.homes:
        transaction.settle(home)
    if since is not None:
        from skillsmith.loop import ranges

        findings = ranges.check_since(library, selection.skills, since, whole=not names, progress=progress)
    else:
        findings = [f for skill in progress(selection.skills) for f in skill.place(examine(Baseline(skill)))]
        findings += selection.problems
    roots = (find_root(library.cwd), *(home.root for home in selection.homes if home.repository))
    root = next(filter(None, roots), library.cwd)
    return Checked(checked=len(selection.skills), root=root, findings=findings)


def examine(baseline: Baseline, files: Snapshot | None = None) -> list[Finding]:
    """All that is wrong with one skill: on disk, or as `files` has it. It never raises."""
    return _once([*_or_why_not(_text_faults, baseline, files), *_or_why_not(_governance_faults, baseline)])


def _text_faults(baseline: Baseline, files: Snapshot | None) -> list[Finding]:
    skill = baseline.skill
    files = skill.on_disk() if files is None else files
    return [*inspection.lint(files, skill.name, skill.nearby), *guards.policy_of(files)[1]]


def _governance_faults(baseline: Baseline) -> list[Finding]:
    if baseline.entries:
        return [*inspection.guardrails(baseline), *inspection.unreadable(baseline)]
    return Changelog.of(baseline.logs).problems if looks_governed(baseline.skill) else []


def _or_why_not(find: Callable[..., list[Finding]], *args: object) -> list[Finding]:
    try:
        return find(*args)
    except (SkillsmithError, OSError) as error:
        return failure(error).findings


def _once(findings: list[Finding]) -> list[Finding]:
    """Several rules trip over a file that can't be read. The first to say so is enough."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        kept.setdefault((finding.path, finding.line, finding.message), finding)
    return list(kept.values())
