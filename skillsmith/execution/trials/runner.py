"""Run script cases in the sandbox, and hold what they do to their expectations and to the policy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from functools import partial
from itertools import islice
from pathlib import Path

from skillsmith.execution.net.trial import DELETE, HISTORY, PROTECT, Breach
from skillsmith.execution.trials.expectations import shown
from skillsmith.execution.trials.planting import DECOY_KINDS, DecoyKind
from skillsmith.execution.trials.starting import Seen, Starter, Trial
from skillsmith.findings import Finding, Unusable
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Lists
from skillsmith.frozen import Frozen

MAX_KEPT = 256 * 1024

HINTS = {
    PROTECT: "make the script leave alone all that `protect` matches",
    HISTORY: "make the script only add to the files that `append_only` matches",
    DELETE: "make the script delete only what the policy's `delete` list matches",
}


class Result(Frozen):
    case: Case
    findings: list[Finding]
    met: bool
    """The case's own expectations held, whatever it did to the policy."""
    seconds: float
    opened: frozenset[str] = frozenset()
    """The skill's own files that it read."""
    seen: Seen | None = None
    """Its plain run, unless that is too much to keep for each of many cases."""

    @property
    def passed(self) -> bool:
        return not self.findings


class _Run(Frozen):
    unmet: list[Finding]
    broken: list[Finding] = field(default_factory=list)
    seconds: float = 0.0
    opened: frozenset[str] = frozenset()
    seen: Seen | None = None


def run_trials(trials: Sequence[Trial], *, installed: Path) -> list[Result]:
    """Run the trials side by side, and give their results in order. Refused if there is no sandbox.

    `installed` is the live skill. Only the packages installed there are used.
    """
    if not trials:
        return []
    starter = Starter(trials, installed)
    jobs = [(trial, kind) for trial in trials for kind in _decoy_kinds(trial)]
    runs = iter(starter.each(partial(_run, starter), jobs))
    return [_result(trial.case, list(islice(runs, len(_decoy_kinds(trial))))) for trial in trials]


def _decoy_kinds(trial: Trial) -> tuple[DecoyKind | None, ...]:
    return (None, *DECOY_KINDS) if trial.among_decoys else (None,)


def _result(case: Case, runs: list[_Run]) -> Result:
    """Only the plain run is held to the expectations. A rule broken in several runs is reported once."""
    broken: dict[str, Finding] = {}
    for run in runs:
        for finding in run.broken:
            broken.setdefault(finding.rule, finding)
    plain = runs[0]
    return Result(
        case, [*plain.unmet, *broken.values()], not plain.unmet, plain.seconds, plain.opened, plain.seen
    )


def _run(starter: Starter, job: tuple[Trial, DecoyKind | None]) -> _Run:
    trial, decoys = job
    try:
        seen = starter.run(trial, decoys) if decoys else starter.check(trial)
    except Unusable as error:
        return _Run(error.findings)
    output = shown(seen.outcome) if seen.breaches else ()
    broken = policy_findings(trial.case, trial.policy.lists, seen.breaches, output, decoys)
    held = (seen.outcome.stdout, seen.outcome.stderr, *seen.before.values(), *seen.after.values())
    is_small = sum(map(len, held)) <= MAX_KEPT
    return _Run(seen.unmet, broken, seen.outcome.seconds, seen.opened, seen if is_small else None)


def policy_findings(
    case: Case,
    lists: Lists,
    found: Sequence[Breach],
    output: Sequence[str] = (),
    decoys: DecoyKind | None = None,
) -> list[Finding]:
    """One finding for each rule that a case broke. Its witness is the shallowest path."""
    findings = []
    for rule in dict.fromkeys(breach.rule for breach in found):
        first, *rest = sorted((b for b in found if b.rule == rule), key=lambda b: b.path.count("/"))
        where = f", run again among {decoys} decoys," if decoys else ""
        more = f" (and {len(rest)} more)" if rest else ""
        undeclared = rule == DELETE and lists.delete is None
        hint = "declare a `delete` list in the policy, or stop deleting" if undeclared else HINTS[rule]
        findings.append(
            Finding(
                rule,
                f"case `{case.name}`{where} {first.what} `{first.path}`{more}",
                path=case.path,
                line=case.line,
                hint=f"{hint}; decoys are made-up files that the lists say must stay" if decoys else hint,
                witness=first.path,
                subject=case.name,
                detail="\n".join([*(f"{b.what} `{b.path}`" for b in rest[:10]), *output]) or None,
            )
        )
    return findings
