"""`run`: refuse an unsafe skill, run it behind the safety net, and record what happened."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.execution.net.record import NetKind
from skillsmith.execution.net.start import Net
from skillsmith.execution.process import Outcome
from skillsmith.findings import Finding, Refused, SkillsmithError, Unusable, errors, failure
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.logs.rows import Observation
from skillsmith.loop.run import safety, self_edits
from skillsmith.loop.run.runners import Execution, Job, Runner, Script
from skillsmith.result import Result
from skillsmith.rules.typed import require_own_words
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot
from skillsmith.store import evidence, ledgers, new_rows
from skillsmith.store.library import Library
from skillsmith.store.opening import current, editing, opened
from skillsmith.store.skill import Skill
from skillsmith.survey import views
from skillsmith.survey.net_records import Red, Seen, unreported
from skillsmith.survey.refusals import refusals
from skillsmith.survey.rules import in_force_for

REFUSED = 125


@dataclass(kw_only=True)
class Ran(Result):
    skill: str
    run: views.ShownRun | None
    """None if the ledger could not be written."""
    exit_code: int
    stdout: str
    stderr: str
    observations: list[views.ShownObservation]
    """Reds that the run recorded by itself, and what its agent observed."""
    net: NetKind
    interrupted: bool = field(default=False, repr=False)
    losses: dict[str, int] = field(default_factory=dict)
    """How many files were deleted, changed and moved, other than as `delete` allows."""


def run(
    library: Library,
    name: str,
    runner: Runner | None = None,
    *,
    trigger: str = "manual",
    workspace: Path | None = None,
) -> Ran:
    """Run a skill in `workspace`, by default with its policy's `run` line in the current folder."""
    require_own_words("the trigger", trigger)
    skill, runner = library.find(name), runner or Script()
    late = _record_late_breaches(skill)
    with opened(skill) as baseline:
        if reasons := refusals(baseline):
            raise Refused(*late, *reasons)
        folder = (library.cwd / (workspace or "")).resolve()
        if not folder.is_dir():
            raise Unusable(Finding("run/no-workspace", f"{folder} is not a folder", hint="check --workspace"))
        skill_md, before = SkillMd.of(baseline.files), baseline.files.frozen()
        net = safety.set_up(skill, skill_md.policy, folder, runner)
    try:
        with skill.placing():
            job = Job(skill, skill_md, in_force_for(baseline), folder, net.watched)
            execution = runner(job)
        return _Report(job, execution, net, before).complete(trigger)
    finally:
        safety.close(net)


class Preview(Frozen):
    """What `run` would start, for a front end that asks first."""

    skill: str
    version: str
    argv: Sequence[str]
    digest: str


def preview(library: Library, name: str, script: Script) -> Preview:
    """Raises Refused where `run` would."""
    with opened(library.find(name)) as baseline:
        if reasons := refusals(baseline):
            raise Refused(*reasons)
        argv = script.command(baseline.skill, SkillMd.of(baseline.files).policy)
        return Preview(baseline.skill.name, baseline.newest.version, argv, baseline.files.digest)


