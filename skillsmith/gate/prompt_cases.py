"""Prompt cases. An agent runs them on the baseline and on the draft, and `apply` reads the result."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from pathlib import Path

from skillsmith.findings import Finding, some_of
from skillsmith.folders import write_atomically
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Policy
from skillsmith.frozen import Frozen
from skillsmith.gate.script_cases import CaseReport, Tested, covered
from skillsmith.gate.versions import Version
from skillsmith.logs.ledger import Ledger
from skillsmith.snapshot import Snapshot
from skillsmith.store.skill import Skill


class NotRun(Finding):
    """Prompt cases that the change needs, and that no agent has run on these files."""


class Grade(Frozen):
    """One run of one prompt case."""

    missed: Sequence[str]
    """Each check that did not hold, worded the same whenever that check fails."""
    seconds: float = 0.0
    detail: str = ""
    """The agent's answer and the grader's reasons, redacted."""


PromptRunner = Callable[[Case, Snapshot, Policy, str], Grade]
"""Runs a case on a skill's files and grades it. The text names the attempt, for whoever is watching.

It raises if it cannot: a failure is never a score.
"""


class _Scores(Frozen):
    missed_before: list[str] | None
    missed: list[str]
    worse: list[str]
    """What counts against the draft, which then was worse on both attempts."""
    seconds: float
    detail: str
    at_once: bool
    """The draft needed no second attempt. A pass that did is no proof of a fix."""


def run(skill: Skill, olds: Sequence[Version], new: Version, runner: PromptRunner) -> None:
    """Run each prompt case, and store its scores under the digests of these files."""
    scored = {}
    for key, (case, owner) in _wanted(olds, new).items():
        scored[key] = asdict(_scores_for(case, owner, olds, new, runner))
    if scored:
        skill.home.made_scratch()
        write_atomically(_path(skill), json.dumps({"for": _digests(olds, new), "marked": scored}).encode())


def _scores_for(
    case: Case, owner: Version, olds: Sequence[Version], new: Version, runner: PromptRunner
) -> _Scores:
    before = None
    if olds and olds[0].files.digest != new.files.digest:
        before = runner(case, olds[0].under_tests_of(owner), olds[0].policy, "baseline")
    # A new case has to pass. An old one only has to hold what the baseline held.
    excused = before.missed if before and any(case in old.cases for old in olds) else ()
    for attempt in ("draft", "draft, again") if before else ("as it is", "again"):
        now = runner(case, new.under_tests_of(owner), new.policy, attempt)
        if not (worse := [check for check in now.missed if check not in excused]):
            break  # Otherwise once more: agents vary, so one bad run proves nothing.
    missed_before = None if before is None else list(before.missed)
    return _Scores(missed_before, list(now.missed), worse, now.seconds, now.detail, attempt == "draft")


def results(
    skill: Skill, ledger: Ledger, olds: Sequence[Version], new: Version, retired: Collection[str] = ()
) -> Tested:
    """What `run` found for these very files.

    A case with no scores is only noted, unless one covers an observation or the settings name a test agent.
    """
    scored = _stored(skill, _digests(olds, new))
    tested = Tested()
    waiting = []
    for key, (case, owner) in _wanted(olds, new).items():
        if owner is not new and case.name in retired:
            continue
        scores = scored.get(key)
        if scores is None:
            waiting.append(case)
            continue
        passed_before = None if scores.missed_before is None else not scores.missed_before
        tested.reports.append(
            CaseReport(
                case.name, not scores.missed, scores.seconds, "prompt", owner is not new, passed_before
            )
        )
        if scores.worse:
            message = f"the case `{case.name}` failed twice: {'; '.join(scores.worse)}"
            hint = "mend the draft, then `skillsmith test {skill} --agent NAME` again"
            tested.findings.append(
                Finding(
                    "guard/sandbox",
                    message,
                    path=case.path,
                    line=case.line,
                    hint=hint,
                    subject=case.name,
                    detail=scores.detail or None,
                )
            )
        elif scores.missed:
            message = f"the case `{case.name}` fails as it did before: {'; '.join(scores.missed)}"
            tested.findings.append(
                Finding("cases/no-worse", message, "note", path=case.path, line=case.line, subject=case.name)
            )
        elif passed_before is False and scores.at_once:
            tested.proven |= covered(case, ledger)
    if waiting:
        tested.findings.append(_not_run(skill, waiting))
        tested.notes.append(f"Not run, for want of an agent: {some_of([case.name for case in waiting])}")
    return tested


def _not_run(skill: Skill, waiting: Sequence[Case]) -> Finding:
    agent = skill.home.settings.test_agent
    blocks = agent is not None or any(case.covers for case in waiting)
    return NotRun(
        "guard/sandbox" if blocks else "cases/not-run",
        f"no agent has run these files on: {', '.join(case.name for case in waiting)}",
        "error" if blocks else "note",
        path=waiting[0].path,
        line=waiting[0].line,
        hint=f"run the prompt cases with `skillsmith test {{skill}} --agent {agent or 'NAME'}`",
        subject="prompt cases",
    )


def _wanted(olds: Sequence[Version], new: Version) -> dict[str, tuple[Case, Version]]:
    """Each distinct prompt case, with the version whose fixtures it uses."""
    wanted: dict[str, tuple[Case, Version]] = {}
    for version in (new, *olds):
        for case in version.cases:
            if case.prompt is not None:
                used = [*case.fixture_files(version.files).values(), *case.inputs]
                # The digest of its files takes the place of its line, so a case that has moved is the same.
                said = {**asdict(case), "line": version.files.only(used.__contains__).digest}
                wanted.setdefault(hashlib.sha256(json.dumps(said).encode()).hexdigest(), (case, version))
    return wanted


def _digests(olds: Sequence[Version], new: Version) -> list[str]:
    return [version.files.digest for version in (new, *olds)]


def _path(skill: Skill) -> Path:
    return skill.home.scratch / "marks" / skill.slot


def _stored(skill: Skill, digests: list[str]) -> dict[str, _Scores]:
    try:
        data = json.loads(_path(skill).read_bytes())
        return {key: _Scores(**value) for key, value in data["marked"].items() if data["for"] == digests}
    except (OSError, ValueError, KeyError, TypeError):
        return {}
