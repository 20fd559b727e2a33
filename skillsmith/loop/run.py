"""`run`: refuse an unsafe skill, run it behind the safety net, and record what happened."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillsmith.execution import net
from skillsmith.execution.process import Outcome
from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable, errors, failure
from skillsmith.formats import markdown
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.rows import Observation
from skillsmith.formats.skill_md import SkillMd
from skillsmith.loop import inspection, rows
from skillsmith.loop.harm import Guard, Harm, Red
from skillsmith.loop.result import Result
from skillsmith.loop.runners import Execution, Job, Runner, Script
from skillsmith.rules import stale, triage
from skillsmith.secrets import redact
from skillsmith.snapshot import ARCHIVE, LEDGER
from skillsmith.store import evidence, ledgers, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

__all__ = ["REFUSED", "Execution", "Job", "Ran", "Script", "record_use", "refusals", "run"]

REFUSED = 125


@dataclass(kw_only=True)
class Ran(Result):
    skill: str
    run: rows.ShownRun | None
    """None if the ledger could not be written."""
    exit_code: int
    stdout: str
    stderr: str
    observations: list[rows.ShownObservation]
    """Reds that the run recorded by itself, and what its agent observed."""


def run(
    library: Library,
    name: str,
    runner: Runner | None = None,
    *,
    trigger: str = "manual",
    workspace: Path | None = None,
) -> Ran:
    """Run a skill in `workspace`, by default with its policy's `run` line in the current folder."""
    skill = library.find(name)
    with skill.placing():
        transaction.settle(skill.home)
        baseline = Baseline.required(skill)
        if reasons := refusals(baseline):
            raise Refused(*reasons)
        folder = (library.cwd / (workspace or "")).resolve()
        if not folder.is_dir():
            raise Unusable(Finding("run/no-workspace", f"{folder} is not a folder", hint="check --workspace"))
        rules = Ledger.of(baseline.logs).lessons
        job = Job(skill, SkillMd.of(baseline.files), rules, folder)
        guard = Guard(library, baseline, folder, job.policy.lists)
        with guard:
            execution = (runner or Script())(job)
    ran = Ran(
        skill=skill.name,
        run=None,
        exit_code=execution.outcome.exit_code,
        stdout=redact(execution.outcome.stdout),
        stderr=redact(execution.outcome.stderr),
        observations=[],
        findings=skill.place(execution.findings),
    )
    try:
        harm = guard.harm(to_skill=execution.free_handed)
        _report(ran, skill, harm)
        run_id = _record(ran, job, execution, harm, trigger)
        if execution.afterwards:
            guard = Guard(library, Baseline(skill), folder, job.policy.lists)
            _follow_up(ran, run_id, execution.afterwards, guard)
    except (SkillsmithError, OSError) as error:
        lost = failure(error).findings
        unrecorded = [replace(f, message=f"the run is not fully recorded: {f.message}") for f in lost]
        ran.findings += skill.place(unrecorded)
        ran.exit_code = REFUSED
    return ran


def refusals(baseline: Baseline) -> list[Finding]:
    """Why the skill must not run for real."""
    ledger = Ledger.of(baseline.logs)
    findings = errors(inspection.guardrails(baseline))
    for row in triage.blocking(rows.counted(ledger, baseline)):
        if row.status == "watching":
            hint = stale.how_to_fix(row)
        else:
            hint = f"if its fix works: `skillsmith review {{skill}} {row.id} --fixed --note TEXT`"
        message = f"{row.id} ({row.category}) is open: {stale.excerpt(row.text)}"
        path = ARCHIVE if row.archived else LEDGER
        red = Finding("ledger/open-red", message, path=path, line=row.line, hint=hint, subject=row.id)
        findings.append(red)
    # A row that can't be read may be such a red.
    return findings + [problem for problem in errors(ledger.problems) if _may_be_red(baseline, problem)]


def record_use(skill: Skill, trigger: str, result: str) -> rows.ShownRun:
    """Record a run that somebody else made, such as an agent that loaded the skill."""
    with ledgers.editing(skill) as edit:
        row = rows.new_run(edit, trigger, result)
        edit.put(row)
        edit.subject = f"record {row.id}"
    return rows.shown_run(row)


def _may_be_red(baseline: Baseline, problem: Finding) -> bool:
    lines = markdown.lines(baseline.logs.text(problem.path or LEDGER))
    line = "".join(lines[(problem.line or 0) - 1 : problem.line]).lower()
    signs = ("🔴", *triage.BLOCKING_CATEGORIES, "误删风险", "护栏失效", "安全风险")
    return any(sign in line for sign in signs)


def _report(ran: Ran, skill: Skill, harm: Harm) -> None:
    if findings := harm.findings():
        ran.findings += skill.place(findings)
        ran.exit_code = REFUSED


def _record(ran: Ran, job: Job, execution: Execution, harm: Harm, trigger: str) -> str:
    outcome = execution.outcome
    with ledgers.editing(job.skill) as edit:
        row = rows.new_run(edit, trigger, _result(execution, harm.rescues))
        seen = harm.reds(row.id)
        if outcome.crash:
            seen.append(("crash", redact(outcome.crash), f"the output of {row.id}, exit {outcome.exit_code}"))
        reds = _new_reds(edit, row.id, seen)
        edit.put(row, *reds)
        edit.subject = f"record {row.id}"
    ran.run, ran.observations = rows.shown_run(row), rows.shown_after(edit, (red.id for red in reds))
    ran.findings += edit.findings
    kept = evidence.Evidence(
        execution.command, str(job.workspace), outcome.stdout, outcome.stderr, dict(execution.details)
    )
    evidence.save(job.skill, row.id, kept)
    return row.id


def _follow_up(ran: Ran, run_id: str, work: Callable[[str], Sequence[Finding]], guard: Guard) -> None:
    with guard:
        ran.findings += guard.skill.place(work(run_id))
    harm = guard.harm(to_skill=True)
    _report(ran, guard.skill, harm)
    with ledgers.editing(guard.skill) as edit:
        edit.put(*_new_reds(edit, run_id, harm.reds(run_id)))
        edit.subject = f"record {run_id}"
    ran.run = rows.shown_run(edit.ledger.run(run_id))
    observed = [row.id for row in edit.ledger.observations if row.run == run_id]
    ran.observations = rows.shown_after(edit, observed)


def _result(execution: Execution, rescues: Sequence[net.Rescue]) -> str:
    outcome = execution.outcome
    rescued = f"{len(rescues)} rescued" if rescues else ""
    return ", ".join(filter(None, (_ending(outcome), f"{outcome.seconds:.1f} s", execution.summary, rescued)))


def _ending(outcome: Outcome) -> str:
    if outcome.timed_out:
        return "timed out"
    return "interrupted" if outcome.interrupted else f"exit {outcome.exit_code}"


def _new_reds(edit: ledgers.LedgerEdit, run_id: str, seen: Sequence[Red]) -> list[Observation]:
    """A failure whose row is still open is not recorded again."""
    earlier = {(row.category, row.text): row for row in rows.counted(edit.ledger, edit.baseline)}
    reds = []
    for category, text, proof in seen:
        twin = earlier.get((category, text))
        if twin is None or twin.status != "watching":
            same_as = twin.id if twin else None
            id = edit.new_id("O")
            reds.append(rows.new_observation(id, category, text, proof, run=run_id, same_as=same_as))
    return reds