class _Report:
    """Writes a run into the ledger and its result. An agent's run has a second half: its reflection."""

    def __init__(self, job: Job, execution: Execution, net: Net, before: Snapshot) -> None:
        self.skill, self.job, self.execution, self.net, self.before = job.skill, job, execution, net, before
        outcome = execution.outcome
        self.ran = Ran(
            skill=job.skill.name,
            run=None,
            exit_code=outcome.exit_code,
            stdout=redact(outcome.stdout),
            stderr=redact(outcome.stderr),
            observations=[],
            net=net.kind,
            interrupted=bool(outcome.interrupted),
            findings=job.skill.place([*execution.findings, *safety.remarks(net, outcome.stderr)]),
        )

    def complete(self, trigger: str) -> Ran:
        ran, afterwards = self.ran, self.execution.afterwards
        try:
            if not afterwards:
                self.net.settle()
            run_id = self._record(trigger)
            if afterwards:
                self.before = current(self.skill, governed=False).files.frozen()
                ran.findings += self.skill.place(afterwards(run_id))
                self.net.settle()
                self._record_more(run_id)
        except (SkillsmithError, OSError) as error:
            lost = failure(error).findings
            unrecorded = [replace(f, message=f"the run is not fully recorded: {f.message}") for f in lost]
            ran.findings += self.skill.place(unrecorded)
            ran.exit_code = REFUSED
        ran.losses = safety.losses(self.net.record)
        return ran

    def _look(self) -> tuple[Seen, list[Finding]]:
        """What the net has seen, and the edits to the live skill. Both go into the result at once."""
        seen = Seen(self.net.record)
        edits = self_edits.edits(self.skill, self.before) if self.execution.by_agent else []
        findings = [*seen.findings(), *edits]
        self.ran.findings += self.skill.place(findings)
        if errors(findings):
            self.ran.exit_code = REFUSED
        return seen, edits

    def _record(self, trigger: str) -> str:
        execution, outcome, (seen, edits) = self.execution, self.execution.outcome, self._look()
        crash = None if seen.interfered else outcome.crash({Path(path).name for path in self.before})
        with editing(self.skill) as edit:
            row = new_rows.new_run(edit, trigger, _result(execution, seen))
            reds = _reds(row.id, seen, edits)
            if crash:
                reds.append(Red("crash", redact(crash), f"the output of {row.id}, exit {outcome.exit_code}"))
            new = _new_rows(edit, row.id, reds)
            edit.put(row, *new)
            edit.subject = f"record {row.id}"
        seen.record.file(row.id, len(seen.stops))
        self.ran.run, self.ran.observations = (
            views.shown_run(row),
            views.shown_after(edit, (r.id for r in new)),
        )
        self.ran.findings += edit.findings
        kept = evidence.Evidence(
            execution.command,
            str(self.job.workspace),
            outcome.stdout,
            outcome.stderr,
            dict(execution.details),
        )
        evidence.save(self.skill, row.id, kept)
        return row.id

    def _record_more(self, run_id: str) -> None:
        edit = _add_reds(self.skill, run_id, *self._look())
        self.ran.run = views.shown_run(edit.ledger.run(run_id))
        observed = [row.id for row in edit.ledger.observations if row.run == run_id]
        self.ran.observations = views.shown_after(edit, observed)


def _record_late_breaches(skill: Skill) -> list[Finding]:
    findings: list[Finding] = []
    for seen in unreported(skill):
        if seen.record.run or not seen.record.is_live:  # Otherwise its own `run` is about to report it.
            _add_reds(skill, seen.record.run, seen, [])
            findings += seen.findings()
    return findings


def _add_reds(skill: Skill, run_id: str | None, seen: Seen, edits: Sequence[Finding]) -> ledgers.LedgerEdit:
    with editing(skill) as edit:
        if not any(run.id == run_id for run in edit.ledger.runs):  # killed, or run on another branch
            edit.put(row := new_rows.new_run(edit, "unknown", "cut short"))
            run_id = row.id
        edit.put(*_new_rows(edit, str(run_id), _reds(str(run_id), seen, edits)))
        edit.subject = f"record {run_id}"
    seen.record.file(run_id, len(seen.stops))
    return edit


def _reds(run_id: str, seen: Seen, edits: Sequence[Finding]) -> list[Red]:
    proof = f"the skill's files before and after {run_id}"
    return [*seen.reds(run_id), *(Red("guardrail", edit.message, proof) for edit in edits)]


def _result(execution: Execution, seen: Seen) -> str:
    outcome = execution.outcome
    against = f"{len(seen.breaches)} against its policy" if seen.breaches else ""
    return ", ".join(filter(None, (_ending(outcome), f"{outcome.seconds:.1f} s", execution.summary, against)))


def _ending(outcome: Outcome) -> str:
    if outcome.timed_out:
        return "timed out"
    return "interrupted" if outcome.interrupted else f"exit {outcome.exit_code}"


def _new_rows(edit: ledgers.LedgerEdit, run_id: str, reds: Sequence[Red]) -> list[Observation]:
    """An observation for each red, unless the same failure still has an open row."""
    earlier = {(row.category, row.text): row for row in edit.observations}
    new = []
    for red in reds:
        twin = earlier.get((red.category, red.text))
        if twin is None or twin.status != "watching":
            same_as = twin.id if twin else None
            id = edit.new_id("O")
            new.append(
                new_rows.new_observation(
                    id, red.category, red.text, red.evidence, run=run_id, same_as=same_as
                )
            )
    return new
