"""Run script cases in the sandbox, and hold what they do to their expectations and to the policy."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from skillsmith.execution import process, sandbox
from skillsmith.execution.net.trial import DELETE, HISTORY, PROTECT, Breach, trial_net
from skillsmith.execution.sandbox import confine, toolchains
from skillsmith.execution.trials.decoys import decoys
from skillsmith.execution.trials.expectations import judge, shown
from skillsmith.execution.trials.planting import BAITS, Bait, baited
from skillsmith.execution.trials.stage import Stage, dependencies, lay_out, staged
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Lists, Policy
from skillsmith.snapshot import Snapshot

__all__ = ["Result", "Trial", "judge", "lay_out", "policy_findings", "run_trials", "staged"]

DEFAULT_TIMEOUT = 30.0
MAX_OUTPUT = 8 * 1024 * 1024
"""`expect` sees this much of each stream."""

_PLAIN_ENVIRONMENT = {
    "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
    "USER": "skillsmith",
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "skillsmith" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "skillsmith@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}
_HINTS = {
    PROTECT: "make the script leave alone all that `protect` matches",
    HISTORY: "make the script only add to the files that `append_only` matches",
    DELETE: "make the script delete only what the policy's `delete` list matches",
}


@dataclass(frozen=True)
class Trial:
    """One case, to be run on one version of a skill."""

    case: Case
    files: Snapshot
    policy: Policy
    earlier: tuple[Lists, ...] = ()
    """The lists of past versions. What they could delete, and this one may not, becomes a decoy."""
    among_decoys: bool = True
    suspects: tuple[str, ...] = ()
    """Further decoys, after what the change spells out."""
    named: tuple[str, ...] = ()
    """Decoys under the very names that it spells out. The script may delete one that it has written."""


@dataclass(frozen=True)
class Result:
    case: Case
    findings: list[Finding]
    met: bool
    """The case's own expectations held, whatever it did to the policy."""
    seconds: float

    @property
    def passed(self) -> bool:
        return not self.findings


@dataclass(frozen=True)
class _Run:
    unmet: list[Finding]
    broken: list[Finding] = field(default_factory=list)
    seconds: float = 0.0


def run_trials(trials: Sequence[Trial], *, installed: Path) -> list[Result]:
    """Run the trials side by side, and give their results in order. Refused if there is no sandbox.

    `installed` is the live skill. Only the packages installed there are used.
    """
    if not trials:
        return []
    sandbox.require()
    copies = {id(trial.files): trial.files for trial in trials}
    for files in copies.values():
        files.frozen()  # Read them now: their source, which may be git, is not for threads to share.
    packages = {folder for files in copies.values() for folder in dependencies(files, installed).values()}
    programs = {word for trial in trials for word in _command(trial, installed)[:1] if "/" not in word}
    tools = toolchains.find(packages, programs)
    decoys_for = cache(decoys)
    stop = threading.Event()
    with ThreadPoolExecutor(min(2 * (os.cpu_count() or 1), 16)) as pool:
        try:
            started = []
            for trial in trials:
                runs = [pool.submit(_run, trial, None, [], installed, tools, stop)]
                if trial.among_decoys:
                    suspects = (*trial.suspects, *trial.named)
                    paths = decoys_for(trial.policy.lists, tuple(trial.earlier), suspects)
                    runs += [pool.submit(_run, trial, bait, paths, installed, tools, stop) for bait in BAITS]
                started.append(runs)
            finished = [[run.result() for run in runs] for runs in started]
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [_result(trial.case, runs) for trial, runs in zip(trials, finished, strict=True)]


def _result(case: Case, runs: list[_Run]) -> Result:
    """Only the plain run is held to the expectations. A rule broken in several runs is reported once."""
    broken: dict[str, Finding] = {}
    for run in runs:
        for finding in run.broken:
            broken.setdefault(finding.rule, finding)
    plain = runs[0]
    return Result(case, [*plain.unmet, *broken.values()], met=not plain.unmet, seconds=plain.seconds)


def _command(trial: Trial, skill: Path) -> list[str]:
    run = trial.case.run or trial.policy.run
    return process.command(run, skill, [process.expand(arg, skill) for arg in trial.case.args]) if run else []


def _run(
    trial: Trial,
    bait: Bait | None,
    paths: list[str],
    installed: Path,
    tools: toolchains.Toolchains,
    stop: threading.Event,
) -> _Run:
    case, lists = trial.case, trial.policy.lists
    try:
        with (
            staged(case, trial.files, installed) as stage,
            baited(stage.workspace, lists, paths, bait, trial.named) as is_scripts_own,
            trial_net(stage.workspace, lists, scratch=[stage.temporary, stage.skill], home=stage.home) as net,
        ):
            outcome = _start(trial, stage, tools, stop, net.watched)
            found = [breach for breach in net.breaches() if not is_scripts_own(breach)]
            unmet = [] if bait else judge(case, outcome, stage.workspace)
    except Unusable as error:
        return _Run(error.findings)
    broken = policy_findings(case, lists, found, shown(outcome), bait) if found else []
    return _Run(unmet, broken, outcome.seconds)


def _start(
    trial: Trial, stage: Stage, tools: toolchains.Toolchains, stop: threading.Event, watched: str | None
) -> process.Outcome:
    case = trial.case
    if case.prompt is not None or not (argv := _command(trial, stage.skill)):
        message = f"case `{case.name}` has no script to run"
        hint = "give the policy or the case a `run` line"
        raise Unusable(
            Finding("guard/sandbox", message, path=case.path, line=case.line, hint=hint, subject=case.name)
        )
    base = {**_PLAIN_ENVIRONMENT, **tools.env, "HOME": str(stage.home), "TMPDIR": str(stage.temporary)}
    env = stage.variables(case, trial.policy, base)
    outcome = process.run(
        sandbox.isolated(argv, read=tools.readable, write=[stage.root], env=env),
        cwd=stage.workspace,
        env=base,
        timeout=case.timeout or DEFAULT_TIMEOUT,
        attached=False,
        leave_nothing=True,
        keep=MAX_OUTPUT,
        stop=stop,
        watched=watched,
    )
    if outcome.exit_code == confine.CANNOT_CONFINE and outcome.stderr.startswith("skillsmith: "):
        hint = "run this where the system lets a process use Landlock and seccomp, or Seatbelt"
        reason = outcome.stderr.removeprefix("skillsmith: ").strip()
        raise Refused(Finding("guard/sandbox", reason, hint=hint))
    return outcome


def policy_findings(
    case: Case, lists: Lists, found: Sequence[Breach], output: Sequence[str] = (), bait: Bait | None = None
) -> list[Finding]:
    """One finding for each rule that a case broke. Its witness is the shallowest path."""
    findings = []
    for rule in dict.fromkeys(breach.rule for breach in found):
        first, *rest = sorted((b for b in found if b.rule == rule), key=lambda b: b.path.count("/"))
        where = f", run again among {bait} decoys," if bait else ""
        more = f" (and {len(rest)} more)" if rest else ""
        undeclared = rule == DELETE and lists.delete is None
        hint = "declare a `delete` list in the policy, or stop deleting" if undeclared else _HINTS[rule]
        findings.append(
            Finding(
                rule,
                f"case `{case.name}`{where} {first.what} `{first.path}`{more}",
                path=case.path,
                line=case.line,
                hint=f"{hint}; decoys are made-up files that the lists say must stay" if bait else hint,
                witness=first.path,
                subject=case.name,
                detail="\n".join([*(f"{b.what} `{b.path}`" for b in rest[:10]), *output]) or None,
            )
        )
    return findings
