"""What somebody needs before them to answer the four questions."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from skillsmith.findings import Finding, Refused
from skillsmith.logs import tallies
from skillsmith.logs.four_questions import EXAMPLE, INSTRUCTIONS, QUESTIONS
from skillsmith.logs.rows import PENDING, Observation, Run
from skillsmith.result import Result
from skillsmith.rules import drift, stale
from skillsmith.store import evidence
from skillsmith.store.baseline import Baseline
from skillsmith.store.library import Library
from skillsmith.store.opening import opened
from skillsmith.store.uses.rows import Uses, is_use_id
from skillsmith.survey import views

OUTPUT_LINES = 20
MAX_LISTED = 15


@dataclass(kw_only=True)
class Briefing(Result):
    skill: str
    again: str = field(repr=False)
    """The arguments with which `reflect` takes up the same runs."""
    runs: list[views.ShownRun]
    evidence: evidence.Evidence | None
    """Of the newest of `runs`."""
    drift: list[Finding]
    observations: list[views.ShownObservation]
    """The open ones."""
    earlier: list[Observation] = field(repr=False)
    """All of them, for `same_as`."""
    prompt: str = ""
    """All of it as a request to an agent."""

    def context(self) -> str:
        """The runs, their output, the drift and the open observations, as plain text."""
        lines = [f"{run.id} on {run.date}, {run.trigger}: {run.result}" for run in self.runs[-MAX_LISTED:]]
        if seen := self.evidence:
            lines.append(f"  $ {seen.command}")
            for output in (seen.stdout, seen.stderr):
                lines += [textwrap.indent(line[:300], "  | ") for line in output.splitlines()[-OUTPUT_LINES:]]
        if self.drift:
            lines += ["", "Where its text and its files disagree:"]
            lines += [f"  {item.path}:{item.line}: {item.message}" for item in self.drift[:MAX_LISTED]]
        if self.observations:
            lines += ["", "Open observations:"]
            lines += [
                f"  {o.id} {o.category}: {stale.excerpt(o.text)}" for o in self.observations[-MAX_LISTED:]
            ]
        return "\n".join(lines).strip("\n")

    def request(self, how: str) -> str:
        """The questions for an agent. `how` says how it is to send its answers."""
        questions = "\n".join(f"{n}. {key}: {text}" for n, (key, text) in enumerate(QUESTIONS.items(), 1))
        parts = (f"Reflect on the skill {self.skill}.", self.context(), questions, INSTRUCTIONS, how)
        return "\n\n".join(part for part in parts if part)


def brief(library: Library, name: str, *, runs: Sequence[str] = (), every: bool = False) -> Briefing:
    """Gather the evidence for a reflection. The runs are chosen as `reflect` chooses them."""
    skill = library.find(name)
    with opened(skill) as baseline:
        chosen = chosen_runs(baseline, runs, every)
        observations = baseline.observations
        which = " --all" if every else "".join(f" --run {shlex.quote(run.id)}" for run in chosen)
        briefing = Briefing(
            skill=skill.name,
            again=skill.handle + which,
            runs=[views.shown_run(run) for run in chosen],
            evidence=evidence.load(skill, chosen[-1].id) if chosen else None,
            drift=skill.place(drift.check(baseline.files, skill.name, skill.nearby)),
            observations=views.shown((row for row in observations if row.is_open), observations),
            earlier=observations,
        )
    command = f"skillsmith reflect {briefing.again} --answers - <<'EOF'\n{EXAMPLE}\nEOF"
    briefing.prompt = briefing.request(f"Send your answers as JSON or YAML:\n\n{command}")
    return briefing


def chosen_runs(baseline: Baseline, ids: Sequence[str], every: bool) -> list[Run]:
    """The runs that a reflection is for, oldest first. Uses that only a hook has seen come last.

    Such a use may be named again after its reflection, since friction can come later.
    """
    ledger, uses = baseline.ledger, Uses.of(baseline)
    pending = [run for run in ledger.runs if run.reflection == PENDING]
    if not ids:
        use = uses.latest(baseline.newest.version)
        if use and use.reflection == PENDING and (every or not _has_run_since(pending, use)):
            pending.append(use)
        return pending if every else pending[-1:]
    named = [ledger.run(id) for id in ids if not is_use_id(id)]
    for run in named:
        if run.reflection != PENDING:
            hint = "add to it with `skillsmith observe {skill} TEXT --category C --evidence TEXT`"
            raise Refused(Finding("ledger/reflected", f"{run.id} has its reflection already", hint=hint))
    seen = dict.fromkeys(uses.named(id) for id in ids if is_use_id(id))
    return [*(run for run in pending if run in named), *seen]


def _has_run_since(runs: Sequence[Run], use: Run) -> bool:
    return any(tallies.is_use(run) and run.date and use.date and run.date >= use.date for run in runs)
